#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace schedcast {

using MilliCpus = std::int64_t;
inline constexpr MilliCpus one_cpu = 1000;

inline constexpr std::size_t max_gpu_kinds_per_node = 8;
inline constexpr int max_gpus_per_node = 64;

// An amount on one node.
struct Resources {
  MilliCpus cpus = 0;
  // The part of `cpus` that is open to, or held by, jobs with no GPU.
  MilliCpus cpus_without_gpu = 0;
  std::int64_t memory_mib = 0;
  // By the node's own list of GPU kinds.
  std::array<std::int8_t, max_gpu_kinds_per_node> gpus{};

  bool operator==(const Resources&) const = default;

  Resources& operator+=(const Resources& other) {
    return combine(other, [](auto a, auto b) { return a + b; });
  }
  Resources& operator-=(const Resources& other) {
    return combine(other, [](auto a, auto b) { return a - b; });
  }
  // Keeps what both amounts have.
  Resources& operator&=(const Resources& other) {
    return combine(other, [](auto a, auto b) { return std::min(a, b); });
  }
  friend Resources operator-(Resources a, const Resources& b) { return a -= b; }
  friend Resources operator&(Resources a, const Resources& b) { return a &= b; }

  [[nodiscard]] bool holds(const Resources& other) const { return (*this & other) == other; }

  [[nodiscard]] int gpu_count() const {
    int count = 0;
    for (const std::int8_t of_kind : gpus) count += of_kind;
    return count;
  }

 private:
  template <class Operation>
  Resources& combine(Resources other, Operation operation) {
    cpus = operation(cpus, other.cpus);
    cpus_without_gpu = operation(cpus_without_gpu, other.cpus_without_gpu);
    memory_mib = operation(memory_mib, other.memory_mib);
    for (std::size_t kind = 0; kind < gpus.size(); ++kind) {
      gpus[kind] = static_cast<std::int8_t>(operation(gpus[kind], other.gpus[kind]));
    }
    return *this;
  }
};

[[nodiscard]] constexpr std::int64_t divide_up(std::int64_t amount, std::int64_t parts) {
  return (amount + parts - 1) / parts;
}

[[nodiscard]] constexpr double to_cpus(MilliCpus amount) { return static_cast<double>(amount) / one_cpu; }

}  // namespace schedcast
