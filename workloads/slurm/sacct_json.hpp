#pragma once

#include <string_view>

#include "sim/text/line_reader.hpp"
#include "workloads/slurm/sacct_row.hpp"

// The output of `sacct --json`.
namespace schedcast {

[[nodiscard]] bool is_sacct_json(std::string_view beginning);

// Holds the text, but only one job's values at a time. Throws InputError.
void read_sacct_json(LineReader& lines, const SacctRowSink& sink);

}  // namespace schedcast
