#include "models/textbook/demand.hpp"

namespace schedcast::textbook {

void Shape::divide(std::int64_t count, std::int64_t per_node) {
  parts = count;
  parts_per_node = per_node;
  cpu_step = total.cpus % one_cpu == 0 && total.cpus >= parts * one_cpu ? one_cpu : 1;
  part = {divide_up(total.cpus / cpu_step, parts) * cpu_step, divide_up(total.memory_mib, parts),
          divide_up(total.gpus, parts)};
}

std::int64_t Shape::room_for_several(NodeId node, const Resources& free) const {
  std::int64_t fitting = std::min(parts_per_node, cpus_in(free) / part.cpus);
  // Parts are rounded up, which must not keep a job off a node that has all its memory.
  if (free.memory_mib < total.memory_mib) fitting = std::min(fitting, free.memory_mib / part.memory_mib);
  if (part.gpus > 0) fitting = std::min(fitting, count_gpus(free, (*gpu_kinds)[index(node)]) / part.gpus);
  return fitting;
}

Share Shape::share(NodeId node, const Resources& free, std::int64_t first, std::int64_t count) const {
  if (count == parts) return share_of(total, node, free);
  // What does not divide evenly goes to the first parts.
  const auto portion = [&](std::int64_t all) {
    return all / parts * count + std::clamp<std::int64_t>(all % parts - first, 0, count);
  };
  return share_of({portion(total.cpus / cpu_step) * cpu_step, portion(total.memory_mib), portion(total.gpus)}, node,
                  free);
}

Share Shape::claim(NodeId node, const Resources& free, std::int64_t count) const {
  return share_of({part.cpus * count, std::min(part.memory_mib * count, total.memory_mib), part.gpus * count}, node,
                  free);
}

Share Shape::share_of(const Amount& amount, NodeId node, const Resources& free) const {
  Share share{.node = node, .amount = {amount.cpus, total.gpus > 0 ? 0 : amount.cpus, amount.memory_mib}};
  if (amount.gpus > 0) pick_gpus(free, (*gpu_kinds)[index(node)], static_cast<int>(amount.gpus), share.amount);
  return share;
}

}  // namespace schedcast::textbook
