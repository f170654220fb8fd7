#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/request.hpp"
#include "sim/scheduler.hpp"

namespace schedcast {

// From the first submission to the last end. A share is of physical capacity, and absent where there is none.
struct Usage {
  Instant from;
  Instant until;
  std::optional<double> cpu;
  std::optional<double> memory;
  std::optional<double> gpu;
  // Idle while GPU jobs waited, on nodes that lacked the CPUs or memory which even the most modest of those jobs needs
  // with one GPU.
  double stranded_gpu_hours = 0;
};

// Adds up what the nodes are doing, at a cost of O(1) for each change.
class UsageMeter {
 public:
  UsageMeter(const Cluster& cluster, const Requests& requests, Instant from);

  void node_changed(NodeId node, const State& state);
  // `change` is 1 when the job joins the queue and -1 when it leaves.
  void count_waiting(const Job& job, const State& state, int change) {
    if (capacity_.gpus > 0 && requests_[job.request].gpus > 0) count_waiting_gpu_job(job, state, change);
  }
  void job_ended(Instant now);

  [[nodiscard]] Usage usage() const;

 private:
  template <class Number>
  struct Load {
    Number cpus{};
    Number memory{};
    Number gpus{};
    Number stranded{};
  };
  // What is free on a node. An empty node counts as having no GPU, since no job has stranded one there.
  struct Spare {
    MilliCpus cpus = 0;
    std::int64_t memory = 0;
    std::int64_t gpus = 0;
  };
  using Counts = std::map<std::int64_t, std::int64_t>;

  void advance(Instant now);
  void count_waiting_gpu_job(const Job& job, const State& state, int change);
  [[nodiscard]] std::int64_t stranded(const Spare& spare) const;

  const Cluster& cluster_;
  const Requests& requests_;
  std::vector<int> gpus_of_node_;
  std::vector<Load<std::int64_t>> nodes_;
  std::vector<Spare> spares_;
  Load<std::int64_t> capacity_;
  Load<std::int64_t> present_;
  Load<double> sum_;  // over milliseconds
  Load<double> sum_at_last_end_;
  Instant from_;
  Instant now_;
  Instant last_end_;

  // What waiting GPU jobs need with each GPU, and the least of it as `present_` last reckoned with.
  Counts cpu_needs_;
  Counts memory_needs_;
  MilliCpus least_cpus_ = 0;
  std::int64_t least_memory_ = 0;
};

}  // namespace schedcast
