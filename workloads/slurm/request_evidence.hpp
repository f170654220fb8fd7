#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/slurm/sacct_row.hpp"
#include "workloads/slurm/sbatch_line.hpp"
#include "workloads/slurm/slurm_request.hpp"
#include "workloads/slurm/tres.hpp"

namespace schedcast {

// What a row says about its request.
struct RequestEvidence {
  // From the submit line and the script, with the record's names and time limit.
  SlurmRequest request;
  // There is no script that might have had more options.
  bool options_are_complete = false;
  std::string ran_in;  // the recorded partition
  Tres asked;
  Tres given;  // empty if the job never ran
  std::int64_t jobs = 0;
  // Texts for TraceBuilder::note.
  std::vector<std::string_view> guesses;
};

// Throws ValueError.
[[nodiscard]] RequestEvidence gather_evidence(const SacctRow& row, const SbatchLine& line, bool options_are_complete,
                                              bool ran);

}  // namespace schedcast
