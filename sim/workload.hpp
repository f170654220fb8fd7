#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/ids.hpp"
#include "sim/time.hpp"

namespace schedcast {

struct Submission {
  Instant at;
  Instant not_before;  // at least `at`; `never` for a job held for good
  JobId job{};
  RequestId request{};
  TiesId ties = TiesId::none;
};

enum class Condition : std::uint8_t { started, ended, succeeded, failed };

struct Dependency {
  Condition condition = Condition::ended;
  GroupId on = GroupId::none;
  Duration delay{};
};

// How one job hangs on others, and others on it.
struct Ties {
  GroupId self = GroupId::none;
  GroupId array = GroupId::none;
  std::vector<Dependency> dependencies;
  bool any_suffices = false;
};

struct Group {
  std::uint32_t members = 0;
  // The jobs that belong to it or depend on it. A run forgets the group when the last of them has left.
  std::uint32_t mentions = 0;
  // How many members may be eligible or running at once; 0 for all.
  std::uint32_t at_once = 0;
};

// Entry 0 of each list is the empty one.
struct Links {
  std::vector<Ties> ties{1};
  std::vector<Group> groups{1};
};

enum class Ending : std::uint8_t {
  succeeds,
  fails,
  times_out,  // it needed at least its work, and was ended at its limit
  requeues,
};

// What one attempt of a job will do. It belongs to the engine; no scheduler sees it.
struct Outcome {
  Duration work = century;  // run time at full speed
  Instant withdrawn_at = never;
  Duration pause_after{};  // until a job that requeues is eligible again
  Ending ending = Ending::succeeds;
};

class OutcomeSource {
 public:
  virtual ~OutcomeSource() = default;
  // `requeues` counts the attempts that ended with Ending::requeues.
  [[nodiscard]] virtual Outcome outcome(JobId job, std::uint32_t requeues) const = 0;
};

// What a run is fed. It is immutable, and must outlive the run and its copies.
struct Workload {
  std::span<const Submission> arrivals;  // in order of time
  const Links* links = nullptr;
  const OutcomeSource* outcomes = nullptr;
};

}  // namespace schedcast
