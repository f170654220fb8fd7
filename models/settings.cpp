#include "models/settings.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "sim/text/units.hpp"

namespace schedcast {
namespace {

using ByPath = std::unordered_map<std::string, const SettingValue*>;

std::string folded(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

ByPath by_path(std::span<const SettingValue> settings) {
  ByPath paths;
  for (const SettingValue& setting : settings) paths.emplace(folded(setting.path()), &setting);
  return paths;
}

// Tools print a list in their own order and letter case.
bool same_list(std::string_view a, std::string_view b) {
  const std::string left = folded(a);
  const std::string right = folded(b);
  return std::ranges::is_permutation(split(left, ","), split(right, ","));
}

[[noreturn]] void refuse(const std::vector<const SettingValue*>& changed) {
  std::set<std::string> names;
  for (const SettingValue* setting : changed) names.insert(changed.size() == 1 ? setting->path() : setting->name);
  const std::string others =
      changed.size() > 1 ? fmt::format(" (and {} more)", format_count(std::ssize(changed) - 1)) : "";
  throw InputError(changed.front()->where,
                   fmt::format("{}{} is changed but not modelled, so the replay would not show its effect",
                               printable(changed.front()->path()), others),
                   printable(fmt::format("undo the change, or go on without its effect: --waive {}",
                                         fmt::join(names, " --waive "))));
}

}  // namespace

std::string SettingValue::path() const { return object.empty() || name.empty() ? object + name : object + "." + name; }

bool SettingValue::is_among(std::span<const std::string> names) const {
  std::vector<std::string> own{path(), name, object.substr(0, object.find('@')) + "." + name};
  for (const std::string_view part : split(name, ".")) own.emplace_back(part);
  return std::ranges::find_first_of(own, names, {}, folded, folded) != own.end();
}

std::vector<SettingChange> changed_settings(std::span<const SettingValue> before, std::span<const SettingValue> after,
                                            std::span<const std::string> waived) {
  const ByPath old_paths = by_path(before);
  const ByPath new_paths = by_path(after);
  std::vector<SettingChange> changes;
  std::vector<const SettingValue*> refused;
  const auto add = [&](const SettingValue& setting, std::optional<std::string> from, std::optional<std::string> to) {
    if (!setting.modelled && !setting.is_among(waived)) refused.push_back(&setting);
    changes.push_back({setting.path(), std::move(from), std::move(to), setting.modelled});
  };
  // An object that comes or goes is one change, and not one for each of its settings.
  const auto goes_with_object = [](const SettingValue& setting, const ByPath& others) {
    return setting.modelled && !setting.object.empty() && !setting.name.empty() &&
           !others.contains(folded(setting.object));
  };
  for (const SettingValue& setting : after) {
    const auto found = old_paths.find(folded(setting.path()));
    if (setting.moot || (found != old_paths.end() && found->second->moot)) continue;
    if (found == old_paths.end()) {
      if (!goes_with_object(setting, old_paths)) add(setting, std::nullopt, setting.value);
      continue;
    }
    const SettingValue& old = *found->second;
    const bool same = old.value == setting.value || (!setting.modelled && same_list(old.value, setting.value));
    if (!same) add(setting.modelled ? old : setting, old.value, setting.value);
  }
  for (const SettingValue& setting : before) {
    if (setting.moot || new_paths.contains(folded(setting.path())) || goes_with_object(setting, new_paths)) continue;
    add(setting, setting.value, std::nullopt);
  }
  if (!refused.empty()) refuse(refused);
  return changes;
}

}  // namespace schedcast
