// The tree of associations, and the QOS.
#include <fmt/format.h>

#include <utility>

#include "models/slurm/config/interpret.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

using Listed = std::pair<const AssociationKey, Section>;

std::optional<std::int64_t> parse_shares(std::string_view text, std::string_view what) {
  if (is_one_of(text, "parent 2147483647")) return std::nullopt;  // a dump has the number
  return text == "-1" ? 1 : as::count.parse(text, what);
}

const Format<std::optional<std::int64_t>> as_shares{
    parse_shares, [](const std::optional<std::int64_t>& shares) { return shares ? format_count(*shares) : "parent"; }};

// "a,b" replaces the inherited list, and "+a,-b" amends it.
void amend_qos(std::string_view list, std::vector<std::string>& qos) {
  if (!is_one_of(list, "+* -*")) qos.clear();
  for (const std::string_view item : split(list, ",")) {
    const std::string name(item.substr(is_one_of(item, "+* -*") ? 1 : 0));
    std::erase(qos, name);
    if (!item.starts_with('-')) qos.push_back(name);
  }
  std::ranges::sort(qos);
}

class TreeBuilder {
 public:
  TreeBuilder(const Sources& sources, Config& config) : sources_(sources), config_(config) {}

  void build() {
    const auto& all = sources_.site.associations;
    const Listed& root = *all.find({std::string(root_account)});
    for (const Listed& one : all) {
      if (&one != &root) children_[parent_of(one)].push_back(&one);
      if (!one.first.user.empty()) choose_default(one.first);
    }
    // The controller has an account's users before its accounts, each by name.
    for (auto& [account, children] : children_) {
      std::ranges::stable_partition(children, [](const Listed* child) { return !child->first.user.empty(); });
    }
    add(root, 0, 0);
    // What is left cannot be reached from the root.
    for (const auto& [account, children] : children_) {
      if (children.empty()) continue;
      throw InputError(children.front()->second.where, fmt::format("account {} is not under root", quote(account)),
                       "check that no account is its own ancestor");
    }
  }

 private:
  static constexpr int max_depth = 100;

  [[nodiscard]] std::string parent_of(const Listed& one) const {
    const auto& [key, section] = one;
    const Entry* given = key.user.empty() ? section.find("Parent") : nullptr;
    std::string parent = given != nullptr ? given->value : key.user.empty() ? std::string(root_account) : key.account;
    if (sources_.site.associations.contains({parent})) return parent;
    throw InputError(given != nullptr ? given->where : section.where,
                     fmt::format("there is no account {}", quote(parent)), "add that account, or check its name");
  }

  void choose_default(const AssociationKey& key) {
    const auto named = sources_.site.default_accounts.find(key.user);
    const bool is_named = named != sources_.site.default_accounts.end() && named->second == key.account;
    if (is_named || !default_accounts_.contains(key.user)) default_accounts_[key.user] = key.account;
  }

  void add(const Listed& one, std::size_t parent, int depth) {
    const auto& [key, section] = one;
    if (depth > max_depth) throw InputError(section.where, "accounts are nested too deeply", "use at most 100 levels");
    const Association above = depth > 0 ? config_.associations[parent] : Association{};
    Association association{.account = key.account,
                            .user = key.user,
                            .partition = key.partition,
                            .parent = parent,
                            .priority = above.priority,
                            .qos = above.qos,
                            .default_qos = above.default_qos};
    Fields fields(section, section.name, sources_.waived, config_);
    fields.read("Fairshare", association.shares, as_shares);
    if (section.value("Priority") == "-1")
      fields.take("Priority");
    else
      fields.parse("Priority", association.priority, as::count);
    if (const Entry* qos = fields.take("QOS")) amend_qos(qos->value, association.qos);
    if (const Entry* qos = fields.take("DefaultQOS"); qos != nullptr && qos->value != "-1") {
      association.default_qos = qos->value;
    }
    // What is inherited is shown once, where it is set.
    if (association.priority != above.priority) fields.show("Priority", format_count(association.priority));
    if (association.qos != above.qos) fields.show("QOS", as::names.show(association.qos));
    if (association.default_qos != above.default_qos) fields.show("DefaultQOS", association.default_qos);
    if (!key.user.empty()) {
      association.is_default = default_accounts_.at(key.user) == key.account;
      fields.show("DefaultAccount", default_accounts_.at(key.user));
    } else if (depth > 0) {
      fields.take("Parent");
      fields.show("Parent", above.account);
    }
    fields.finish();

    const std::size_t self = config_.associations.size();
    config_.associations.push_back(std::move(association));
    if (!key.user.empty()) return;
    for (const Listed* child : std::exchange(children_[key.account], {})) add(*child, self, depth + 1);
  }

  const Sources& sources_;
  Config& config_;
  std::map<std::string, std::vector<const Listed*>> children_;
  std::map<std::string, std::string> default_accounts_;
};

}  // namespace

void interpret_accounts(const Sources& sources, Config& config) {
  for (const Section& section : sources.site.qos) {
    Qos& qos = config.qos.emplace_back(Qos{.name = section.name});
    Fields fields(section, "qos." + section.name, sources.waived, config);
    fields.read("Priority", qos.priority, as::count);
    fields.read("UsageFactor", qos.usage_factor, as::number);
    fields.finish();
  }
  TreeBuilder(sources, config).build();
}

}  // namespace schedcast::slurm
