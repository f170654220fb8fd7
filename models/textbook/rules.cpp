#include "models/textbook/rules.hpp"

#include <absl/container/flat_hash_map.h>

#include <tuple>

namespace schedcast::textbook {
namespace {

constexpr Reason bad_features{"bad_features", "names features in a way that cannot be read"};
constexpr Reason no_such_features{"no_such_features", "needs features that no node has"};
constexpr Reason no_such_gpu{"no_such_gpu", "needs a GPU, or a type of GPU, that no node has"};
constexpr Reason too_many_nodes{"too_many_nodes", "needs more nodes than there are"};
constexpr Reason too_many_cpus{"too_many_cpus", "needs more CPUs than its nodes have"};
constexpr Reason too_much_memory{"too_much_memory", "needs more memory than its nodes have"};
constexpr Reason too_many_gpus{"too_many_gpus", "needs more GPUs than its nodes have"};

}  // namespace

Rules::Rules(const Cluster& cluster, const Requests& requests, bool requeues, bool use_shortcuts)
    : requeue(requeues), shortcuts(use_shortcuts), is_pool_(cluster.is_pool), filter_(cluster) {
  for (const Node& node : cluster.nodes) capacity_.push_back(node.schedulable());
  const bool has_memory = std::ranges::any_of(cluster.nodes, [](const Node& node) { return node.memory_mib > 0; });

  absl::flat_hash_map<std::tuple<MilliCpus, std::int64_t, int, int, NameId, NameId>, const Shape*> shapes;
  absl::flat_hash_map<std::pair<const Shape*, Duration::rep>, std::uint32_t> ids;
  demands_.reserve(requests.all.size());
  for (Request request : requests.all) {
    if (is_pool_) request = {.cpus = request.cpus, .time_limit = request.time_limit};
    if (!has_memory) request.memory_mib = 0;
    const Shape*& shape =
        shapes[{request.cpus, request.memory_mib, request.gpus, request.nodes, request.features, request.gpu_type}];
    if (shape == nullptr) shape = &shapes_.emplace_back(bind(request, requests));
    const Duration limit = request.time_limit.value_or(century);
    const std::size_t next_id = ids.size();
    demands_.push_back({shape, limit, ids.try_emplace({shape, limit.count()}, next_id).first->second});
  }
}

Shape Rules::bind(const Request& request, const Requests& requests) {
  Shape shape{.total = {request.cpus, request.memory_mib, request.gpus},
              .nodes = filter_.with_features(requests.text(request.features)),
              .gpu_kinds = &filter_.gpu_kinds(requests.text(request.gpu_type))};
  if (shape.nodes == nullptr) return {.refusal = &bad_features};
  shape.divide(std::max(request.nodes, 1), 1);
  if (request.nodes == 0 && !is_pool_) {
    // With no node count, CPUs may be spread freely, and GPUs where no one node has enough.
    const bool whole_cpus = request.cpus % one_cpu == 0;
    if (request.gpus == 0 && whole_cpus) shape.divide(request.cpus / one_cpu, request.cpus / one_cpu);
    if (request.gpus > 1 && !could_ever_fit(shape, filter_.all())) shape.divide(request.gpus, request.gpus);
  }
  shape.refusal = why_never(shape);
  return shape;
}

bool Rules::could_ever_fit(const Shape& shape, const NodeSet& among) const {
  std::int64_t room = 0;
  return shape.nodes->any_shared_with(
      among, [&](NodeId node) { return (room += shape.room(node, capacity_[index(node)])) >= shape.parts; });
}

const Reason* Rules::why_never(const Shape& shape) const {
  if (could_ever_fit(shape, filter_.all())) return nullptr;
  if (shape.nodes->empty()) return &no_such_features;
  const auto has_gpu = [&](NodeId node) { return (*shape.gpu_kinds)[index(node)] != 0; };
  if (shape.total.gpus > 0 && !shape.nodes->any_shared_with(filter_.all(), has_gpu)) return &no_such_gpu;
  if (shape.parts_per_node == 1 && shape.parts > shape.nodes->count()) return &too_many_nodes;
  Shape eased = shape;
  eased.total.memory_mib = eased.part.memory_mib = 0;
  if (could_ever_fit(eased, filter_.all())) return &too_much_memory;
  eased.part.cpus = 1;
  return shape.total.gpus == 0 || could_ever_fit(eased, filter_.all()) ? &too_many_cpus : &too_many_gpus;
}

const Reason& TextbookScheduler::why_waiting(Slot job, const State& state) const {
  const Shape& shape = *rules_->demand(state[job].request).shape;
  if (!rules_->could_ever_fit(shape, state.machine.up())) return nodes_down;
  std::vector<Share> shares;
  const auto free_on = [&](NodeId node) -> const Resources& { return state.machine.free(node); };
  return place(shape, state.machine.open(), free_on, shares) ? behind_others : no_room;
}

}  // namespace schedcast::textbook
