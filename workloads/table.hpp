#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/time.hpp"

namespace schedcast {

// A column to be written. It has `text` or `number`; a view needs to last only until the next call.
struct Column {
  std::string_view name;
  std::string_view unit;
  std::function<double(std::size_t)> number;
  std::function<std::string_view(std::size_t)> text;
  bool is_whole = false;  // never unknown, and below 2^32
};

struct Table {
  std::size_t rows = 0;
  std::vector<Column> columns;
};

inline constexpr double unknown_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr std::string_view unix_seconds = "seconds since 1970-01-01T00:00:00Z";

[[nodiscard]] inline double cell(Instant at) { return at == never ? unknown_number : to_seconds(at); }
[[nodiscard]] inline double cell(std::optional<Duration> span) { return span ? to_seconds(*span) : unknown_number; }
[[nodiscard]] inline double cell_unless_zero(std::int64_t count) {
  return count == 0 ? unknown_number : static_cast<double>(count);
}

[[nodiscard]] inline Column text_column(std::string_view name, std::function<std::string_view(std::size_t)> text) {
  return {.name = name, .text = std::move(text)};
}

[[nodiscard]] bool is_blank(const Column& column, std::size_t rows);

}  // namespace schedcast
