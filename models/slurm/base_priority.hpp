#pragma once

#include <cstdint>
#include <string_view>

#include "models/slurm/bound_site.hpp"

namespace schedcast::slurm {

// The factors that are settled at submission: association, QOS, partition, job size and TRES.
class BasePriority {
 public:
  explicit BasePriority(const BoundSite& site);

  // `cpus` are those that count as the job's size.
  [[nodiscard]] double base(const Demand& demand, const Qos& qos, std::int64_t cpus, std::string_view gpu_type) const;

 private:
  [[nodiscard]] double size_factor(const Demand& demand, std::int64_t cpus) const;
  [[nodiscard]] double weighted_tres(const Demand& demand, std::string_view gpu_type) const;

  const BoundSite& site_;
  const Priority& settings_;
  std::int64_t top_association_ = 0;
  std::int64_t top_qos_ = 0;
  std::int64_t top_partition_ = 0;
};

}  // namespace schedcast::slurm
