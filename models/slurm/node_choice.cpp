#include "models/slurm/node_choice.hpp"

#include <algorithm>
#include <tuple>

namespace schedcast::slurm {
namespace {

bool is_required(const Shape& shape, const Offer& offer) {
  return shape.required != nullptr && shape.required->has(offer.node);
}

}  // namespace

bool NodeChooser::choose(const Shape& shape, std::span<const NodeFacts> nodes, std::vector<Offer>& offers) {
  while (!attempt(shape, nodes, offers)) {
    // Only the cap on nodes can be got round, by doing without the smallest ones.
    if (nodes_taken() < shape.max_nodes) return false;
    int smallest = unbounded;
    for (const Offer& offer : offers) smallest = is_required(shape, offer) ? smallest : std::min(smallest, offer.units);
    const auto dropped = [&](const Offer& offer) { return offer.units == smallest && !is_required(shape, offer); };
    if (std::erase_if(offers, dropped) == 0) return false;
  }
  return true;
}

bool NodeChooser::attempt(const Shape& shape, std::span<const NodeFacts> nodes, std::span<const Offer> offers) {
  chosen_.clear();
  units_taken_ = 0;
  if (shape.required != nullptr) {
    for (const Offer& offer : offers) {
      if (is_required(shape, offer)) take(offer);
    }
    if (nodes_taken() < shape.required->count()) return false;
  }
  shape.strategy == Strategy::best_fit ? take_best_stretches(shape, nodes, offers)
                                       : take_in_order(shape, nodes, offers);
  return units_taken_ >= shape.units && nodes_taken() >= shape.min_nodes;
}

void NodeChooser::take(const Offer& offer) {
  chosen_.push_back(offer);
  units_taken_ += offer.units;
}

void NodeChooser::take_best_stretches(const Shape& shape, std::span<const NodeFacts> nodes,
                                      std::span<const Offer> offers) {
  stretches_.clear();
  for (std::uint32_t i = 0; i < offers.size(); ++i) {
    if (is_required(shape, offers[i])) continue;
    const std::int64_t weight = nodes[index(offers[i].node)].weight;
    if (!stretches_.empty()) {
      Stretch& last = stretches_.back();
      if (last.first + last.count == i && index(offers[i - 1].node) + 1 == index(offers[i].node) &&
          last.weight == weight) {
        ++last.count;
        last.units += offers[i].units;
        last.cpus += offers[i].cpus;
        continue;
      }
    }
    stretches_.push_back({i, 1, offers[i].units, offers[i].cpus, weight});
  }

  while (wants_more(shape) && !stretches_.empty()) {
    const std::int64_t units = shape.units - units_taken_;
    const std::int64_t count = shape.min_nodes - nodes_taken();
    // The lightest; then the smallest that suffices alone; failing that, the largest.
    const auto best = std::ranges::min_element(stretches_, {}, [&](const Stretch& stretch) {
      const bool suffices = stretch.units >= units && stretch.count >= count;
      return std::tuple{stretch.weight, !suffices, suffices ? stretch.cpus : -stretch.cpus};
    });
    take_from(shape, offers.subspan(best->first, best->count));
    stretches_.erase(best);
  }
}

void NodeChooser::take_from(const Shape& shape, std::span<const Offer> stretch) {
  if (shape.wanted_nodes - nodes_taken() <= 1) {
    const Offer* best = nullptr;
    for (const Offer& offer : stretch) {
      if (offer.units >= shape.units - units_taken_ && (best == nullptr || offer.cpus < best->cpus)) best = &offer;
    }
    if (best != nullptr) stretch = {best, 1};
  }
  for (const Offer& offer : stretch) {
    if (!wants_more(shape)) return;
    take(offer);
  }
}

void NodeChooser::take_in_order(const Shape& shape, std::span<const NodeFacts> nodes, std::span<const Offer> offers) {
  ranked_.assign(offers.begin(), offers.end());
  const auto rank = [&](const Offer& offer) {
    const NodeFacts& node = nodes[index(offer.node)];
    const auto usable = static_cast<double>(offer.cpus);
    const auto position = static_cast<std::int64_t>(offer.node);
    return std::tuple{node.weight, shape.strategy == Strategy::least_loaded ? -usable / node.cpus : 0,
                      shape.strategy == Strategy::from_the_end ? -position : position};
  };
  std::ranges::sort(ranked_, {}, rank);
  for (const Offer& offer : ranked_) {
    if (shape.strategy == Strategy::spread ? nodes_taken() == shape.max_nodes : !wants_more(shape)) return;
    if (!is_required(shape, offer)) take(offer);
  }
}

// Each node gets its least, then what fills the cores that this opens; the rest goes to the nodes in the order in which
// they were taken.
const std::vector<Offer>& NodeChooser::deal(const Shape& shape, std::span<const NodeFacts> nodes) {
  const Need& need = shape.need;
  const bool spreads = shape.strategy == Strategy::spread;
  if (spreads) std::ranges::stable_sort(chosen_, {}, &Offer::units);
  const bool shares_cores = need.cpus_per_unit == 1 && !need.one_thread_per_core && !need.one_task_per_core;
  std::int64_t spare = shape.units - std::int64_t{need.min_units} * nodes_taken();
  ranked_ = chosen_;
  const auto top_up = [&](std::size_t i, std::int64_t wanted) {
    const std::int64_t extra =
        std::max<std::int64_t>(0, std::min<std::int64_t>({wanted, spare, ranked_[i].units - chosen_[i].units}));
    chosen_[i].units += static_cast<int>(extra);
    spare -= extra;
  };
  for (std::size_t i = 0; i < chosen_.size(); ++i) {
    chosen_[i].units = need.min_units;
    if (shares_cores) top_up(i, nodes[index(chosen_[i].node)].threads - need.min_units);
  }
  for (std::size_t i = 0; i < chosen_.size() && spare > 0; ++i) {
    top_up(i, spreads ? divide_up(spare, nodes_taken() - static_cast<int>(i)) : spare);
  }
  if (!std::ranges::is_sorted(chosen_, {}, &Offer::node)) std::ranges::sort(chosen_, {}, &Offer::node);
  return chosen_;
}

}  // namespace schedcast::slurm
