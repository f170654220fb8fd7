#pragma once

#include "workloads/table.hpp"
#include "workloads/trace.hpp"

// A trace as tables, which refer to it.
namespace schedcast {

// Written as the `begin` of a job that is held for good: the last second of the year 9999.
inline constexpr double held_for_good = 253'402'300'799;

[[nodiscard]] inline std::optional<Instant> begin_from_cell(Instant cell) {
  if (cell == never) return std::nullopt;
  return to_seconds(cell) >= held_for_good ? never : cell;
}

// A row for each job, without its request.
[[nodiscard]] Table job_table(const Trace& trace);
// A row for each distinct request.
[[nodiscard]] Table request_table(const Trace& trace);
// The two joined: the fixed columns of our CSV, then the others that are in use.
[[nodiscard]] Table flat_table(const Trace& trace);

}  // namespace schedcast
