#pragma once

#include <vector>

#include "models/slurm/outlook.hpp"
#include "models/slurm/queue.hpp"

namespace schedcast::slurm {

// What the main scheduler and backfill both work on.
class Controller {
 public:
  explicit Controller(const BoundSite& bound)
      : site(&bound), priorities(bound), queue(bound), outlook(bound), chosen_(bound.nodes.size()) {}

  // Takes in an instant's events. The state and the control are used until the next call.
  void begin_instant(const Batch& batch, const State& state, Control& control);

  [[nodiscard]] const State& state() const { return *state_; }
  // Counts the starts, ends, arrivals and node changes so far.
  [[nodiscard]] std::uint64_t changes() const { return changes_; }

  // Necessary for a start now, and cheap.
  [[nodiscard]] bool might_start(const Demand& demand, const NodeSet& among);
  // Whether any waiting job might start if it had its pick of nodes.
  [[nodiscard]] bool any_might_start();
  // Runs the selector on what is free at a step of the outlook; `chosen` then gives its nodes.
  [[nodiscard]] bool select(const Demand& demand, std::size_t step, const NodeSet& among);
  [[nodiscard]] const NodeSet& chosen() const { return chosen_; }
  // On the nodes last selected at step 0.
  void start(const Queue::Entry& entry);

  const BoundSite* site;
  Priorities priorities;
  Queue queue;
  Outlook outlook;

 private:
  void adopt(Slot slot);
  void track(Slot slot, const Demand* demand);

  const State* state_ = nullptr;
  Control* control_ = nullptr;
  std::uint64_t changes_ = 0;
  // False only while that is sure: starts cannot make it true, and a newcomer is checked by itself.
  bool any_might_start_ = false;
  std::uint64_t checked_at_ = 0;
  NodeChooser chooser_;
  NodeSet chosen_;
  std::vector<Row> offers_;
  std::vector<Share> shares_;
};

// What a pass that started nothing depended on. While all of it holds, another would start nothing either.
struct Memory {
  std::uint64_t changes = ~std::uint64_t{0};
  Instant expires;
  Instant tick;
  Queue::Trail trail;

  void begin(Controller& controller);
  void expire_by(Instant at) { expires = std::min(expires, at); }
  [[nodiscard]] bool holds(Controller& controller);
};

}  // namespace schedcast::slurm
