#include "sim/text/units.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "sim/text/error.hpp"

namespace schedcast {
namespace {

struct TimeUnit {
  char letter;
  std::int64_t seconds;
};
constexpr std::array<TimeUnit, 4> time_units{{{'d', 86400}, {'h', 3600}, {'m', 60}, {'s', 1}}};

// Removes the unsigned number at the front of the text.
std::optional<double> take_number(std::string_view& text) {
  const std::size_t length = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> number = to_number(text.substr(0, length));
  text = trim(text.substr(length));
  return number;
}

std::optional<double> clock_seconds(std::string_view text) {
  double seconds = 0;
  for (const TimeUnit& unit : time_units) {
    if (unit.letter == 'd' && text.find('-') == std::string_view::npos) continue;
    const std::optional<double> amount = take_number(text);
    if (!amount) return std::nullopt;
    seconds += *amount * static_cast<double>(unit.seconds);
    if (unit.letter == 's') break;
    if (!text.starts_with(unit.letter == 'd' ? '-' : ':')) return std::nullopt;
    text.remove_prefix(1);
  }
  return text.empty() ? std::optional(seconds) : std::nullopt;
}

std::optional<double> lettered_seconds(std::string_view text) {
  double seconds = 0;
  do {
    const std::optional<double> amount = take_number(text);
    if (!amount || text.empty()) return std::nullopt;
    const auto* unit = std::ranges::find(time_units, absl::ascii_tolower(text.front()), &TimeUnit::letter);
    if (unit == time_units.end()) return std::nullopt;
    seconds += *amount * static_cast<double>(unit->seconds);
    text = trim(text.substr(1));
  } while (!text.empty());
  return seconds;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, begin), text.size());
    if (const std::string_view part = trim(text.substr(begin, end - begin)); !part.empty()) parts.push_back(part);
    begin = end + 1;
  }
  return parts;
}

std::optional<double> to_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

double parse_number(std::string_view text, std::string_view what, double least, double most) {
  const std::optional<double> number = to_number(text);
  if (number && *number >= least && *number <= most) return *number;
  throw ValueError(
      fmt::format("{} is {}", what, quote(text)),
      fmt::format("give a number from {} to {}, with a point for decimals and no other marks", least, most));
}

std::int64_t parse_count(std::string_view text, std::string_view what, std::int64_t most) {
  const std::optional<double> number = to_number(text);
  if (number && *number >= 0 && *number <= static_cast<double>(most) && *number == std::floor(*number)) {
    return static_cast<std::int64_t>(*number);
  }
  throw ValueError(fmt::format("{} is {}", what, quote(text)), fmt::format("give a whole number from 0 to {}", most));
}

MilliCpus parse_cpus(std::string_view text, std::string_view what) {
  return std::llrint(parse_number(text, what, 0, 1e9) * one_cpu);
}

bool parse_switch(std::string_view text, std::string_view what) {
  const std::string word = absl::AsciiStrToLower(std::string(text));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw ValueError(fmt::format("{} is {}", what, quote(text)), "give yes or no");
}

std::int64_t parse_memory_mib(std::string_view text, std::string_view what) {
  constexpr std::string_view prefixes = "kmgtp";
  constexpr double most_mib = 1e12;
  std::string_view rest = text;
  const std::optional<double> bare = to_number(text);
  std::optional<double> mib = bare ? bare : take_number(rest);
  if (!bare && mib && !rest.empty()) {
    const std::string unit = absl::AsciiStrToLower(std::string(rest));
    const std::size_t power = prefixes.find(unit.front());
    const std::string_view suffix = std::string_view(unit).substr(1);
    const bool known = power != std::string_view::npos && (suffix.empty() || suffix == "b" || suffix == "ib");
    mib = known ? std::optional(std::ldexp(*mib, 10 * (static_cast<int>(power) - 1))) : std::nullopt;
  }
  if (mib && *mib >= 0 && *mib <= most_mib) return static_cast<std::int64_t>(std::ceil(*mib));
  throw ValueError(fmt::format("{} is {}", what, quote(text)),
                   "give a size such as 512M or 256G; a bare number is MiB");
}

Duration parse_duration(std::string_view text, std::string_view what) {
  std::optional<double> seconds = to_number(text);
  if (!seconds) seconds = text.find(':') == std::string_view::npos ? lettered_seconds(text) : clock_seconds(text);
  if (seconds && *seconds >= 0 && *seconds <= to_seconds(century)) return from_seconds(*seconds);
  throw ValueError(fmt::format("{} is {}", what, quote(text)),
                   "give a duration of up to 100 years as seconds, as 1d 7h or as H:MM:SS");
}

std::string format_duration(double seconds) {
  const std::int64_t exact = std::llround(std::abs(seconds));
  const char* sign = seconds < 0 && exact > 0 ? "-" : "";
  for (std::size_t i = 0; i + 1 < time_units.size(); ++i) {
    const TimeUnit large = time_units[i];
    const TimeUnit small = time_units[i + 1];
    // Rounding in the next smaller pair of units may carry into this one.
    const std::int64_t carry = i + 2 < time_units.size() ? time_units[i + 2].seconds / 2 : 0;
    if (exact + carry < large.seconds) continue;
    const std::int64_t rounded = (exact + small.seconds / 2) / small.seconds * small.seconds;
    const std::int64_t remainder = rounded % large.seconds / small.seconds;
    return fmt::format("{}{}{}", sign, rounded / large.seconds, large.letter) +
           (remainder > 0 ? fmt::format(" {}{}", remainder, small.letter) : "");
  }
  return fmt::format("{}{}s", sign, exact);
}

std::string format_count(std::int64_t count) {
  return fmt::format("{}{}", count < 0 ? "-" : "", fmt::group_digits(std::abs(count)));
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

}  // namespace schedcast
