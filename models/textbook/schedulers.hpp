#pragma once

#include <memory>

#include "models/textbook/rules.hpp"

namespace schedcast::textbook {

[[nodiscard]] std::unique_ptr<Scheduler> make_fcfs(std::shared_ptr<const Rules> rules, const Cluster& cluster);
[[nodiscard]] std::unique_ptr<Scheduler> make_easy(std::shared_ptr<const Rules> rules, const Cluster& cluster);
[[nodiscard]] std::unique_ptr<Scheduler> make_conservative(std::shared_ptr<const Rules> rules, const Cluster& cluster);

}  // namespace schedcast::textbook
