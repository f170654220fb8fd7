#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "models/slurm/priorities.hpp"

namespace schedcast::slurm {

// The waiting jobs in Slurm's order, with an entry for each job and partition. Entries of one demand and array stand
// in one line, oldest first, which is also their order of priority; so sorting costs lines and not jobs.
class Queue {
 public:
  struct Entry {
    Slot job;
    const Demand* demand;
    GroupId array;
    std::uint32_t priority;
    Instant eligible;
  };
  // The entries that a walk came by.
  struct Step {
    std::uint64_t ticket;
    std::uint32_t line;
    bool left_line;
  };
  using Trail = std::vector<Step>;

  explicit Queue(const BoundSite& site) : site_(&site) {}

  void add(Slot slot, const Job& job);
  // Takes all the job's entries out. This is safe during a walk.
  void remove(Slot slot);
  [[nodiscard]] bool empty() const { return jobs_ == 0; }

  // Calls `visit(demand, line)` for each line that has a job, until it returns true. Returns whether it did.
  template <class Visit>
  bool any_line(Visit visit) {
    for (const Head& head : heads_) {
      if (has_job(head.line) && visit(*lines_[head.line].demand, head.line)) return true;
    }
    return false;
  }
  [[nodiscard]] bool has_job(std::uint32_t line);

  // Brings the order up to date. Under INCR_ONLY this must be done after every tick.
  void sort(Priorities& priorities);
  // A walk gives the entries in order, and notes them in the trail.
  void begin_walk(Priorities& priorities, Trail& trail);
  [[nodiscard]] std::optional<Entry> next();
  // Passes over the rest of the last entry's line.
  void leave_line() { trail_->back().left_line = true; }
  // Whether a walk would now come by the same entries.
  [[nodiscard]] bool retraces(Priorities& priorities, const Trail& trail);

 private:
  struct Member {
    std::uint64_t ticket;  // stands for the job while it waits
    Instant submit;
    Instant eligible;
    JobId id;
    Slot slot;
  };
  struct Line {
    const Demand* demand = nullptr;
    GroupId array = GroupId::none;
    std::vector<Member> members;
    std::uint32_t first = 0;
    std::uint32_t least_priority = 0;  // under INCR_ONLY
  };
  // One entry's place in the order.
  struct Head {
    std::uint64_t rank;  // tier, then priority
    Instant submit;
    JobId id;
    std::uint32_t partition;
    std::uint32_t line;
    std::uint32_t member;

    bool operator<(const Head& other) const {
      if (rank != other.rank) return rank > other.rank;
      if (submit != other.submit) return submit < other.submit;
      return id != other.id ? id < other.id : partition < other.partition;
    }
  };
  static constexpr std::uint32_t unplaced = ~0U;

  [[nodiscard]] bool is_waiting(const Member& member) const { return tickets_[index(member.slot)] == member.ticket; }
  [[nodiscard]] Head head_of(std::uint32_t line, std::uint32_t member, Priorities& priorities);
  [[nodiscard]] std::uint32_t line_for(const Demand& demand, GroupId array, const Member& member);
  void close(std::uint32_t line);

  const BoundSite* site_;
  std::size_t jobs_ = 0;
  std::vector<std::uint64_t> tickets_;  // by slot; 0 for a job that is not waiting
  std::uint64_t last_ticket_ = 0;
  std::vector<Line> lines_;
  std::vector<std::uint32_t> unused_lines_;
  absl::flat_hash_map<std::pair<const Demand*, GroupId>, std::uint32_t> newest_line_;
  std::vector<Head> heads_;
  std::vector<Head> moved_;
  Instant sorted_at_tick_;
  bool has_changed_ = false;

  // Valid during a walk.
  Priorities* priorities_ = nullptr;
  Trail* trail_ = nullptr;
  std::size_t next_head_ = 0;
  std::vector<Head> followers_;  // a heap
  Head last_{};
  Trail second_trail_;
};

}  // namespace schedcast::slurm
