#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "models/textbook/demand.hpp"
#include "sim/scheduler.hpp"

namespace schedcast::textbook {

inline constexpr Reason no_room{"resources", "waits for resources to come free"};
inline constexpr Reason behind_others{"priority", "waits behind earlier jobs"};
inline constexpr Reason nodes_down{"nodes_down", "needs nodes that are out of service"};

// A textbook policy's settings, and every request's demand on its cluster. Runs share it.
class Rules {
 public:
  Rules(const Cluster& cluster, const Requests& requests, bool requeue, bool shortcuts);
  Rules(const Rules&) = delete;
  Rules& operator=(const Rules&) = delete;

  [[nodiscard]] const Demand& demand(RequestId request) const { return demands_[index(request)]; }
  // Whether the shape fits on these nodes when they are empty.
  [[nodiscard]] bool could_ever_fit(const Shape& shape, const NodeSet& among) const;

  const bool requeue;
  const bool shortcuts;

 private:
  [[nodiscard]] Shape bind(const Request& request, const Requests& requests);
  [[nodiscard]] const Reason* why_never(const Shape& shape) const;

  bool is_pool_;
  std::vector<Resources> capacity_;
  NodeFilter filter_;
  std::deque<Shape> shapes_;
  std::vector<Demand> demands_;
};

// What the three textbook schedulers have in common.
class TextbookScheduler : public Scheduler {
 public:
  explicit TextbookScheduler(std::shared_ptr<const Rules> rules) : rules_(std::move(rules)) {}

  [[nodiscard]] Admission admit(RequestId request) const final {
    const Demand& demand = rules_->demand(request);
    return {demand.shape->refusal, demand.limit};
  }
  [[nodiscard]] const Reason& why_waiting(Slot job, const State& state) const final;
  [[nodiscard]] std::optional<Duration> pause_after_node_failure(RequestId /*request*/) const final {
    return rules_->requeue ? std::optional(0ms) : std::nullopt;
  }

 protected:
  [[nodiscard]] const Rules& rules() const { return *rules_; }

 private:
  std::shared_ptr<const Rules> rules_;
};

}  // namespace schedcast::textbook
