// First come, first served, with or without EASY backfilling.
#include <optional>

#include "models/common/planned_ends.hpp"
#include "models/textbook/schedulers.hpp"
#include "models/textbook/waiting_lines.hpp"

namespace schedcast::textbook {
namespace {

class Easy final : public TextbookScheduler {
 public:
  Easy(std::shared_ptr<const Rules> shared, bool backfills)
      : TextbookScheduler(std::move(shared)), backfills_(backfills), queue_(rules().shortcuts) {}

  [[nodiscard]] std::unique_ptr<Scheduler> clone() const override { return std::make_unique<Easy>(*this); }

  Instant react(const Batch& batch, const State& state, Control& control) override {
    for (const Slot job : batch.adopted) ends_.add(job, state[job].deadline);
    for (const Slot job : batch.stopped) ends_.remove(job);
    // While nothing has left, the head keeps its reservation, and only newcomers can start.
    const bool only_arrivals = batch.stopped.empty() && batch.withdrawn.empty() && !batch.nodes_changed;
    if (!only_arrivals) shadow_.reset();
    if (batch.nodes_changed) all_up_ = state.machine.up().count() == std::ssize(state.machine.free());
    const std::uint64_t newcomers = queue_.next_rank();

    for (const Slot job : batch.eligible) {
      const Demand& demand = rules().demand(state[job].request);
      const bool skips_queue = rules().shortcuts && queue_.empty() && batch.withdrawn.empty();
      if (skips_queue && fits_now(*demand.shape, state.machine)) {
        start(job, demand.limit, state, control);
      } else {
        queue_.push(job, demand);
      }
    }
    for (const Slot job : batch.withdrawn) queue_.erase(job);

    const auto head = start_heads(state, control);
    if (backfills_ && head != queue_.end()) {
      const bool skips_old = rules().shortcuts && only_arrivals && head->rank < newcomers;
      backfill(*head->shape, skips_old ? queue_.from(newcomers) : head + 1, state, control);
    }
    return never;
  }

 private:
  bool fits_now(const Shape& shape, const Machine& machine) {
    const auto free_on = [&](NodeId node) -> const Resources& { return machine.free(node); };
    return shape.total.cpus <= machine.free_cpus() && place(shape, machine.open(), free_on, shares_);
  }

  void start(Slot job, Duration limit, const State& state, Control& control) {
    control.start(job, shares_, state.now + limit);
    ends_.add(job, state.now + limit);
  }

  // Returns the first line that has to wait. Those that need nodes which are down do not hold up the others.
  WaitingLines::Position start_heads(const State& state, Control& control) {
    auto line = queue_.begin();
    while (line != queue_.end()) {
      if (fits_now(*line->shape, state.machine)) {
        start(line->first, line->limit, state, control);
        line = queue_.pop(line);
      } else if (all_up_ || rules().could_ever_fit(*line->shape, state.machine.up())) {
        break;
      } else {
        ++line;
      }
    }
    return line;
  }

  void backfill(const Shape& head, WaitingLines::Position line, const State& state, Control& control) {
    const Machine& machine = state.machine;
    const auto free_and_spare = [&](NodeId node) { return machine.free(node) & spare_[index(node)]; };
    while (machine.free_cpus() > 0) {
      const MilliCpus free_cpus = machine.free_cpus();
      const Duration gap = shadow_ ? *shadow_ - state.now : century;
      line = std::find_if(line, queue_.end(), [&](const WaitingLines::Line& candidate) {
        return candidate.cpus <= free_cpus && (candidate.limit <= gap || candidate.cpus <= spare_cpus_);
      });
      if (line == queue_.end()) return;
      bool starts = fits_now(*line->shape, machine);
      if (starts && !shadow_) reserve(head, state);
      if (starts && state.now + line->limit > *shadow_) {
        starts = place(*line->shape, rules().shortcuts ? spare_nodes_ : machine.open(), free_and_spare, shares_);
        if (starts) take_from_spare(shares_);
      }
      if (starts) start(line->first, line->limit, state, control);
      line = starts ? queue_.pop(line) : line + 1;
    }
  }

  // Finds when the head fits if running jobs last to their limits, and what is spare then.
  void reserve(const Shape& head, const State& state) {
    const Machine& machine = state.machine;
    spare_.assign(machine.free().begin(), machine.free().end());
    spare_cpus_ = machine.free_cpus();
    spare_nodes_ = machine.open();
    const auto room_on = [&](NodeId node) {
      return head.nodes->has(node) && machine.up().has(node) ? head.room(node, spare_[index(node)]) : 0;
    };
    std::int64_t room = 0;
    machine.open().for_each([&](NodeId node) { room += room_on(node); });
    ends_.until([&](const PlannedEnds::Entry& end) {
      if (room >= head.parts && end.at > *shadow_) return true;
      shadow_ = end.at;
      for (const Share& share : state[end.job].shares) {
        room -= room_on(share.node);
        spare_[index(share.node)] += share.amount;
        spare_cpus_ += share.amount.cpus;
        room += room_on(share.node);
      }
      return false;
    });
    set_aside(head, machine);
  }

  // Takes the head's parts out of the spare. It uses first what is busy now, which leaves the most for backfilling.
  void set_aside(const Shape& head, const Machine& machine) {
    const auto room_in_busy = [&](NodeId node) -> std::int64_t {
      const Resources& spare = spare_[index(node)];
      return spare.cpus - machine.free(node).cpus < head.part.cpus ? 0 : head.room(node, spare - machine.free(node));
    };
    std::int64_t in_busy = 0;
    head.nodes->any_shared_with(machine.up(),
                                [&](NodeId node) { return (in_busy += room_in_busy(node)) >= head.parts; });
    std::int64_t in_free = std::max<std::int64_t>(head.parts - in_busy, 0);
    std::int64_t placed = 0;
    head.nodes->any_shared_with(machine.up(), [&](NodeId node) {
      const std::int64_t busy = room_in_busy(node);
      const std::int64_t free = in_free == 0 ? 0 : std::min(in_free, head.room(node, spare_[index(node)]) - busy);
      const std::int64_t count = std::min(busy + free, head.parts - placed);
      if (count == 0) return false;
      in_free -= free;
      const Share share = head.claim(node, spare_[index(node)], count);
      take_from_spare({&share, 1});
      return (placed += count) == head.parts;
    });
  }

  void take_from_spare(std::span<const Share> shares) {
    for (const Share& share : shares) {
      spare_[index(share.node)] -= share.amount;
      spare_cpus_ -= share.amount.cpus;
      if (spare_[index(share.node)].cpus == 0) spare_nodes_.set(share.node, false);
    }
  }

  bool backfills_;
  WaitingLines queue_;
  PlannedEnds ends_;
  bool all_up_ = true;
  // The head's reservation, worked out when a job first needs it.
  std::optional<Instant> shadow_;
  std::vector<Resources> spare_;
  MilliCpus spare_cpus_ = 0;
  NodeSet spare_nodes_;  // no others have a CPU that is both free and spare
  std::vector<Share> shares_;
};

}  // namespace

std::unique_ptr<Scheduler> make_fcfs(std::shared_ptr<const Rules> rules, const Cluster& /*cluster*/) {
  return std::make_unique<Easy>(std::move(rules), false);
}

std::unique_ptr<Scheduler> make_easy(std::shared_ptr<const Rules> rules, const Cluster& /*cluster*/) {
  return std::make_unique<Easy>(std::move(rules), true);
}

}  // namespace schedcast::textbook
