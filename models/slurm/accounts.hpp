#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "models/slurm/config/config.hpp"

namespace schedcast::slurm {

// Who a job runs as.
struct Standing {
  const Reason* refusal = nullptr;
  std::optional<std::uint32_t> association;  // none only where associations are not enforced
  std::string_view account;
  const Qos* qos = nullptr;
};

// Looks users up in a configuration, which must outlive it.
class Accounts {
 public:
  explicit Accounts(const Config& config);

  [[nodiscard]] Standing standing(std::string_view user, std::string_view account, std::string_view partition,
                                  std::optional<std::string_view> qos) const;
  // By the partition's lists of those allowed and denied.
  [[nodiscard]] bool allows_account(const Standing& standing, const Partition& partition) const;
  [[nodiscard]] static bool allows_qos(const Standing& standing, const Partition& partition);

 private:
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view user, std::string_view account,
                                                  std::string_view partition) const;

  const Config& config_;
  std::unordered_map<std::string, std::vector<std::uint32_t>> by_user_;
};

}  // namespace schedcast::slurm
