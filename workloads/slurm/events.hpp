#pragma once

#include <string_view>

#include "sim/text/line_reader.hpp"
#include "workloads/formats.hpp"
#include "workloads/trace_builder.hpp"

// The workload files of the University at Buffalo's Slurm simulator, with lines such as
//   -dt 49 -e submit_batch_job | -J jobid_1002 -sim-walltime 1201 --uid=user1 -t 00:30:00 -n 1 pseudo.job
namespace schedcast {

[[nodiscard]] bool is_slurm_events(std::string_view beginning);
void read_slurm_events(LineReader& lines, const ReadOptions& options, TraceBuilder& builder);

}  // namespace schedcast
