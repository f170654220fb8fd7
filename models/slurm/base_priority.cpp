#include "models/slurm/base_priority.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace schedcast::slurm {
namespace {

double ratio(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

std::int64_t gpus_of_type(const Config& config, const Partition& partition, std::string_view type) {
  std::int64_t count = 0;
  for (const NodeId node : partition.nodes) {
    for (const GpuKind& kind : config.cluster.nodes[index(node)].gpus)
      count += absl::AsciiStrToLower(kind.type) == type ? kind.count : 0;
  }
  return count;
}

}  // namespace

BasePriority::BasePriority(const BoundSite& site) : site_(site), settings_(site.config.priority) {
  for (const Association& one : site.config.associations) top_association_ = std::max(top_association_, one.priority);
  for (const Qos& one : site.config.qos) top_qos_ = std::max(top_qos_, one.priority);
  for (const Partition& one : site.config.partitions) top_partition_ = std::max(top_partition_, one.job_factor);
}

double BasePriority::base(const Demand& demand, const Qos& qos, std::int64_t cpus, std::string_view gpu_type) const {
  const Config& config = site_.config;
  if (!settings_.multifactor) return 1U << 31;  // leaves room for a nice value either way
  const std::int64_t own = demand.association ? config.associations[*demand.association].priority : 0;
  return settings_.weight_assoc * ratio(own, settings_.raw_assoc ? 1 : top_association_) +
         settings_.weight_qos * ratio(qos.priority, settings_.raw_qos ? 1 : top_qos_) +
         settings_.weight_partition *
             ratio(config.partitions[demand.partition].job_factor, settings_.raw_partition ? 1 : top_partition_) +
         settings_.weight_job_size * size_factor(demand, cpus) + weighted_tres(demand, gpu_type);
}

double BasePriority::size_factor(const Demand& demand, std::int64_t cpus) const {
  const double of_nodes = ratio(demand.shape->min_nodes, std::ssize(site_.nodes));
  const double of_cpus = ratio(cpus, site_.cpus);
  const double minutes = std::max(1.0, to_seconds(demand.limit) / 60);
  const double size =
      settings_.small_relative_to_time ? std::max(of_nodes, of_cpus) / minutes : (of_nodes + of_cpus) / 2;
  return std::clamp(settings_.favor_small ? 1 - size : size, 0.0, 1.0);
}

double BasePriority::weighted_tres(const Demand& demand, std::string_view gpu_type) const {
  const Shape& shape = *demand.shape;
  const PartitionFacts& all = site_.partitions[demand.partition];
  const std::string type = absl::AsciiStrToLower(std::string(gpu_type));
  double sum = 0;
  for (const auto& [tres, weight] : settings_.weight_tres) {
    const auto add = [&, &factor = weight](std::int64_t asked, std::int64_t total) {
      sum += factor * ratio(asked, settings_.raw_tres ? 1 : total);
    };
    if (tres == "cpu") add(shape.cpus(), all.cpus);
    if (tres == "mem")
      add(shape.need.all_memory ? all.memory_mib / all.nodes.count() * shape.min_nodes : shape.memory_mib(),
          all.memory_mib);
    if (tres == "node") add(shape.min_nodes, all.nodes.count());
    if (tres == "gres/gpu") add(shape.gpus(), all.gpus);
    if (tres == "gres/gpu:" + type)
      add(shape.gpus(), gpus_of_type(site_.config, site_.config.partitions[demand.partition], type));
  }
  return sum;
}

}  // namespace schedcast::slurm
