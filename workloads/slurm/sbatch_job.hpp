#pragma once

#include <filesystem>
#include <string_view>

#include "sim/text/calendar.hpp"
#include "workloads/slurm/sbatch_line.hpp"
#include "workloads/slurm/slurm_request.hpp"

namespace schedcast {

// Throws ValueError for a value, or a combination, that sbatch would refuse.
[[nodiscard]] SlurmRequest request_of(const SbatchLine& line);

struct SbatchJob {
  SlurmRequest request;
  SbatchLine line;  // with its script's directives: the job's name, array, dependencies, begin time and hold
  bool script_is_missing = false;
};

// Reads a typed sbatch, srun or salloc line, and the script that it names if that is found from `folder`. Throws
// ValueError, or InputError for a fault in the script.
[[nodiscard]] SbatchJob read_sbatch_job(std::string_view line, const std::filesystem::path& folder);

// Adds the row, or one for each task of an array, with the line's name, dependencies and begin time where it has none
// of its own. Throws ValueError.
void add_sbatch_job(const SbatchJob& job, JobRow row, const Calendar& calendar, TraceBuilder& builder);

}  // namespace schedcast
