#include "models/slurm/config/site.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

struct Synonyms {
  Scope scope;
  std::string_view name;
  std::string_view others;
};

constexpr std::array<Synonyms, 29> synonyms{{
    {Scope::cluster, "SchedulerParameters.bf_max_job_test", "SchedulerParameters.max_job_bf"},
    {Scope::node, "CPUs", "Procs"},
    {Scope::node, "Features", "Feature"},
    {Scope::node, "Sockets", "SocketsPerBoard"},
    {Scope::partition, "OverSubscribe", "Shared"},
    {Scope::association, "Fairshare", "Share Shares"},
    {Scope::association, "Parent", "ParentName ParName"},
    {Scope::association, "QOS", "QosLevel"},
    {Scope::association, "DefaultQOS", "DefQOS"},
    {Scope::association, "DefaultAccount", "DefAcct"},
    {Scope::association, "GrpSubmit", "GrpSubmitJobs"},
    {Scope::association, "MaxSubmitJobs", "MaxSubmit"},
    {Scope::association, "MaxTRES", "MaxTRESPerJob"},
    {Scope::association, "MaxTRESMins", "MaxTRESMinsPerJob"},
    {Scope::association, "MaxWall", "MaxWallDurationPerJob"},
    {Scope::qos, "GrpSubmit", "GrpSubmitJobs"},
    {Scope::qos, "MaxJobsPA", "MaxJobsPerAccount"},
    {Scope::qos, "MaxJobsPU", "MaxJobsPerUser MaxJobs"},
    {Scope::qos, "MaxJobsAccruePA", "MaxJobsAccruePerAccount"},
    {Scope::qos, "MaxJobsAccruePU", "MaxJobsAccruePerUser"},
    {Scope::qos, "MaxSubmitPA", "MaxSubmitJobsPerAccount MaxSubmitJobsPA"},
    {Scope::qos, "MaxSubmitPU", "MaxSubmitJobsPerUser MaxSubmitJobsPU MaxSubmitJobs"},
    {Scope::qos, "MaxTRES", "MaxTRESPerJob"},
    {Scope::qos, "MaxTRESMins", "MaxTRESMinsPerJob"},
    {Scope::qos, "MaxTRESPA", "MaxTRESPerAccount"},
    {Scope::qos, "MaxTRESPU", "MaxTRESPerUser"},
    {Scope::qos, "MaxWall", "MaxWallDurationPerJob"},
    {Scope::qos, "MinTRES", "MinTRESPerJob"},
    {Scope::qos, "UsageThreshold", "UsageThres"},
}};

// Giving one of a pair withdraws the other.
constexpr std::array<std::string_view, 2> rivals{"DefMemPerCPU DefMemPerNode", "MaxMemPerCPU MaxMemPerNode"};

constexpr std::string_view lists =
    "SchedulerParameters SelectTypeParameters PriorityFlags PriorityWeightTRES TRESBillingWeights JobDefaults";
// sacctmgr changes only the items that it is given.
constexpr std::string_view tres_limits = "GrpTRES* MaxTRES* MinTRES*";

void put_items(Section& section, const Entry& list) {
  const bool unset = is_blank(list.value) || same_word(list.value, "NONE");
  if (unset || !is_one_of(list.key, tres_limits)) section.erase(list.key + ".*");
  if (unset) return;
  // `scontrol show` gathers DefCpuPerGPU and DefMemPerGPU under JobDefaults.
  const std::string prefix = same_word(list.key, "JobDefaults") ? "" : list.key + ".";
  for (std::string_view item : split(list.value, ",")) {
    if (item.starts_with('=')) item.remove_prefix(1);  // Slurm forgives "SchedulerParameters==defer"
    const std::size_t equals = item.find('=');
    const std::string_view value = equals == std::string_view::npos ? "yes" : trim(item.substr(equals + 1));
    section.put({prefix + std::string(trim(item.substr(0, equals))), std::string(value), list.where, list.from_set});
  }
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace

std::string lower(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, absl::ascii_tolower, absl::ascii_tolower);
}

bool is_one_of(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    const std::string_view one = words.substr(0, words.find(' '));
    const std::size_t stem = one.size() - 1;
    if (one.ends_with('*') ? same_word(word.substr(0, stem), one.substr(0, stem)) : same_word(word, one)) return true;
    words.remove_prefix(std::min(one.size() + 1, words.size()));
  }
  return false;
}

bool is_blank(std::string_view value) { return value.empty() || value == "(null)" || value == "N/A"; }

std::string usual_name(Scope scope, std::string_view key) {
  for (const Synonyms& row : synonyms) {
    if (row.scope == scope && is_one_of(key, row.others)) return std::string(row.name);
  }
  const std::size_t dot = key.find('.');
  if (dot == std::string_view::npos) return std::string(key);
  return usual_name(scope, key.substr(0, dot)) + std::string(key.substr(dot));
}

void Section::put(Entry entry) {
  entry.key = usual_name(scope, entry.key);
  if (entry.key.find('.') == std::string::npos && (is_one_of(entry.key, lists) || is_one_of(entry.key, tres_limits))) {
    put_items(*this, entry);
    return;
  }
  // The old Priority of a partition stands for both of its successors.
  if (scope == Scope::partition && same_word(entry.key, "Priority")) {
    put({"PriorityTier", entry.value, entry.where, entry.from_set});
    entry.key = "PriorityJobFactor";
  }
  for (const std::string_view pair : rivals) {
    if (is_one_of(entry.key, pair)) erase(pair);
  }
  std::erase_if(entries, [&](const Entry& old) { return same_word(old.key, entry.key); });
  entries.push_back(std::move(entry));
}

void Section::amend(Entry entry) {
  const std::string key = usual_name(scope, entry.key);
  if (is_one_of(key, "QOS Flags Preempt") && is_one_of(entry.value, "+* -*") && find(key) != nullptr) {
    entry.value = fmt::format("{},{}", value(key), entry.value);
  }
  put(std::move(entry));
}

void Section::erase(std::string_view keys) {
  std::erase_if(entries, [&](const Entry& entry) { return is_one_of(entry.key, keys); });
}

const Entry* Section::find(std::string_view key) const {
  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) { return same_word(entry.key, key); });
  return found == entries.end() || is_blank(found->value) ? nullptr : &*found;
}

std::string_view Section::value(std::string_view key) const {
  const Entry* entry = find(key);
  return entry != nullptr ? std::string_view(entry->value) : std::string_view{};
}

bool NaturalOrder::operator()(std::string_view a, std::string_view b) const {
  while (!a.empty() && !b.empty()) {
    if (!absl::ascii_isdigit(a.front()) || !absl::ascii_isdigit(b.front())) {
      if (a.front() != b.front()) break;
      a.remove_prefix(1);
      b.remove_prefix(1);
      continue;
    }
    const std::string_view left = take_digits(a);
    const std::string_view right = take_digits(b);
    if (left == right) continue;
    const bool padded = left.front() == '0' || right.front() == '0';
    return padded || left.size() == right.size() ? left < right : left.size() < right.size();
  }
  return a < b;
}

std::string AssociationKey::path() const {
  if (user.empty()) return "account." + account;
  return fmt::format("user.{}@{}{}{}", user, account, partition.empty() ? "" : ":", partition);
}

std::vector<std::string_view> qos_named_by(const Section& association) {
  std::vector<std::string_view> names = split(association.value("QOS"), ",");
  for (std::string_view& name : names) name.remove_prefix(is_one_of(name, "+* -*") ? 1 : 0);
  const std::string_view preferred = association.value("DefaultQOS");
  if (!preferred.empty() && preferred != "-1") names.push_back(preferred);
  return names;
}

Section& Site::node(const std::string& name, const Location& where) {
  if (nodes.size() == max_nodes) {
    throw InputError(where, "the cluster has too many nodes", "give fewer than " + format_count(max_nodes));
  }
  return nodes.try_emplace(name, Section{Scope::node, name, where}).first->second;
}

Section& Site::association(const AssociationKey& key, const Location& where) {
  return associations.try_emplace(key, Section{Scope::association, key.path(), where}).first->second;
}

Section& Site::qos_named(std::string_view name, const Location& where) {
  const auto found = std::ranges::find_if(qos, [&](const Section& one) { return same_word(one.name, name); });
  return found != qos.end() ? *found : qos.emplace_back(Section{Scope::qos, std::string(name), where});
}

}  // namespace schedcast::slurm
