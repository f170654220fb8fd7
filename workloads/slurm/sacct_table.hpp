#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/text/line_reader.hpp"
#include "workloads/slurm/sacct_row.hpp"
#include "workloads/trace_builder.hpp"

// sacct's text: parsable with any delimiter, or in fixed widths.
namespace schedcast {

[[nodiscard]] bool has_sacct_header(std::string_view beginning);
[[nodiscard]] bool is_sacct_without_header(std::string_view beginning);

// `names` are the columns of any rows that come before a header. Remarks on the file go to the builder. Throws
// InputError.
void read_sacct_table(LineReader& lines, std::span<const std::string> names, TraceBuilder& builder,
                      const SacctRowSink& sink);

}  // namespace schedcast
