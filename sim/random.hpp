#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace schedcast {

// SplitMix64, keyed so that a draw depends on its seed, copy and job and not on the order of work. The standard
// library's distributions differ between implementations, so the few that we need are spelled out.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t copy = 0, std::uint64_t job = 0)
      : state_(mix(mix(mix(seed + gamma) + copy + gamma) + job + gamma)) {}

  // In [0, 1).
  double uniform() { return static_cast<double>(mix(state_ += gamma) >> 11) * 0x1p-53; }
  double between(double low, double high) { return low + (high - low) * uniform(); }
  std::size_t below(std::size_t count) { return static_cast<std::size_t>(uniform() * static_cast<double>(count)); }
  bool chance(double probability) { return uniform() < probability; }
  double exponential(double mean) { return -mean * std::log(1 - uniform()); }
  double log_normal(double median, double sigma) {
    const double radius = std::sqrt(exponential(2));
    return median * std::exp(sigma * radius * std::cos(2 * std::numbers::pi * uniform()));
  }

 private:
  static constexpr std::uint64_t gamma = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_;
};

}  // namespace schedcast
