#pragma once

#include <chrono>
#include <cmath>

namespace schedcast {

using Duration = std::chrono::milliseconds;
using Instant = std::chrono::sys_time<Duration>;
using namespace std::chrono_literals;

// Later than anything that happens, yet far from overflow when a duration is added.
inline constexpr Instant never{Duration{std::int64_t{1} << 62}};

// The longest duration that input may give. It stands in for "no limit" in plans, which need a finite length.
inline constexpr Duration century = std::chrono::days{36525};

[[nodiscard]] constexpr double to_seconds(Duration span) { return static_cast<double>(span.count()) / 1000; }
[[nodiscard]] constexpr double to_seconds(Instant at) { return to_seconds(at.time_since_epoch()); }
[[nodiscard]] inline Duration from_seconds(double seconds) { return Duration{std::llrint(seconds * 1000)}; }

}  // namespace schedcast
