#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <unordered_map>

#include "workloads/slurm/sbatch_line.hpp"

// The scripts that Slurm keeps under AccountingStoreFlags=job_script.
namespace schedcast {

// Their directives, by the id of the job or its array.
using StoredScripts = std::unordered_map<std::uint32_t, SbatchLine>;

[[nodiscard]] SbatchLine read_stored_script(std::string_view script);

// Reads the output of `sacct --batch-script`. Throws InputError.
[[nodiscard]] StoredScripts read_stored_scripts(const std::filesystem::path& path);

}  // namespace schedcast
