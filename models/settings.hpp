#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/text/error.hpp"

namespace schedcast {

// One setting of a bound policy. Those without effect on scheduling have none.
struct SettingValue {
  std::string object;  // "partition.gpu"; empty for the whole cluster
  std::string name;    // "MaxTime", "SchedulerParameters.bf_window"; empty for the object itself
  std::string value;   // in human units if it is modelled, else as written
  bool modelled = true;
  Location where;  // of one that is not modelled
  // It tunes something that this policy turns off, so the other policy may have any value.
  bool moot = false;

  [[nodiscard]] std::string path() const;
  // By its path, its name or a part of its name, in any letter case.
  [[nodiscard]] bool is_among(std::span<const std::string> names) const;
};

struct SettingChange {
  std::string setting;
  std::optional<std::string> before;  // none where it is not set
  std::optional<std::string> after;
  bool modelled = true;
};

// What differs between two policies of one scheduler. A replay cannot show what an unmodelled setting does, so a change
// in one is an InputError unless it is `waived`.
[[nodiscard]] std::vector<SettingChange> changed_settings(std::span<const SettingValue> before,
                                                          std::span<const SettingValue> after,
                                                          std::span<const std::string> waived);

}  // namespace schedcast
