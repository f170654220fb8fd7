#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/ids.hpp"
#include "sim/resources.hpp"
#include "sim/time.hpp"

namespace schedcast {

inline constexpr std::size_t max_nodes = 1'000'000;

// A node's GPUs of one type. Devices are numbered through the node's kinds in order.
struct GpuKind {
  std::string type;
  int count = 0;
};

struct Node {
  std::string name;
  // The hardware. Jobs slow down when they hold more CPUs than this.
  MilliCpus cpus = 0;
  int sockets = 1;
  int threads_per_core = 1;
  std::int64_t memory_mib = 0;
  std::vector<GpuKind> gpus;
  std::vector<std::string> features;
  // What may be scheduled beyond the hardware, for jobs that use a GPU.
  MilliCpus extra_cpus_for_gpu_jobs = 0;

  [[nodiscard]] Resources schedulable() const;
};

enum class OutageKind : std::uint8_t {
  down,   // ends the jobs on the node
  drain,  // lets them finish
};

struct Outage {
  NodeId node{};
  OutageKind kind = OutageKind::down;
  Instant from;
  Instant until = never;
};

struct Cluster {
  std::vector<Node> nodes;
  std::vector<Outage> outages;
  // One nameless node that stands for a machine of unknown layout, and has CPUs only.
  bool is_pool = false;
};

[[nodiscard]] Cluster make_pool(MilliCpus cpus);

}  // namespace schedcast
