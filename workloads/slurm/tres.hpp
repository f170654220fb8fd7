#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/options.hpp"

// Slurm's lists of resources. Parsers throw a ValueError that names `what`.
namespace schedcast {

struct Gres {
  std::string name;
  std::string type;
  std::int64_t count = 1;

  // "name[:type]:count".
  [[nodiscard]] std::string text() const;
};

// "name[:type][:count]", as --gres takes it.
[[nodiscard]] Gres parse_gres(std::string_view text, std::string_view what);

// Sets `gpu_type` if the GPUs name one type. Several go to the option `gpu-types`.
void name_gpu_type(std::span<const Gres> gpus, std::string& gpu_type, Options& options);

// A job's totals; 0 where the list has none.
struct Tres {
  std::int64_t cpus = 0;
  std::int64_t nodes = 0;
  std::int64_t memory_mib = 0;
  bool memory_is_rounded = false;
  std::int64_t gpus = 0;
  std::vector<Gres> typed_gpus;
  std::vector<Gres> other_gres;
  std::vector<Gres> licenses;

  // Takes a size as sacct prints it.
  void set_memory(std::string_view text, std::string_view what);
};

// "cpu=4,gres/gpu:a100=2,gres/gpu=2,mem=32G,node=1". Typed and untyped counts describe the same devices.
[[nodiscard]] Tres parse_tres(std::string_view text, std::string_view what);

// "12", or "1.50K" for 1536. It is 0 if sacct has rounded the count away, as --units makes it do.
[[nodiscard]] std::int64_t parse_scaled_count(std::string_view text, std::string_view what);

}  // namespace schedcast
