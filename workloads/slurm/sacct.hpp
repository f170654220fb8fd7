#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sim/text/line_reader.hpp"
#include "workloads/formats.hpp"
#include "workloads/slurm/sacct_history.hpp"

// Slurm's accounting; see docs/slurm-traces.md. Faults are InputErrors.
namespace schedcast {

[[nodiscard]] bool is_sacct(std::string_view beginning);

// The exports in a capture folder, in order of name.
[[nodiscard]] std::vector<std::string> sacct_files_in(const std::filesystem::path& folder);

// Adds a file's rows to the history. If it lies in a capture folder, that folder's scripts and time zone are used.
void read_sacct(LineReader& lines, const ReadOptions& options, TraceBuilder& builder, SacctHistory& history);

}  // namespace schedcast
