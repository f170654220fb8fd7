#pragma once

#include <optional>
#include <string_view>

#include "sim/text/calendar.hpp"
#include "sim/time.hpp"

namespace schedcast {

// Slurm's forms: minutes, M:S, H:M:S, D-H, D-H:M and D-H:M:S, in exact seconds. UNLIMITED, INFINITE and -1 give no
// duration. Throws a ValueError that names `what`.
[[nodiscard]] std::optional<Duration> parse_slurm_duration(std::string_view text, std::string_view what);

// The value of --begin for a job that is submitted `now`: "now+90minutes", "16:00", "noon", "tomorrow" or
// "2024-03-04T08:00". Throws ValueError.
[[nodiscard]] Instant parse_begin_time(std::string_view text, Instant now, const Calendar& calendar);

}  // namespace schedcast
