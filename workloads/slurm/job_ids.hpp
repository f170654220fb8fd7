#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// Slurm's job ids and array specifications. Parsers throw ValueError.
namespace schedcast {

struct ArrayTasks {
  std::vector<std::uint32_t> ids;  // ascending
  std::uint32_t at_once = 0;       // 0 for all
};

// "0-15:4,20%2", or a bit mask such as "0x3F0".
[[nodiscard]] ArrayTasks parse_array_tasks(std::string_view text);
// Only the number after the "%"; 0 if there is none.
[[nodiscard]] std::uint32_t parse_array_limit(std::string_view text);

struct SacctJobId {
  std::uint32_t job = 0;
  ArrayTasks tasks;                   // none, unless it is "12_3" or "12_[3-9%2]"
  bool tasks_are_cut_short = false;   // sacct ends a long list with "..."
  std::optional<std::uint32_t> part;  // "12+1", of a heterogeneous job
};

// Nothing for a step, such as "12.batch".
[[nodiscard]] std::optional<SacctJobId> parse_job_id(std::string_view text);

}  // namespace schedcast
