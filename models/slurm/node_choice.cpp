#include "models/slurm/node_choice.hpp"

#include <algorithm>
#include <tuple>

namespace schedcast::slurm {
namespace {

bool is_required(const Shape& shape, const Row& row) {
  return shape.required != nullptr && shape.required->has(row.offer.node);
}

}  // namespace

bool NodeChooser::choose(const Shape& shape, std::span<const NodeFacts> nodes, std::vector<Row>& rows) {
  if (shape.required != nullptr || shape.strategy != Strategy::best_fit) split_into_nodes(rows);
  while (!attempt(shape, nodes, rows)) {
    // Only the cap on nodes can be got round, by doing without the smallest ones.
    if (nodes_taken_ < shape.max_nodes) return false;
    int smallest = unbounded;
    for (const Row& row : rows) smallest = is_required(shape, row) ? smallest : std::min(smallest, row.offer.units);
    const auto dropped = [&](const Row& row) { return row.offer.units == smallest && !is_required(shape, row); };
    if (std::erase_if(rows, dropped) == 0) return false;
  }
  return true;
}

void NodeChooser::split_into_nodes(std::vector<Row>& rows) {
  scratch_.clear();
  for (const Row& row : rows) {
    for (int i = 0; i < row.count; ++i) scratch_.push_back({{row.node(i), row.offer.units, row.offer.cpus}});
  }
  rows.swap(scratch_);
}

bool NodeChooser::attempt(const Shape& shape, std::span<const NodeFacts> nodes, std::span<const Row> rows) {
  chosen_.clear();
  units_taken_ = nodes_taken_ = 0;
  if (shape.required != nullptr) {
    for (const Row& row : rows) {
      if (is_required(shape, row)) take(row.offer, 1);
    }
    if (nodes_taken_ < shape.required->count()) return false;
  }
  if (shape.strategy == Strategy::best_fit) {
    find_stretches(shape, nodes, rows);
    take_best_stretches(shape, rows);
  } else {
    take_in_order(shape, nodes, rows);
  }
  return units_taken_ >= shape.units && nodes_taken_ >= shape.min_nodes;
}

void NodeChooser::take(const Offer& offer, int count) {
  chosen_.push_back({offer, count});
  units_taken_ += std::int64_t{offer.units} * count;
  nodes_taken_ += count;
}

void NodeChooser::find_stretches(const Shape& shape, std::span<const NodeFacts> nodes, std::span<const Row> rows) {
  stretches_.clear();
  NodeId next{};
  for (std::uint32_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    if (is_required(shape, row)) continue;
    const std::int64_t weight = nodes[index(row.offer.node)].weight;
    if (stretches_.empty() || row.offer.node != next || stretches_.back().weight != weight) {
      stretches_.push_back({.weight = weight, .first_row = i});
    }
    Stretch& stretch = stretches_.back();
    stretch.units += std::int64_t{row.offer.units} * row.count;
    stretch.cpus += std::int64_t{row.offer.cpus} * row.count;
    stretch.nodes += row.count;
    ++stretch.rows;
    next = row.node(row.count);
  }
}

// Of the lightest stretches, the smallest that suffices alone; failing that the largest, and so on.
void NodeChooser::take_best_stretches(const Shape& shape, std::span<const Row> rows) {
  const auto is_smaller = [](const Stretch& a, const Stretch& b) {
    return std::tie(b.weight, a.cpus, b.first_row) < std::tie(a.weight, b.cpus, a.first_row);
  };
  std::ranges::make_heap(stretches_, is_smaller);
  while (wants_more(shape) && !stretches_.empty()) {
    const Stretch largest = stretches_.front();
    const std::int64_t units = shape.units - units_taken_;
    const Stretch* best = nullptr;
    // A unit takes at least one of the CPUs counted, so nothing suffices while the largest has too few.
    for (std::size_t i = 0; largest.cpus >= units && i < stretches_.size(); ++i) {
      const Stretch& one = stretches_[i];
      if (one.weight != largest.weight || one.units < units || one.nodes < shape.min_nodes - nodes_taken_) continue;
      if (best == nullptr || std::tie(one.cpus, one.first_row) < std::tie(best->cpus, best->first_row)) best = &one;
    }
    const Stretch& picked = best != nullptr ? *best : largest;
    take_from(shape, rows.subspan(picked.first_row, picked.rows));
    if (!wants_more(shape)) return;
    if (best == nullptr) {
      std::ranges::pop_heap(stretches_, is_smaller);
      stretches_.pop_back();
    } else {
      stretches_.erase(stretches_.begin() + (best - stretches_.data()));
      std::ranges::make_heap(stretches_, is_smaller);
    }
  }
}

void NodeChooser::take_from(const Shape& shape, std::span<const Row> stretch) {
  if (shape.wanted_nodes - nodes_taken_ <= 1) {
    const Offer* best = nullptr;
    for (const auto& [offer, count] : stretch) {
      if (offer.units >= shape.units - units_taken_ && (best == nullptr || offer.cpus < best->cpus)) best = &offer;
    }
    if (best != nullptr) {
      take(*best, 1);
      return;
    }
  }
  for (const auto& [offer, count] : stretch) {
    if (!wants_more(shape)) return;
    const std::int64_t wanted =
        std::max<std::int64_t>(divide_up(shape.units - units_taken_, offer.units), shape.wanted_nodes - nodes_taken_);
    take(offer, static_cast<int>(std::min<std::int64_t>({count, wanted, shape.max_nodes - nodes_taken_})));
  }
}

void NodeChooser::take_in_order(const Shape& shape, std::span<const NodeFacts> nodes, std::span<const Row> rows) {
  scratch_.assign(rows.begin(), rows.end());
  const auto rank = [&](const Row& row) {
    const NodeFacts& node = nodes[index(row.offer.node)];
    const auto usable = static_cast<double>(row.offer.cpus);
    const auto position = static_cast<std::int64_t>(row.offer.node);
    return std::tuple{node.weight, shape.strategy == Strategy::least_loaded ? -usable / node.cpus : 0,
                      shape.strategy == Strategy::from_the_end ? -position : position};
  };
  std::ranges::sort(scratch_, {}, rank);
  for (const Row& row : scratch_) {
    if (shape.strategy == Strategy::spread ? nodes_taken_ == shape.max_nodes : !wants_more(shape)) return;
    if (!is_required(shape, row)) take(row.offer, 1);
  }
}

// Each node gets its least, then what fills the core that this opens; the rest goes to the nodes in the order in which
// they were taken.
const std::vector<Offer>& NodeChooser::deal(const Shape& shape, std::span<const NodeFacts> nodes) {
  const Need& need = shape.need;
  const bool spreads = shape.strategy == Strategy::spread;
  split_into_nodes(chosen_);
  if (spreads) std::ranges::stable_sort(chosen_, {}, [](const Row& row) { return row.offer.units; });
  const bool shares_cores = need.cpus_per_unit == 1 && !need.one_thread_per_core && !need.one_task_per_core;
  std::int64_t spare = shape.units - std::int64_t{need.min_units} * nodes_taken_;
  const auto top_up = [&](std::size_t i, std::int64_t wanted) {
    const std::int64_t room = chosen_[i].offer.units - dealt_[i].units;
    const std::int64_t extra = std::max<std::int64_t>(0, std::min({wanted, spare, room}));
    dealt_[i].units += static_cast<int>(extra);
    spare -= extra;
  };
  dealt_.clear();
  for (const Row& row : chosen_) {
    dealt_.push_back({row.offer.node, need.min_units});
    if (shares_cores) top_up(dealt_.size() - 1, nodes[index(row.offer.node)].threads - need.min_units);
  }
  for (std::size_t i = 0; i < dealt_.size() && spare > 0; ++i) {
    top_up(i, spreads ? divide_up(spare, nodes_taken_ - static_cast<int>(i)) : spare);
  }
  if (!std::ranges::is_sorted(dealt_, {}, &Offer::node)) std::ranges::sort(dealt_, {}, &Offer::node);
  return dealt_;
}

}  // namespace schedcast::slurm
