#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "workloads/trace.hpp"

namespace schedcast {

// The cleaning rules that studies of public logs commonly apply. The default changes nothing.
struct Cleaning {
  enum class Limits : std::uint8_t {
    asked,
    raised,  // to the run time, where a job ran past its limit or had none
    exact,   // the run time, as if users knew it
  };

  bool drop_never_ran = false;
  bool drop_instant = false;
  bool drop_no_limit = false;
  Limits limits = Limits::asked;

  bool operator==(const Cleaning&) const = default;
};

// From the words of --drop and --limits. Throws InputError.
[[nodiscard]] Cleaning parse_cleaning(std::string_view drop, std::string_view limits);
[[nodiscard]] Trace clean(Trace trace, const Cleaning& rules);

// Delays each submission by a random time of up to `most`, and keeps their order.
[[nodiscard]] std::vector<Submission> jitter(const Trace& trace, Duration most, std::uint64_t seed,
                                             std::uint64_t copy = 0);

}  // namespace schedcast
