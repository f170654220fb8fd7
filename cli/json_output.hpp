#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/summary.hpp"
#include "workloads/capture/capture.hpp"

// The documents of --json; docs/results.md lists their fields.
namespace schedcast::cli {

[[nodiscard]] std::string replay_json(const Summary& policy, const std::optional<Summary>& baseline,
                                      const std::vector<SettingChange>& changes);
[[nodiscard]] std::string written_json(const std::string& path, std::int64_t jobs, const std::vector<Note>& notes,
                                       double cpu_seconds);
[[nodiscard]] std::string captured_json(const std::string& folder, const Captured& captured);
[[nodiscard]] std::string script_json(const std::string& script);

}  // namespace schedcast::cli
