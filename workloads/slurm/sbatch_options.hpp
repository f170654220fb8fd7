#pragma once

#include <cstdint>
#include <string_view>

// The options of sbatch, srun and salloc, from their manual pages.
namespace schedcast {

struct SbatchOption {
  enum class Value : std::uint8_t { none, required, optional };
  enum class Bearing : std::uint8_t { none, job, request };

  std::string_view name;
  char letter = 0;
  Value value = Value::none;
  Bearing bearing = Bearing::none;
};

// By its long name or an unambiguous beginning of it, or by its letter. `interactive` stands for srun and salloc.
// Null if there is none.
[[nodiscard]] const SbatchOption* find_sbatch_option(std::string_view name, bool interactive);
[[nodiscard]] const SbatchOption* find_sbatch_option(char letter, bool interactive);

// Throws the ValueError for an option that was not found, such as "--ntask-per-node".
[[noreturn]] void refuse_sbatch_option(std::string_view word, bool interactive);

}  // namespace schedcast
