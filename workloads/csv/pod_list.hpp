#pragma once

#include <string_view>

#include "sim/text/line_reader.hpp"
#include "workloads/formats.hpp"
#include "workloads/trace_builder.hpp"

// The pod lists of the Alibaba Cluster Trace Program (GPU, 2023).
namespace schedcast {

[[nodiscard]] bool is_pod_list(std::string_view beginning);
void read_pod_list(LineReader& lines, const ReadOptions& options, TraceBuilder& builder);

}  // namespace schedcast
