#pragma once

#include "models/model.hpp"

// The policies of the scheduling literature; docs/policies.md gives their rules.
namespace schedcast::textbook {

[[nodiscard]] Model bind_fcfs(const Policy& policy, const Trace& trace, const BindOptions& options);
[[nodiscard]] Model bind_easy(const Policy& policy, const Trace& trace, const BindOptions& options);
[[nodiscard]] Model bind_conservative(const Policy& policy, const Trace& trace, const BindOptions& options);

}  // namespace schedcast::textbook
