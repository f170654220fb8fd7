// Prints the tables of agreement with Slurm that docs/accuracy.md shows.
// Usage: slurm_agreement [--misses] [RECORDING...]
#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "tests/agreement/agreement.hpp"
#include "tests/support/files.hpp"
#include "workloads/formats.hpp"

namespace {

using namespace schedcast;
using namespace schedcast::agreement;
namespace fs = std::filesystem;

std::string cell(const Score& score) {
  return score.total() == 0 ? "-" : fmt::format("{} / {}", score.matches, score.total());
}

void print_decisions(const std::deque<Recording>& recordings, bool lists_misses) {
  fmt::print(
      "| Case | Fair-share factors | Priorities | Backfill cycles | Main passes | Placements | Reasons |\n"
      "|---|---|---|---|---|---|---|\n");
  for (const Recording& recording : recordings) {
    if (recording.snapshots.empty()) continue;
    const auto [cycles, passes, placements, reasons] = decisions(recording);
    const std::vector<Score> scores{
        fair_share_factors(recording), priorities(recording), cycles, passes, placements, reasons};
    fmt::print("| `{}` |", recording.folder.filename().string());
    for (const Score& score : scores) fmt::print(" {} |", cell(score));
    fmt::print("\n");
    for (std::size_t i = 0; lists_misses && i < scores.size(); ++i) {
      for (const std::string& miss : scores[i].misses) fmt::print("  column {}: {}\n", i + 1, miss);
    }
  }
}

std::string cells(const WholeRun& run) {
  return fmt::format("{:+.1f}% | {:.2f} ({:.2f})", 100 * run.bias(), run.error_of_median, run.error_of_one_run);
}

void print_whole_runs(const std::deque<Recording>& recordings) {
  fmt::print(
      "\n| Case | Real mean wait | Mean wait | Error per job | Mean wait, no `SubmitLine` | Error per job, no "
      "`SubmitLine` |\n|---|---|---|---|---|---|\n");
  for (const Recording& one : recordings) {
    const WholeRun full = whole_run(one.trace, one.folder, one.trace);
    const WholeRun bare = whole_run(without_submit_lines(file_in(one.folder, "sacct.txt")), one.folder, one.trace);
    fmt::print("| `{}` | {:.0f} s | {} | {} |\n", one.folder.filename().string(), full.real_mean_wait, cells(full),
               cells(bare));
  }
  const auto named = [&](const char* name) {
    return std::ranges::find_if(recordings, [&](const Recording& one) { return one.folder.filename() == name; });
  };
  for (const char* name : {"no-backfill", "fifo"}) {
    if (named("backfill") == recordings.end() || named(name) == recordings.end()) continue;
    const Recording& from = *named("backfill");
    const Recording& to = *named(name);
    const WholeRun full = whole_run(from.trace, to.folder, to.trace);
    const WholeRun bare = whole_run(without_submit_lines(file_in(from.folder, "sacct.txt")), to.folder, to.trace);
    fmt::print("| `{}`, from the trace of `backfill` | {:.0f} s | {} | {} |\n", name, full.real_mean_wait, cells(full),
               cells(bare));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<fs::path> folders(argv + 1, argv + argc);
  const bool lists_misses = std::erase(folders, "--misses") > 0;
  if (folders.empty()) {
    for (const auto& entry : fs::directory_iterator(test::source_path("tests/data/recordings"))) {
      if (entry.is_directory()) folders.push_back(entry.path());
    }
    std::ranges::sort(folders);
  }
  const std::deque<Recording> recordings(folders.begin(), folders.end());
  print_decisions(recordings, lists_misses);
  std::fflush(stdout);
  print_whole_runs(recordings);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
