#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/request.hpp"
#include "workloads/options.hpp"
#include "workloads/trace_builder.hpp"

namespace schedcast {

// A Request whose names are still text. docs/slurm-traces.md lists the options.
struct SlurmRequest {
  std::string user;
  std::string account;
  std::string partition;
  std::string gpu_type;
  std::string features;
  Options options;
  std::int64_t nodes = 0;  // exact, unless the option `nodes` gives a range
  std::int64_t cpus = 1;
  std::int64_t memory_mib = 0;
  std::int64_t gpus = 0;
  std::optional<Duration> time_limit;

  // The fewest nodes that the count, the task layout and the node list allow.
  [[nodiscard]] std::int64_t fewest_nodes() const;
  // The value of a numeric option.
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view option) const;
  // Works the totals out from the options.
  void add_up();

  // These set a total that is known from elsewhere, and mend or remove the options that contradict it. Call them in
  // this order, since each total rests on those before it.
  void impose_nodes(std::int64_t count);
  void impose_cpus(std::int64_t total);
  void impose_gpus(std::int64_t total);
  void impose_memory(std::int64_t total_mib);
  // Rounds up to whole minutes, as Slurm does. No duration, or 0, is an explicit UNLIMITED.
  void impose_time_limit(std::optional<Duration> limit);

  // Throws ValueError if a total is beyond all reason.
  [[nodiscard]] Request intern(TraceBuilder& builder) const;
};

}  // namespace schedcast
