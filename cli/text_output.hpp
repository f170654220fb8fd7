#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/summary.hpp"

namespace schedcast::cli {

[[nodiscard]] std::string replay_text(const std::string& source, const Summary& policy,
                                      const std::optional<Summary>& baseline,
                                      const std::vector<SettingChange>& changes);

// For standard error: what was dropped, repaired, guessed or left unmodelled.
[[nodiscard]] std::string notes_text(const std::vector<Note>& notes, double cpu_seconds);
[[nodiscard]] std::string replay_notes(const Summary& policy, const std::optional<Summary>& baseline);

}  // namespace schedcast::cli
