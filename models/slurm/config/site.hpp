#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "models/model.hpp"

// A site's settings as text, each with its place, in one shape whichever files they came from.
namespace schedcast::slurm {

[[nodiscard]] std::string lower(std::string_view text);
[[nodiscard]] bool same_word(std::string_view a, std::string_view b);
// Whether `word` is one of the space-separated `words`, in any letter case. "Prolog*" stands for all that begin so.
[[nodiscard]] bool is_one_of(std::string_view word, std::string_view words);
// What Slurm's tools print for a value that is not set.
[[nodiscard]] bool is_blank(std::string_view value);

enum class Scope : std::uint8_t { cluster, node, partition, association, qos };

struct Entry {
  std::string key;
  std::string value;
  Location where;
  bool from_set = false;
};

// The settings of the cluster, or of one node, partition, association or QOS.
struct Section {
  Scope scope = Scope::cluster;
  std::string name;
  Location where;
  std::vector<Entry> entries;

  // Replaces the entry of that key. Synonyms get one name, and a list such as SchedulerParameters becomes an entry for
  // each item ("SchedulerParameters.bf_window"), with the value "yes" for a flag.
  void put(Entry entry);
  // The same, but "+a,-b" is added to a list of QOS or flags, as sacctmgr does.
  void amend(Entry entry);
  void erase(std::string_view keys);  // as for is_one_of
  // Null for a blank value too.
  [[nodiscard]] const Entry* find(std::string_view key) const;
  [[nodiscard]] std::string_view value(std::string_view key) const;
};

// The one name of a key that has several.
[[nodiscard]] std::string usual_name(Scope scope, std::string_view key);

// The controller's order of nodes: c2 comes before c10.
struct NaturalOrder {
  bool operator()(std::string_view a, std::string_view b) const;
};

struct AssociationKey {
  std::string account;
  std::string user;
  std::string partition;
  auto operator<=>(const AssociationKey&) const = default;

  // "account.phys", "user.u01@phys" or "user.u01@phys:gpu".
  [[nodiscard]] std::string path() const;
};

// A line of gres.conf for GPUs.
struct GpuLine {
  std::vector<std::string> nodes;  // sorted; empty for all
  GpuKind kind;
};

struct Site {
  Section cluster;
  std::map<std::string, Section, NaturalOrder> nodes;
  std::set<std::string> new_nodes;  // those that only the policy's `nodes` define
  std::map<std::string, Section> node_sets;
  std::vector<Section> partitions;
  std::vector<GpuLine> gpu_lines;
  // An account's parent is its entry "Parent", or the root.
  std::map<AssociationKey, Section> associations;
  std::map<std::string, std::string> default_accounts;  // by user
  std::vector<Section> qos;

  std::vector<NodeOutage> events;
  std::optional<Instant> controller_start;
  std::optional<Entry> zone;  // the site's own, which need not be that of the times in its files
  // Reservations, and files that only Slurm can interpret.
  std::vector<SettingValue> unmodelled;
  std::vector<Note> notes;
  // What `scontrol show` said, where slurm.conf was read instead.
  std::shared_ptr<const Site> as_shown;

  // Each adds the section if it is new.
  Section& node(const std::string& name, const Location& where);
  Section& association(const AssociationKey& key, const Location& where);
  Section& qos_named(std::string_view name, const Location& where);
};

// Those in an association's QOS and DefaultQOS.
[[nodiscard]] std::vector<std::string_view> qos_named_by(const Section& association);

inline constexpr std::string_view root_account = "root";

}  // namespace schedcast::slurm
