#pragma once

#include "models/slurm/config/fields.hpp"

// Each fills a part of a Config from a Site, in this order, and throws InputError.
namespace schedcast::slurm {

struct Sources {
  const Site& site;
  const Policy& policy;
  const Trace& trace;
  std::span<const std::string> waived;
};

void interpret_cluster(const Sources& sources, Config& config);
void interpret_nodes(const Sources& sources, Config& config);
void interpret_partitions(const Sources& sources, Config& config);
void interpret_accounts(const Sources& sources, Config& config);

}  // namespace schedcast::slurm
