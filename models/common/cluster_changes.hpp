#pragma once

#include <optional>
#include <vector>

#include "models/model.hpp"

namespace schedcast {

// Applies the policy's `nodes`, `overcommit` and `events`. New nodes go last. Throws InputError.
void apply_changes(const Policy& policy, Cluster& cluster);

// The CPUs of a machine that no policy describes: as given, as the trace states, or as its recorded schedule shows.
[[nodiscard]] MilliCpus machine_size(const Trace& trace, std::optional<MilliCpus> given, std::vector<Note>& notes);

}  // namespace schedcast
