#include "workloads/slurm/request_peers.hpp"

#include <algorithm>
#include <numeric>

namespace schedcast {
namespace {

// A request counts as free to spread if at least one in this many of the jobs that made it did so.
constexpr std::int64_t spreading_odds = 10;

double mib_per_cpu(const Tres& given, std::int64_t cpus) {
  return static_cast<double>(given.memory_mib) / static_cast<double>(cpus);
}

}  // namespace

RequestPeers::RequestPeers(std::span<const RequestEvidence> trace) {
  for (const RequestEvidence& job : trace) {
    if (job.given.cpus == 0) continue;
    Partition& partition = partitions_[job.ran_in];
    partition.threads = std::gcd(partition.threads, job.given.cpus);
    partition.most_mib_per_cpu = std::max(partition.most_mib_per_cpu, mib_per_cpu(job.given, job.given.cpus));
    if (job.asked.nodes != 1) continue;
    Twins& twins = twins_[totals_of(job)];
    twins.ran += job.jobs;
    if (job.given.nodes > 1) twins.spread += job.jobs;
  }
  for (const RequestEvidence& job : trace) {
    if (job.given.cpus == 0) continue;
    Partition& partition = partitions_[job.ran_in];
    if (partition.is_enlarged_to_ratio(job))
      partition.sizes_at_that_ratio.insert(job.given.cpus / std::max<std::int64_t>(job.given.nodes, 1));
  }
}

RequestPeers::Totals RequestPeers::totals_of(const RequestEvidence& job) {
  return {job.ran_in, job.request.features, job.asked.cpus, job.asked.memory_mib, job.asked.gpus};
}

bool RequestPeers::Partition::is_enlarged_to_ratio(const RequestEvidence& job) const {
  const Tres& given = job.given;
  const std::int64_t nodes = std::max<std::int64_t>(given.nodes, 1);
  // Sharing an amount among more CPUs may round it up by one MiB for each.
  const std::int64_t unchanged_mib =
      job.asked.memory_mib / std::max<std::int64_t>(job.asked.nodes, 1) * nodes + given.cpus;
  if (given.cpus <= job.asked.cpus + (threads - 1) * nodes || given.memory_mib == 0 ||
      given.memory_mib > unchanged_mib) {
    return false;
  }
  const std::int64_t fewer = std::max<std::int64_t>(std::min(given.cpus - threads * nodes, given.cpus * 4 / 5), 1);
  return mib_per_cpu(given, fewer) > most_mib_per_cpu;
}

std::int64_t RequestPeers::threads(const RequestEvidence& job) const {
  const auto found = partitions_.find(job.ran_in);
  return found == partitions_.end() ? 1 : found->second.threads;
}

bool RequestPeers::twins_spread(const RequestEvidence& job) const {
  const auto found = twins_.find(totals_of(job));
  return found != twins_.end() && found->second.spread > 0 &&
         found->second.spread * spreading_odds >= found->second.ran;
}

bool RequestPeers::cpus_were_added_for_memory(const RequestEvidence& job) const {
  const auto found = partitions_.find(job.ran_in);
  // Exclusive jobs can reach the ratio too, but they all have the size of a node.
  return found != partitions_.end() && found->second.sizes_at_that_ratio.size() > 2 &&
         found->second.is_enlarged_to_ratio(job);
}

}  // namespace schedcast
