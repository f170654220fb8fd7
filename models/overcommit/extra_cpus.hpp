#pragma once

#include "models/policy.hpp"

namespace schedcast {

// Gives each node with a GPU the CPU slots that only GPU jobs may take. The engine enforces them and slows the node's
// jobs, so this works under any scheduler. Throws InputError if no node has a GPU.
void add_extra_cpus(const Overcommit& overcommit, Cluster& cluster);

}  // namespace schedcast
