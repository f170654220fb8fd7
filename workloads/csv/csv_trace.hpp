#pragma once

#include <string_view>

#include "sim/text/line_reader.hpp"
#include "workloads/formats.hpp"
#include "workloads/trace_builder.hpp"

// Our own CSV; docs/traces.md lists its columns.
namespace schedcast {

[[nodiscard]] bool is_csv_trace(std::string_view beginning);
void read_csv_trace(LineReader& lines, const ReadOptions& options, TraceBuilder& builder);

}  // namespace schedcast
