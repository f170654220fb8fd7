#pragma once

#include <filesystem>
#include <vector>

#include "models/policy.hpp"
#include "models/policy_json.hpp"

namespace schedcast {

// One entry of a policy's `nodes`: an object, or the path of a CSV file with a row for each node or host list.
[[nodiscard]] std::vector<NodeChange> read_node_changes(const JsonValue& entry, const std::filesystem::path& folder);

// A host list, or a JSON list of them.
[[nodiscard]] std::vector<std::string> read_host_names(const JsonValue& value);

}  // namespace schedcast
