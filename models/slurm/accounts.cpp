#include "models/slurm/accounts.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "models/slurm/reasons.hpp"

namespace schedcast::slurm {
namespace {

constexpr std::string_view nameless = "(none)";

// The accounting database keeps names in lower case.
bool same_name(std::string_view a, std::string_view b) {
  return absl::EqualsIgnoreCase({a.data(), a.size()}, {b.data(), b.size()});
}

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(names, [&](const std::string& listed) { return same_name(listed, name); });
}

}  // namespace

Accounts::Accounts(const Config& config) : config_(config) {
  for (std::uint32_t i = 0; i < config.associations.size(); ++i) {
    if (!config.associations[i].user.empty()) by_user_[absl::AsciiStrToLower(config.associations[i].user)].push_back(i);
  }
}

std::optional<std::uint32_t> Accounts::find(std::string_view user, std::string_view account,
                                            std::string_view partition) const {
  const auto own = by_user_.find(absl::AsciiStrToLower(std::string(user.empty() ? nameless : user)));
  if (own == by_user_.end()) return std::nullopt;
  if (account.empty()) {
    const auto rank = [&](std::uint32_t i) {
      return std::pair{config_.associations[i].account == nameless, config_.associations[i].is_default};
    };
    account = config_.associations[*std::ranges::max_element(own->second, {}, rank)].account;
  }
  std::optional<std::uint32_t> found;
  for (const std::uint32_t i : own->second) {
    const Association& association = config_.associations[i];
    if (!same_name(association.account, account)) continue;
    if (association.partition == partition) return i;
    if (association.partition.empty()) found = i;
  }
  return found;
}

Standing Accounts::standing(std::string_view user, std::string_view account, std::string_view partition,
                            std::optional<std::string_view> qos) const {
  Standing standing{.association = find(user, account, partition), .account = account};
  if (!standing.association && config_.enforce.associations) return {.refusal = &reasons::invalid_account};
  std::string_view name = "normal";
  bool is_allowed = true;
  if (standing.association) {
    const Association& association = config_.associations[*standing.association];
    standing.account = association.account;
    if (association.qos.size() == 1) name = association.qos.front();
    if (!association.default_qos.empty()) name = association.default_qos;
    is_allowed = !config_.enforce.qos || association.qos.empty() || lists(association.qos, qos.value_or(name));
  }
  const auto named = [&](std::string_view wanted) {
    return std::ranges::find_if(config_.qos, [&](const Qos& one) { return same_name(one.name, wanted); });
  };
  auto found = named(qos.value_or(name));
  if (found == config_.qos.end() && !config_.enforce.qos) found = named(name);
  if (found == config_.qos.end() || !is_allowed) return {.refusal = &reasons::invalid_qos};
  standing.qos = &*found;
  return standing;
}

bool Accounts::allows_account(const Standing& standing, const Partition& partition) const {
  const bool allows = !partition.allow_accounts.empty();
  const std::vector<std::string>& listed = allows ? partition.allow_accounts : partition.deny_accounts;
  bool is_listed = lists(listed, standing.account);
  // From 23.02 an account stands for those below it too.
  if (standing.association && config_.release >= Release{23, 2}) {
    for (std::size_t i = *standing.association; i != 0 && !is_listed; i = config_.associations[i].parent) {
      is_listed = lists(listed, config_.associations[config_.associations[i].parent].account);
    }
  }
  return is_listed == allows;
}

bool Accounts::allows_qos(const Standing& standing, const Partition& partition) {
  return partition.allow_qos.empty() ? !lists(partition.deny_qos, standing.qos->name)
                                     : lists(partition.allow_qos, standing.qos->name);
}

}  // namespace schedcast::slurm
