#include "sim/text/host_list.hpp"

#include <fmt/format.h>

#include <charconv>

#include "sim/cluster.hpp"
#include "sim/text/error.hpp"
#include "sim/text/units.hpp"

namespace schedcast {
namespace {

constexpr std::size_t max_name_bytes = 255;

[[noreturn]] void refuse(std::string_view list, std::string_view fault) {
  throw ValueError(fmt::format("the host list {} {}", quote(list), fault),
                   fmt::format("write it as in gpu[01-10,12],big1, with at most {} names", format_count(max_nodes)));
}

std::uint64_t parse_bound(std::string_view digits, std::string_view list) {
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || end != digits.data() + digits.size()) refuse(list, "has a bad range");
  return value;
}

// Each stem followed by each number of "1,3-5".
std::vector<std::string> multiply(const std::vector<std::string>& stems, std::string_view ranges,
                                  std::string_view list) {
  std::vector<std::string> names;
  for (const std::string& stem : stems) {
    for (const std::string_view range : split(ranges, ",")) {
      const std::size_t dash = range.find('-');
      const std::string_view low = range.substr(0, dash);
      const std::uint64_t first = parse_bound(low, list);
      const std::uint64_t last = dash == std::string_view::npos ? first : parse_bound(range.substr(dash + 1), list);
      if (last < first) refuse(list, "has a range that runs backwards");
      if (names.size() + (last - first) >= max_nodes) refuse(list, "is too long");
      if (stem.size() + low.size() > max_name_bytes) refuse(list, "has too long a name");
      for (std::uint64_t n = first; n <= last; ++n) names.push_back(fmt::format("{}{:0{}}", stem, n, low.size()));
    }
  }
  if (names.empty()) refuse(list, "has empty brackets");
  return names;
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  std::vector<std::string> names;
  std::vector<std::string> stems{""};
  for (std::size_t at = 0; at <= list.size(); ++at) {
    const char letter = at < list.size() ? list[at] : ',';
    if (letter == '[') {
      const std::size_t close = list.find(']', at);
      if (close == std::string_view::npos) refuse(list, "lacks a closing bracket");
      stems = multiply(stems, list.substr(at + 1, close - at - 1), list);
      at = close;
    } else if (letter == ']') {
      refuse(list, "lacks an opening bracket");
    } else if (letter != ',' && letter != ' ') {
      if (stems.front().size() >= max_name_bytes) refuse(list, "has too long a name");
      for (std::string& stem : stems) stem += letter;
    } else if (!stems.front().empty()) {
      if (names.size() + stems.size() > max_nodes) refuse(list, "is too long");
      names.insert(names.end(), std::make_move_iterator(stems.begin()), std::make_move_iterator(stems.end()));
      stems.assign(1, "");
    }
  }
  return names;
}

}  // namespace schedcast
