#pragma once

#include <span>

#include "workloads/slurm/request_evidence.hpp"

// sacct keeps a request's totals, but not its shape. This finds the shape again; docs/slurm-traces.md has the rules.
namespace schedcast {

// Completes each `request`, and adds to its `guesses`. It takes the whole trace at once, since other jobs show how
// CPUs are rounded, and whether a request may spread over nodes. Throws ValueError.
void recover_requests(std::span<RequestEvidence> trace);

}  // namespace schedcast
