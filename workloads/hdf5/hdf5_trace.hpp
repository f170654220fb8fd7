#pragma once

#include <string_view>

#include "sim/text/line_reader.hpp"
#include "workloads/formats.hpp"
#include "workloads/trace_builder.hpp"

// Our HDF5 layouts, which docs/traces.md describes.
namespace schedcast {

[[nodiscard]] bool is_hdf5(std::string_view beginning);
void read_hdf5_trace(LineReader& lines, const ReadOptions& options, TraceBuilder& builder);
void write_hdf5_trace(const Trace& trace, OutputFile& file);
void write_hdf5_schedule(const Table& jobs, OutputFile& file);

}  // namespace schedcast
