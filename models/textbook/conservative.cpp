// Conservative backfilling: every waiting job has a planned start on named nodes, and no other job may delay it.
#include <algorithm>
#include <utility>

#include "models/textbook/freed_nodes.hpp"
#include "models/textbook/profile.hpp"
#include "models/textbook/schedulers.hpp"

namespace schedcast::textbook {
namespace {

class Conservative final : public TextbookScheduler {
 public:
  Conservative(std::shared_ptr<const Rules> shared, const Cluster& cluster)
      : TextbookScheduler(std::move(shared)), freed_(cluster.nodes.size()), window_(cluster.nodes.size()) {
    for (const Node& node : cluster.nodes) profiles_.emplace_back(node.schedulable());
  }

  [[nodiscard]] std::unique_ptr<Scheduler> clone() const override { return std::make_unique<Conservative>(*this); }

  Instant react(const Batch& batch, const State& state, Control& control) override {
    now_ = state.now;
    up_ = &state.machine.up();
    shares_.resize(state.jobs.size());
    for (const Slot job : batch.adopted) take(state[job].shares, now_, state[job].deadline);
    if (batch.nodes_changed) follow_nodes();
    for (const Slot job : batch.eligible) {
      const Demand& demand = rules().demand(state[job].request);
      plan(queue_.emplace_back(Waiting{.limit = demand.limit, .shape = demand.shape, .job = job}), now_);
    }
    for (const Slot job : batch.stopped) {
      give_back(state[job].shares, now_, state[job].deadline);
      compress();
    }
    for (const Slot job : batch.withdrawn) {
      const auto waiting = std::ranges::find(queue_, job, &Waiting::job);
      lift(*waiting);
      queue_.erase(waiting);
    }
    if (batch.nodes_changed || !batch.withdrawn.empty()) compress();
    return start_due(control);
  }

  [[nodiscard]] Instant planned_start(Slot job) const override {
    return std::ranges::find(queue_, job, &Waiting::job)->start;
  }

 private:
  struct Waiting {
    Instant start = never;  // `never` while it needs nodes that are down
    Duration limit;
    const Shape* shape;
    std::uint64_t checked_at = 0;  // `clock_` when it last had the earliest slot
    std::uint64_t planned_at = 0;
    Slot job;
  };

  void take(std::span<const Share> shares, Instant from, Instant to) {
    for (const Share& share : shares) {
      profiles_[index(share.node)].forget_before(now_);
      profiles_[index(share.node)].take(from, to, share.amount);
    }
  }

  void give_back(std::span<const Share> shares, Instant from, Instant to) {
    if (from >= to) return;
    for (const Share& share : shares) {
      profiles_[index(share.node)].forget_before(now_);
      profiles_[index(share.node)].add(from, to, share.amount);
      freed_.touch(share.node, ++clock_, {from, to});
    }
  }

  void lift(Waiting& waiting) {
    if (waiting.start != never) give_back(shares_[index(waiting.job)], waiting.start, waiting.start + waiting.limit);
    waiting.start = never;
  }

  void follow_nodes() {
    up_->for_each([&](NodeId node) { freed_.touch(node, ++clock_, {now_, never}); });
    for (Waiting& waiting : queue_) {
      const auto is_up = [&](const Share& share) { return up_->has(share.node); };
      if (!std::ranges::all_of(shares_[index(waiting.job)], is_up)) lift(waiting);
    }
  }

  // Gives a job that has no plan its earliest slot, which is known not to be before `from`.
  void plan(Waiting& waiting, Instant from) {
    std::vector<Share>& shares = shares_[index(waiting.job)];
    waiting.start = find_slot(waiting, from, never, shares);
    waiting.planned_at = waiting.checked_at = ++clock_;
    if (waiting.start != never) take(shares, waiting.start, waiting.start + waiting.limit);
  }

  // Moves each job, in order, to an earlier slot if there is one.
  void compress() {
    freed_.next_round();
    for (Waiting& waiting : queue_) {
      if (waiting.start <= now_) continue;
      const Instant from = rules().shortcuts ? earliest_conceivable(waiting) : now_;
      if (from < waiting.start) move_up(waiting, from);
      waiting.checked_at = clock_;
    }
  }

  void move_up(Waiting& waiting, Instant from) {
    std::vector<Share>& shares = shares_[index(waiting.job)];
    const Instant before = waiting.start;
    if (before == never) {
      plan(waiting, from);
      return;
    }
    const auto shift = [&](const Share& share, const Resources& amount) {
      profiles_[index(share.node)].add(before, before + waiting.limit, amount);
    };
    for (const Share& share : shares) shift(share, share.amount);
    const Instant start = find_slot(waiting, from, before, trial_);
    if (start == never) {
      for (const Share& share : shares) shift(share, Resources{} - share.amount);
      return;
    }
    for (const Share& share : shares) freed_.touch(share.node, ++clock_, {before, before + waiting.limit});
    shares.swap(trial_);
    waiting.start = start;
    waiting.planned_at = ++clock_;
    take(shares, start, start + waiting.limit);
  }

  // A bound on where a planned job could move, found without lifting it: a new slot must use something that
  // came free since the job was last checked, and on its own nodes the job makes room for itself from its start on.
  [[nodiscard]] Instant earliest_conceivable(const Waiting& waiting) const {
    const Shape& shape = *waiting.shape;
    const std::vector<Share>& shares = shares_[index(waiting.job)];
    Instant earliest = never;
    freed_.since(waiting.checked_at, [&](NodeId node, FreedNodes::Stretch freed) {
      if (!shape.nodes->has(node) || !up_->has(node)) return false;
      const Instant enough_at = std::ranges::binary_search(shares, node, {}, &Share::node) ? waiting.start : never;
      const auto fits = [&](const Resources& free) { return shape.part_fits(node, free); };
      const Instant before = std::min({earliest, waiting.start, freed.to});
      const Instant from = std::max(now_, freed.from - waiting.limit);
      earliest = std::min(earliest, profiles_[index(node)].earliest(fits, from, before, waiting.limit, enough_at));
      return earliest == now_;
    });
    return earliest;
  }

  // The earliest slot in [from, before) and its nodes, or `never`.
  Instant find_slot(const Waiting& waiting, Instant from, Instant before, std::vector<Share>& shares) {
    const Shape& shape = *waiting.shape;
    const Duration length = waiting.limit;
    for (Instant at = from; at < before; at = next_chance(shape, at, before, length)) {
      const auto free_on = [&](NodeId node) -> const Resources& {
        const auto fits = [&](const Resources& free) { return shape.part_fits(node, free); };
        return window_[index(node)] = profiles_[index(node)].free_throughout(at, at + length, fits);
      };
      if (place(shape, *up_, free_on, shares)) return at;
    }
    shares.clear();
    return never;
  }

  // The first time after `at` when enough nodes might have room, if each gave its all from when it first has more.
  Instant next_chance(const Shape& shape, Instant at, Instant before, Duration length) {
    chances_.clear();
    std::int64_t missing = shape.parts;
    shape.nodes->any_shared_with(*up_, [&](NodeId node) {
      const Profile& profile = profiles_[index(node)];
      const std::int64_t room = shape.room(node, window_[index(node)]);
      missing -= room;
      if (room == shape.parts_per_node) return false;
      const auto has_more = [&](const Resources& free) { return shape.room(node, free) > room; };
      const Instant more_at = profile.earliest(has_more, profile.next_change(at), before, length);
      if (more_at != never) chances_.emplace_back(more_at, shape.parts_per_node - room);
      if (shape.parts == 1) before = std::min(before, more_at);
      return false;
    });
    std::ranges::sort(chances_);
    for (const auto& [time, gain] : chances_) {
      missing -= gain;
      if (missing <= 0) return time;
    }
    return never;
  }

  // Starts the jobs whose time has come, in the order in which their plans last changed. Returns when the next is due.
  Instant start_due(Control& control) {
    Instant next = never;
    due_.clear();
    std::erase_if(queue_, [&](const Waiting& waiting) {
      if (waiting.start > now_) next = std::min(next, waiting.start);
      if (waiting.start == now_) due_.push_back(waiting);
      return waiting.start == now_;
    });
    std::ranges::sort(due_, {}, &Waiting::planned_at);
    for (const Waiting& waiting : due_) control.start(waiting.job, shares_[index(waiting.job)], now_ + waiting.limit);
    return next;
  }

  std::vector<Profile> profiles_;
  std::vector<Waiting> queue_;
  std::vector<std::vector<Share>> shares_;  // as planned, by slot
  std::uint64_t clock_ = 0;                 // orders changes to the plan
  FreedNodes freed_;

  // Valid within a call.
  Instant now_;
  const NodeSet* up_ = nullptr;
  std::vector<Resources> window_;  // by node: what was free in the last slot that was tried
  std::vector<Share> trial_;
  std::vector<Waiting> due_;
  std::vector<std::pair<Instant, std::int64_t>> chances_;
};

}  // namespace

std::unique_ptr<Scheduler> make_conservative(std::shared_ptr<const Rules> rules, const Cluster& cluster) {
  return std::make_unique<Conservative>(std::move(rules), cluster);
}

}  // namespace schedcast::textbook
