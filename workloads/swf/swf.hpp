#pragma once

#include <string_view>
#include <vector>

#include "sim/text/line_reader.hpp"
#include "workloads/formats.hpp"
#include "workloads/trace_builder.hpp"

// The Standard Workload Format of the Parallel Workloads Archive.
namespace schedcast {

[[nodiscard]] bool is_swf(std::string_view beginning);
void read_swf(LineReader& lines, const ReadOptions& options, TraceBuilder& builder);
// Returns what the format could not hold.
std::vector<Note> write_swf(const Trace& trace, OutputFile& file);

}  // namespace schedcast
