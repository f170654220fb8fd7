#pragma once

#include <span>
#include <string>

#include "sim/text/line_reader.hpp"
#include "workloads/slurm/sacct_row.hpp"
#include "workloads/trace_builder.hpp"

// sacct's text: parsable with any delimiter, or in fixed widths.
namespace schedcast {

// `names` are the columns of any rows that come before a header. Remarks on the file go to the builder. Throws
// InputError.
void read_sacct_table(LineReader& lines, std::span<const std::string> names, TraceBuilder& builder,
                      const SacctRowSink& sink);

}  // namespace schedcast
