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
  struct Ending {
    Instant at;
    Slot job;
  };

  explicit Outlook(const BoundSite& site);

  // The state must stay where it is until the next call.
  void look_at(const State& state) { state_ = &state; }
  void job_started(Slot slot, Instant planned_end);
  void job_ended(Slot slot);
  void nodes_changed() { ++version_; }
  [[nodiscard]] bool nothing_runs() const { return running_ == 0; }

  // In order of planned end.
  [[nodiscard]] std::span<const Ending> endings();
  [[nodiscard]] bool overlaps(Slot job, const NodeSet& nodes) const;

  // Adds what the step gives on those nodes. Steps after 0 need `endings` to have been called since the last change.
  void add_gain(const Demand& demand, std::size_t step, const NodeSet& among, Room& room);
  // What each of those nodes can take at that step.
  void list_offers(const Demand& demand, std::size_t step, const NodeSet& among, std::vector<Row>& rows);

 private:
  // Some nodes of one block: of one word of a NodeSet, and alike in all that the selector sees.
  struct Part {
    std::uint32_t block;
    std::uint32_t word;
    NodeSet::Word nodes;
  };
  struct Footprint {
    std::vector<Part> all;
    // Nodes on which the job holds every CPU become idle together. The others are followed one by one.
    std::vector<Part> whole;
    std::vector<std::uint32_t> partial_shares;
  };
  // From its step on, each of the nodes makes this offer.
  struct Gain {
    Part part;
    int units;
    int cpus;
    int more_units;
  };
  struct Forecast {
    std::uint64_t serial = 0;  // of the view that it belongs to
    Resources free;
    int units = 0;
  };
  struct View {
    std::uint32_t need_id = 0;
    std::uint64_t version = 0;
    std::uint64_t serial = 0;
    std::vector<Gain> gains;
    std::vector<std::uint32_t> step_ends;  // in `gains`, after a leading 0
    std::vector<Forecast> forecasts;       // by node, after the last step
  };

  [[nodiscard]] Part part_of(NodeId node) const;
  static void add_to(std::vector<Part>& parts, Part part);
  void refresh_idle(const Job& job);

  [[nodiscard]] const View& view_of(const Demand& demand, std::size_t step);
  void restart(View& view, const Demand& demand);
  void add_step(View& view, const Need& need);
  void note_idle(View& view, const Need& need, Part part) const;
  static void note(View& view, Part part, const Offer& offer, int units_before);

  const BoundSite* site_;
  const State* state_ = nullptr;
  std::vector<Part> blocks_;
  std::vector<std::uint32_t> block_of_node_;
  NodeSet idle_;

  std::uint64_t version_ = 1;
  std::size_t running_ = 0;
  PlannedEnds ends_;
  std::vector<Ending> endings_;
  std::uint64_t endings_version_ = 0;
  std::vector<Footprint> footprints_;  // by slot
  // Needs share these by their id, so that memory does not grow with the variety of requests.
  std::array<View, 61> views_;

  NodeSet unlisted_;
  NodeSet row_starts_;
  std::vector<Row> row_at_;  // by node
};

}  // namespace schedcast::slurm
