#include "models/common/node_filter.hpp"

#include <absl/strings/match.h>

#include <algorithm>

#include "sim/text/units.hpp"

namespace schedcast {

void pick_gpus(const Resources& free, std::uint8_t kinds, int count, Resources& picked) {
  for (std::size_t kind = 0; count > 0; ++kind) {
    if ((kinds >> kind & 1) == 0) continue;
    picked.gpus[kind] = static_cast<std::int8_t>(std::min<int>(count, free.gpus[kind]));
    count -= picked.gpus[kind];
  }
}

NodeFilter::NodeFilter(const Cluster& cluster) : all_(cluster.nodes.size()) {
  for (const Node& node : cluster.nodes) {
    const auto id = to_id<NodeId>(gpus_.size());
    all_.set(id);
    gpus_.push_back(node.gpus);
    for (const std::string& name : node.features)
      by_feature_.try_emplace(name, cluster.nodes.size()).first->second.set(id);
  }
}

std::optional<NodeSet> NodeFilter::evaluate(std::string_view& text, int depth) const {
  constexpr int max_depth = 32;
  NodeSet nodes = all_;
  for (char operation = '&';; text.remove_prefix(1)) {
    std::optional<NodeSet> operand;
    if (text = trim(text); text.starts_with('(') && depth < max_depth) {
      text.remove_prefix(1);
      operand = evaluate(text, depth + 1);
      if (!text.starts_with(')')) return std::nullopt;
      text.remove_prefix(1);
    } else if (const std::string_view name = text.substr(0, text.find_first_of("&,|() ")); !name.empty()) {
      const auto found = by_feature_.find(name);
      operand = found == by_feature_.end() ? NodeSet(gpus_.size()) : found->second;
      text.remove_prefix(name.size());
    }
    if (!operand) return std::nullopt;
    operation == '|' ? nodes |= * operand : nodes &= *operand;
    if (text = trim(text); text.find_first_of("&,|") != 0) return nodes;
    operation = text.front();
  }
}

const NodeSet* NodeFilter::with_features(std::string_view expression) {
  if (expression.empty()) return &all_;
  auto found = by_expression_.find(expression);
  if (found == by_expression_.end()) {
    std::string_view rest = expression;
    const std::optional<NodeSet> nodes = evaluate(rest, 0);
    found = by_expression_.emplace(expression, rest.empty() ? nodes : std::nullopt).first;
  }
  return found->second ? &*found->second : nullptr;
}

const GpuKinds& NodeFilter::gpu_kinds(std::string_view types) {
  if (const auto found = by_types_.find(types); found != by_types_.end()) return found->second;
  const std::vector<std::string_view> accepted = split(types, "|");
  GpuKinds kinds(gpus_.size());
  for (std::size_t node = 0; node < gpus_.size(); ++node) {
    for (std::size_t kind = 0; kind < gpus_[node].size(); ++kind) {
      const auto matches = [&](std::string_view type) {
        return absl::EqualsIgnoreCase({type.data(), type.size()}, gpus_[node][kind].type);
      };
      if (accepted.empty() || std::ranges::any_of(accepted, matches))
        kinds[node] |= static_cast<std::uint8_t>(1U << kind);
    }
  }
  return by_types_.emplace(types, std::move(kinds)).first->second;
}

}  // namespace schedcast
