#pragma once

#include "models/model.hpp"

// The model of Slurm; docs/slurm.md gives its rules.
namespace schedcast::slurm {

[[nodiscard]] Model bind_slurm(const Policy& policy, const Trace& trace, const BindOptions& options);

}  // namespace schedcast::slurm
