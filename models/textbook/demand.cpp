#include "models/textbook/demand.hpp"

namespace schedcast::textbook {

void Shape::divide(std::int64_t count, std::int64_t per_node) {
  parts = count;
  parts_per_node = per_node;
  cpu_step = total.cpus % one_cpu == 0 && total.cpus >= parts * one_cpu ? one_cpu : 1;
  part = {divide_up(total.cpus / cpu_step, parts) * cpu_step, divide_up(total.memory_mib, parts),
          divide_up(total.gpus, parts)};
}

Share Shape::share(NodeId node, const Resources& free, std::int64_t first, std::int64_t count) const {
  // What does not divide evenly goes to the first parts.
  const auto portion = [&](std::int64_t all) {
    return count == parts ? all : all / parts * count + std::clamp<std::int64_t>(all % parts - first, 0, count);
  };
  Share share{.node = node};
  share.amount.cpus = portion(total.cpus / cpu_step) * cpu_step;
  share.amount.cpus_without_gpu = total.gpus > 0 ? 0 : share.amount.cpus;
  share.amount.memory_mib = portion(total.memory_mib);
  if (total.gpus > 0) {
    pick_gpus(free, (*gpu_kinds)[index(node)], static_cast<int>(portion(total.gpus)), share.amount);
  }
  return share;
}

}  // namespace schedcast::textbook
