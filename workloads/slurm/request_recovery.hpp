#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "workloads/slurm/sacct_row.hpp"
#include "workloads/slurm/sbatch_line.hpp"
#include "workloads/slurm/slurm_request.hpp"
#include "workloads/slurm/tres.hpp"

// sacct keeps a request's totals, but not its shape. This finds the shape again; docs/slurm-traces.md has the rules.
namespace schedcast {

// What a row says about its request.
struct RequestEvidence {
  // From the submit line and the script, with the record's names and time limit.
  SlurmRequest request;
  // There is no script that might have had more options.
  bool options_are_complete = false;
  Tres asked;
  Tres given;  // empty if the job never ran
  std::int64_t jobs = 0;
  // Texts for TraceBuilder::note.
  std::vector<std::string_view> guesses;
};

// Throws ValueError.
[[nodiscard]] RequestEvidence gather_evidence(const SacctRow& row, const SbatchLine& line, bool options_are_complete,
                                              bool ran);

// Completes each `request`, and adds to its `guesses`. It takes the whole trace at once, since other jobs show how
// CPUs are rounded, and whether a request may spread over nodes. Throws ValueError.
void recover_requests(std::span<RequestEvidence> trace);

}  // namespace schedcast
