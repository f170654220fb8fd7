#pragma once

#include <filesystem>

#include "models/slurm/config/config.hpp"

// Files -> Site (readers.hpp) -> the policy's `set` -> Config (interpret.hpp).
namespace schedcast::slurm {

// Whether this is a slurm.conf, the output of `scontrol show`, or a folder that holds either.
[[nodiscard]] bool is_config(const std::filesystem::path& path);

// With no `policy.config`, the built-in policy. Where the files define no accounts or QOS, those of the trace are
// taken. Throws InputError, also if `set` changes a setting that is not modelled and not waived.
[[nodiscard]] Config read_config(const Policy& policy, const Trace& trace, const BindOptions& options);

}  // namespace schedcast::slurm
