#pragma once

#include <string_view>

#include "sim/text/calendar.hpp"
#include "workloads/slurm/sacct_row.hpp"
#include "workloads/trace.hpp"

namespace schedcast {

// What a row says happened, apart from its names.
struct SacctRecord {
  // Why Slurm closed the row, where that may have opened another for the same job.
  enum class Sequel : std::uint8_t { none, requeue, resize, other_cluster };

  Instant submit = never;
  Record record;
  Sequel sequel = Sequel::none;
  bool never_eligible = false;
  bool zone_is_assumed = false;
  bool in_repeated_hour = false;
  bool times_disagree = false;
};

// Throws ValueError.
[[nodiscard]] SacctRecord read_sacct_record(const SacctRow& row, const Calendar& calendar);

}  // namespace schedcast
