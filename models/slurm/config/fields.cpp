#include "models/slurm/config/fields.hpp"

#include <fmt/format.h>

#include <cmath>

#include "models/slurm/config/passed_over.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

// A suffix makes the weight that of so many units: Mem=0.25G is 0.25 for a GiB.
double parse_weight(std::string_view tres, std::string_view text) {
  constexpr double largest = 1e12;
  const std::size_t suffix = std::string_view("kmgtp").find(lower(text).back());
  if (suffix == std::string_view::npos) return parse_number(text, tres, -largest, largest);
  const int power = static_cast<int>(suffix) + (tres == "mem" ? -1 : 1);
  return std::ldexp(parse_number(text.substr(0, text.size() - 1), tres, -largest, largest), -10 * power);
}

}  // namespace

Fields::Fields(const Section& section, std::string object, std::span<const std::string> waived, Config& config)
    : section_(section), object_(std::move(object)), waived_(waived), config_(config), taken_(section.entries.size()) {
  if (!object_.empty()) show("", "defined");
}

const Entry* Fields::take(std::string_view key) {
  known_.emplace_back(key);
  for (std::size_t i = 0; i < taken_.size(); ++i) {
    if (same_word(section_.entries[i].key, key)) taken_[i] = true;
  }
  return section_.find(key);
}

void Fields::show(std::string_view key, std::string value) {
  config_.settings.push_back({object_, std::string(key), std::move(value)});
}

bool Fields::flag(std::string_view key) {
  bool on = false;
  parse(key, on, as::yes_or_no);
  return on;
}

std::size_t Fields::position(const Entry& entry, std::span<const std::string_view> words) {
  const auto found = std::ranges::find_if(words, [&](std::string_view word) { return same_word(word, entry.value); });
  if (found != words.end()) return found - words.begin();
  throw InputError(entry.where, fmt::format("{} is {}", entry.key, quote(entry.value)), suggest(entry.value, words));
}

void Fields::read_weights(std::string_view key, TresWeights& weights) {
  known_.emplace_back(key);
  const std::string prefix = lower(key) + ".";
  for (const Entry& entry : section_.entries) {
    if (!lower(entry.key).starts_with(prefix) || take(entry.key) == nullptr) continue;
    const std::string tres = lower(entry.key.substr(prefix.size()));
    const double weight = located(entry.where, [&] { return parse_weight(tres, entry.value); });
    if (is_one_of(tres, "cpu mem node gres/gpu gres/gpu:*")) {
      weights[tres] = weight;
      show(fmt::format("{}.{}", key, tres), fmt::format("{}{}", weight, tres == "mem" ? " per MiB" : ""));
    } else if (weight != 0) {
      add_unmodelled(entry);
    }
  }
}

void Fields::read_memory_rule(std::string_view stem, MemoryRule& rule) {
  const std::string per_cpu = fmt::format("{}PerCPU", stem);
  const std::string per_node = fmt::format("{}PerNode", stem);
  parse(per_cpu, rule.mib, as::mib);
  rule.per_cpu = rule.mib > 0;
  parse(per_node, rule.mib, as::mib);
  if (rule.mib > 0) show(rule.per_cpu ? per_cpu : per_node, as::mib.show(rule.mib));
}

void Fields::read_job_defaults(JobDefaults& defaults) {
  read_memory_rule("DefMem", defaults.default_memory);
  read_memory_rule("MaxMem", defaults.max_memory);
  read("DefCpuPerGPU", defaults.cpus_per_gpu, as::count);
  read("DefMemPerGPU", defaults.memory_mib_per_gpu, as::mib);
  defaults.recorded_default_memory = defaults.default_memory;
}

void Fields::add_unmodelled(const Entry& entry, bool listed) {
  const SettingValue& setting = config_.settings.emplace_back(object_, entry.key, entry.value, false, entry.where);
  if (listed) config_.unmodelled.push_back({setting.path(), entry.value, entry.where});
}

void Fields::pass_over_as_moot(std::string_view key) {
  take(key);
  config_.settings.push_back({.object = object_, .name = std::string(key), .moot = true});
}

void Fields::add_unknown(const Entry& entry) {
  add_unmodelled(entry);
  if (!entry.from_set || config_.settings.back().is_among(waived_)) return;
  std::vector<std::string_view> known = passed_over_keys(section_.scope);
  known.insert(known.begin(), known_.begin(), known_.end());
  // An item of a list is compared by its own name, or the list's name would make all items look alike.
  const std::string_view list = std::string_view(entry.key).substr(0, entry.key.find('.') + 1);
  std::erase_if(known, [&](std::string_view key) { return !same_word(key.substr(0, list.size()), list); });
  for (std::string_view& key : known) key.remove_prefix(list.size());
  const std::string_view match = near_match(entry.key.substr(list.size()), known);
  throw InputError(entry.where, fmt::format("unknown setting {}", quote(config_.settings.back().path())),
                   match.empty() ? "docs/slurm-configuration.md lists the settings; --waive NAME goes on without it"
                                 : fmt::format("did you mean {}?", quote(std::string(list) + std::string(match))));
}

void Fields::finish() {
  for (std::size_t i = 0; i < taken_.size(); ++i) {
    if (taken_[i]) continue;
    Entry entry = section_.entries[i];
    const Effect effect = effect_of(section_.scope, entry.key, entry.value);
    if (effect == Effect::unknown) {
      add_unknown(entry);
    } else if (effect == Effect::limit && !config_.enforce.limits) {
      entry.value += " (not enforced)";
      add_unmodelled(entry, false);
    } else if (effect != Effect::none) {
      add_unmodelled(entry, effect != Effect::unlisted);
    } else if (entry.from_set) {
      const Note note{.text = fmt::format("{}={} has no effect on scheduling.", entry.key, entry.value)};
      if (std::ranges::count(config_.notes, note.text, &Note::text) == 0) config_.notes.push_back(note);
    }
  }
}

}  // namespace schedcast::slurm
