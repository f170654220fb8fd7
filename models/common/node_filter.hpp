#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/cluster.hpp"
#include "sim/node_set.hpp"

namespace schedcast {

// By node, a bit for each of its GPU kinds that a request accepts.
using GpuKinds = std::vector<std::uint8_t>;

[[nodiscard]] inline int count_gpus(const Resources& amount, std::uint8_t kinds) {
  int count = 0;
  for (std::size_t kind = 0; kinds >> kind != 0; ++kind) count += (kinds >> kind & 1) * amount.gpus[kind];
  return count;
}

// `count` GPUs out of `free`, from the first accepted kinds.
void pick_gpus(const Resources& free, std::uint8_t kinds, int count, Resources& picked);

// Turns the features and GPU types that requests name into nodes, once for each text. Results live as long as it does.
class NodeFilter {
 public:
  explicit NodeFilter(const Cluster& cluster);

  [[nodiscard]] const NodeSet& all() const { return all_; }
  // "a&b", "a,b", "a|b" and parentheses, from left to right. Null if the text is not such an expression.
  [[nodiscard]] const NodeSet* with_features(std::string_view expression);
  // "a100|v100", in any letter case; an empty text accepts every type.
  [[nodiscard]] const GpuKinds& gpu_kinds(std::string_view types);

 private:
  [[nodiscard]] std::optional<NodeSet> evaluate(std::string_view& text, int depth) const;

  NodeSet all_;
  std::vector<std::vector<GpuKind>> gpus_;
  std::map<std::string, NodeSet, std::less<>> by_feature_;
  std::map<std::string, std::optional<NodeSet>, std::less<>> by_expression_;
  std::map<std::string, GpuKinds, std::less<>> by_types_;
};

}  // namespace schedcast
