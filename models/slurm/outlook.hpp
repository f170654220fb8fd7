#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "models/common/planned_ends.hpp"
#include "models/slurm/bound_site.hpp"
#include "models/slurm/node_choice.hpp"
#include "sim/scheduler.hpp"

namespace schedcast::slurm {

// What the nodes can take, now and as running jobs reach their limits. Step 0 is now, and step k comes after the k-th
// job has ended. For each need, the gains of each step are kept as bit masks, so that the room on any set of nodes is
// a few population counts. They are worked out as far as someone looks, and again after each start or end.
class Outlook {
 public:
  struct Room {
    std::int64_t units = 0;
    std::int64_t nodes = 0;

    // Necessary, but the selector has the last word.
    [[nodiscard]] bool might_hold(const Shape& shape) const { return units >= shape.units && nodes >= shape.min_nodes; }
  };
  // Some of the nodes of one word of a NodeSet.
  struct Mask {
    std::uint32_t word;
    NodeSet::Word nodes;
  };
  struct Ending {
    Instant at;
    Slot job;
  };

  explicit Outlook(const BoundSite& site) : site_(&site) {}

  // The state must stay where it is until the next call.
  void look_at(const State& state) { state_ = &state; }
  void job_started(Slot slot, const Job& job, Instant planned_end);
  void job_ended(Slot slot);
  void nodes_changed() { ++version_; }
  [[nodiscard]] bool nothing_runs() const { return running_ == 0; }

  // In order of planned end.
  [[nodiscard]] std::span<const Ending> endings();
  [[nodiscard]] bool overlaps(Slot job, const NodeSet& nodes) const;

  // Adds what the step gives on those nodes. Steps after 0 need `endings` to have been called since the last change.
  void add_gain(const Demand& demand, std::size_t step, const NodeSet& among, Room& room);
  // What each of those nodes can take at that step.
  void list_offers(const Demand& demand, std::size_t step, const NodeSet& among, std::vector<Offer>& offers);

 private:
  struct Gain {
    std::uint32_t word;
    std::int32_t units;  // on each of the nodes
    NodeSet::Word nodes;
    NodeSet::Word newly_usable;
  };
  struct Change {
    std::uint32_t step;
    std::int32_t previous;  // the node's change before it, or -1
    Offer offer;
  };
  struct View {
    std::uint32_t need_id = 0;
    std::uint64_t version = 0;
    std::vector<Gain> gains;
    std::vector<std::uint32_t> step_ends;  // in `gains`, after a leading 0
    std::vector<Change> changes;
    std::vector<std::int32_t> latest_change;  // by node
    std::vector<Resources> free;              // after the last step
  };

  [[nodiscard]] const View& view_of(const Demand& demand, std::size_t step);
  void restart(View& view, const Demand& demand);
  void add_step(View& view, const Need& need);
  static void note(View& view, const Offer& offer);

  const BoundSite* site_;
  const State* state_ = nullptr;
  std::uint64_t version_ = 1;
  std::size_t running_ = 0;
  PlannedEnds ends_;
  std::vector<Ending> endings_;
  std::uint64_t endings_version_ = 0;
  std::vector<std::vector<Mask>> masks_;  // by slot
  // Needs share these by their id, so that memory does not grow with the variety of requests.
  std::array<View, 61> views_;
  NodeSet usable_;
};

}  // namespace schedcast::slurm
