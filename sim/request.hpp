#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/ids.hpp"
#include "sim/resources.hpp"
#include "sim/text/text_column.hpp"
#include "sim/time.hpp"

namespace schedcast {

// What a user asked for, as asked. Amounts are the job's totals; 0 means that none was named.
struct Request {
  NameId user = NameId::none;
  NameId account = NameId::none;
  NameId queue = NameId::none;
  NameId gpu_type = NameId::none;  // alternatives are joined by '|'
  NameId features = NameId::none;  // such as "ib&(skylake|rome)"
  NameId options = NameId::none;   // a scheduler's own extras; see workloads/options.hpp
  std::int32_t nodes = 0;
  std::int32_t gpus = 0;
  MilliCpus cpus = one_cpu;
  std::int64_t memory_mib = 0;
  std::optional<Duration> time_limit;

  bool operator==(const Request&) const = default;
};

// Every distinct request of a workload, and the texts that they name.
struct Requests {
  std::vector<Request> all;
  TextColumn names;

  [[nodiscard]] const Request& operator[](RequestId id) const { return all[index(id)]; }
  [[nodiscard]] std::string_view text(NameId name) const { return names[index(name)]; }
};

}  // namespace schedcast
