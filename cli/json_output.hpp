#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/summary.hpp"

// The documents of --json; docs/results.md lists their fields.
namespace schedcast::cli {

[[nodiscard]] std::string replay_json(const Summary& policy, const std::optional<Summary>& baseline);
[[nodiscard]] std::string written_json(const std::string& path, std::int64_t jobs, const std::vector<Note>& notes,
                                       double cpu_seconds);

}  // namespace schedcast::cli
