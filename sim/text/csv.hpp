#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/text/line_reader.hpp"

namespace schedcast {

// A column's name in lower case, with "_" for spaces and dashes.
[[nodiscard]] std::string column_key(std::string_view name);

// Reads a table with a header, quoted as in RFC 4180 and separated by commas, semicolons or tabs.
class CsvReader {
 public:
  // The header is the first line with one of the `marks` among its columns; a title above it is passed over.
  [[nodiscard]] static bool has_header(std::string_view text, std::span<const std::string_view> marks);
  CsvReader(LineReader& lines, std::span<const std::string_view> marks);

  // As column_key gives them.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  // The column that has one of these names. Two of them are an error.
  [[nodiscard]] std::optional<std::size_t> find(std::initializer_list<std::string_view> names);
  // Named columns that nobody has asked `find` for.
  [[nodiscard]] std::vector<std::string> unused_columns() const;

  // Moves to the next row, past empty rows and repeats of the header.
  [[nodiscard]] bool next();
  // Trimmed, and empty for a column that the file lacks.
  [[nodiscard]] std::string_view operator[](std::optional<std::size_t> column) const {
    return column ? cells_[*column] : std::string_view{};
  }
  // The cell that names the row. Throws ValueError for a spreadsheet's row of totals.
  [[nodiscard]] std::string_view row_name(std::optional<std::size_t> column) const;
  [[nodiscard]] const Location& location() const { return lines_.location(); }

 private:
  void split_row(std::string_view line);
  void split_quoted_row(std::string_view line);

  LineReader& lines_;
  char separator_ = ',';
  std::vector<std::string> header_;
  std::vector<std::string> columns_;
  std::vector<bool> used_;
  std::vector<std::string_view> cells_;
  std::string unquoted_;
};

// Appends a cell. Text that a spreadsheet would run as a formula gets a leading apostrophe, which CsvReader removes.
void append_csv_text(std::string& row, std::string_view text);

}  // namespace schedcast
