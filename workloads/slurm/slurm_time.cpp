#include "workloads/slurm/slurm_time.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <utility>

#include "sim/text/error.hpp"

namespace schedcast {
namespace {

std::optional<std::int64_t> clock_seconds(std::string_view text) {
  std::optional<std::int64_t> days;
  std::array<std::int64_t, 3> parts{};
  std::size_t count = 0;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data();; ++at) {
    std::uint32_t number = 0;
    const auto [after, error] = std::from_chars(at, end, number);
    if (error != std::errc{} || count == parts.size()) return std::nullopt;
    at = after;
    if (at != end && *at == '-' && count == 0 && !days) {
      days = number;
      continue;
    }
    parts[count++] = number;
    if (at == end) break;
    if (*at != ':') return std::nullopt;
  }
  if (!days && count < parts.size()) return parts[0] * 60 + parts[1];
  return days.value_or(0) * 86400 + parts[0] * 3600 + parts[1] * 60 + parts[2];
}

// "+90", "+90minutes" or "+1hour".
std::optional<Duration> delay_of(std::string_view text) {
  constexpr auto units = std::to_array<std::pair<std::string_view, Duration>>(
      {{"seconds", 1s}, {"minutes", 1min}, {"hours", 1h}, {"days", 24h}, {"weeks", 168h}});
  if (text.empty()) return 0s;
  std::uint32_t count = 0;
  const auto [after, error] = std::from_chars(text.begin() + 1, text.end(), count);
  if (!text.starts_with('+') || error != std::errc{}) return std::nullopt;
  for (const auto& [name, length] : units) {
    if (name.starts_with(std::string_view(after, text.end())) && count * length <= century) return count * length;
  }
  return std::nullopt;
}

std::optional<Instant> next_time_of_day(std::string_view time, Instant now, const Calendar& calendar) {
  constexpr auto named_times = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"tomorrow", "00:00"}, {"midnight", "00:00"}, {"noon", "12:00"}, {"fika", "15:00"}, {"teatime", "16:00"}});
  const bool may_be_now = time != "tomorrow";
  for (const auto& [name, clock] : named_times) {
    if (time == name) time = clock;
  }
  // The local date is within a day of the date in UTC.
  for (const Duration shift : {-24h, 0h, 24h, 48h}) {
    const auto reading = calendar.read(fmt::format("{:.10}T{}", format_instant(now + shift), time));
    if (reading && (reading->earlier > now || (may_be_now && reading->earlier == now))) return reading->earlier;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Duration> parse_slurm_duration(std::string_view text, std::string_view what) {
  if (const auto seconds = clock_seconds(text); seconds && std::chrono::seconds{*seconds} <= century) {
    return std::chrono::seconds{*seconds};
  }
  for (const char* word : {"UNLIMITED", "INFINITE", "-1"}) {
    if (absl::EqualsIgnoreCase({text.data(), text.size()}, word)) return std::nullopt;
  }
  throw ValueError(fmt::format("{} is {}", what, quote(text)),
                   "give up to 100 years as minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S, or give UNLIMITED");
}

Instant parse_begin_time(std::string_view text, Instant now, const Calendar& calendar) {
  const std::string word = absl::AsciiStrToLower(std::string(text));
  if (word.starts_with("now")) {
    if (const auto delay = delay_of(std::string_view(word).substr(3))) return now + *delay;
  } else if (word.find('-') != std::string::npos) {
    if (const auto reading = calendar.read(text)) return reading->earlier;
  } else if (const auto next = next_time_of_day(word, now, calendar)) {
    return *next;
  }
  throw ValueError(fmt::format("--begin is {}", quote(text)), "give it as now+90minutes, 16:00 or 2024-03-04T16:00");
}

}  // namespace schedcast
