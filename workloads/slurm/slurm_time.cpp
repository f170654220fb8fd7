#include "workloads/slurm/slurm_time.hpp"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstdint>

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

}  // namespace schedcast
