#pragma once

#include <optional>
#include <string_view>

#include "sim/time.hpp"

namespace schedcast {

// Slurm's forms: minutes, M:S, H:M:S, D-H, D-H:M and D-H:M:S, in exact seconds. UNLIMITED, INFINITE and -1 give no
// duration. Throws a ValueError that names `what`.
[[nodiscard]] std::optional<Duration> parse_slurm_duration(std::string_view text, std::string_view what);

}  // namespace schedcast
