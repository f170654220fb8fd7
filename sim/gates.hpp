#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "sim/reason.hpp"
#include "sim/workload.hpp"

namespace schedcast {

// Holds jobs back for their dependencies and their array's throttle. It keeps only groups that live or later jobs
// mention.
class Gates {
 public:
  using Waiter = std::pair<JobId, Slot>;

  // When the job's dependencies are met: `never` while that is open. The job is woken when it may have changed.
  [[nodiscard]] Instant dependencies_met_at(const Ties& ties, const Links& links, Waiter waiter);
  // Takes a place in the job's array, or queues for one and is woken when it has it.
  [[nodiscard]] bool take_place(const Ties& ties, const Links& links, Waiter waiter);
  // For a job that is running already.
  void force_place(const Ties& ties, const Links& links, Waiter waiter);
  // What holds the job back, if a gate does.
  [[nodiscard]] const Reason* why_closed(const Ties& ties, const Links& links, Waiter waiter, Instant now) const;

  // Call once for each job: `started` if it ever does, then `left`.
  void started(const Ties& ties, const Links& links, Instant now);
  void left(const Ties& ties, const Links& links, Waiter waiter, bool had_started, bool succeeded, Instant now);

  // Jobs to look at again. Some may have left since.
  [[nodiscard]] std::vector<Waiter>& woken() { return woken_; }

 private:
  struct Progress {
    std::uint32_t started = 0;
    std::uint32_t ended = 0;
    std::uint32_t failed = 0;
    std::uint32_t mentions_gone = 0;
    Instant last_start;
    Instant last_end;
    std::set<Waiter> dependents;
    std::set<Waiter> placed;
    std::set<Waiter> throttled;
  };
  struct Verdict {
    Instant met_at = never;
    bool hopeless = false;
  };

  [[nodiscard]] Verdict judge(const Dependency& dependency, const Links& links) const;
  [[nodiscard]] Verdict judge(const Ties& ties, const Links& links) const;
  void wake_dependents(Progress& group);
  void forget(GroupId group, const Links& links);

  std::map<GroupId, Progress> groups_;
  std::vector<Waiter> woken_;
};

}  // namespace schedcast
