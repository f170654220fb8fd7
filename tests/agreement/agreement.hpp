#pragma once

#include <string>
#include <vector>

#include "tests/agreement/recording.hpp"

// How closely the model follows a recording; docs/accuracy.md describes each measure.
namespace schedcast::agreement {

struct Score {
  int matches = 0;
  std::vector<std::string> misses;

  void count(bool matched, const std::string& what) { matched ? void(++matches) : misses.push_back(what); }
  [[nodiscard]] int total() const { return matches + static_cast<int>(misses.size()); }
  [[nodiscard]] double share() const { return static_cast<double>(matches) / total(); }
};

Score fair_share_factors(const Recording& recording);
Score priorities(const Recording& recording);

struct Decisions {
  Score backfill_cycles;
  Score main_passes;
  Score placements;
  Score reasons;
};
Decisions decisions(const Recording& recording);

// Of 20 runs with a jitter of 1 s, against the real waits of the jobs that started.
struct WholeRun {
  double real_mean_wait = 0;
  double mean_wait = 0;  // the median over the runs
  // Mean absolute error of a job's wait, as a share of the real mean wait.
  double error_of_median = 0;   // of each job's median wait
  double error_of_one_run = 0;  // the median over the runs

  [[nodiscard]] double bias() const { return mean_wait / real_mean_wait - 1; }
};
// Replays `trace` under `policy`, and scores it against the jobs of the same ids in `real`.
WholeRun whole_run(const Trace& trace, const std::filesystem::path& policy, const Trace& real);
Trace without_submit_lines(const std::filesystem::path& sacct);

}  // namespace schedcast::agreement
