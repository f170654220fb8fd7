#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "models/slurm/config/site.hpp"

namespace schedcast::slurm {

// What a setting that the model does not read does to scheduling.
enum class Effect : std::uint8_t {
  none,
  unmodelled,
  limit,     // unmodelled, where AccountingStorageEnforce has `limits`
  unlisted,  // real-time cut-offs and the like: not worth a warning, but a change cannot be answered
  unknown,
};

[[nodiscard]] Effect effect_of(Scope scope, std::string_view key, std::string_view value);
[[nodiscard]] std::vector<std::string_view> passed_over_keys(Scope scope);

}  // namespace schedcast::slurm
