#pragma once

#include "models/slurm/controller.hpp"

namespace schedcast::slurm {

// The selector's answer to "when could this job start on these nodes?", as `squeue --start` shows it. Running jobs are
// taken off in batches of doubling length, so the answer can be well after the true earliest time.
//
// Returns `now` if the job fits at once, and `never` if it does not fit at all; controller.chosen() has its nodes.
// Once the answer is known to lie after `give_up_after`, it returns a bound between the two, and looks no further.
[[nodiscard]] Instant expected_start(Controller& controller, const Demand& demand, const NodeSet& among, Instant trial,
                                     Instant give_up_after);

}  // namespace schedcast::slurm
