#include <algorithm>

#include "sim/text/units.hpp"
#include "studies/replay.hpp"
#include "tests/agreement/agreement.hpp"
#include "tests/support/files.hpp"
#include "workloads/formats.hpp"

namespace schedcast::agreement {
namespace {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

WholeRun whole_run(const Trace& trace, const std::filesystem::path& policy, const Trace& real) {
  constexpr std::uint64_t runs = 20;
  std::map<std::string_view, double> real_waits;
  double real_total = 0;
  for (std::size_t job = 0; job < real.size(); ++job) {
    const Record& record = real.records[job];
    if (record.start != never) real_total += real_waits[real.labels[job]] = to_seconds(record.start - record.eligible);
  }

  const Model model = bind_policy(load_policy(policy), trace);
  std::map<std::string_view, std::vector<double>> waits;
  std::vector<double> totals(runs);
  std::vector<double> errors(runs);
  for (std::uint64_t run = 0; run < runs; ++run) {
    const Schedule schedule = replay(trace, model, {.jitter = 1s, .seed = run + 1});
    for (std::size_t job = 0; job < trace.size(); ++job) {
      const auto truth = real_waits.find(trace.labels[job]);
      if (truth == real_waits.end()) continue;
      const JobResult& result = schedule.jobs[job];
      if (!started(result.fate))
        throw std::runtime_error("job " + std::string(truth->first) + " really ran, but not in the replay");
      const double wait = to_seconds(result.start - result.eligible);
      waits[truth->first].push_back(wait);
      totals[run] += wait;
      errors[run] += std::abs(wait - truth->second);
    }
  }
  double error = 0;
  for (const auto& [label, truth] : real_waits) error += std::abs(median(waits.at(label)) - truth);
  const auto jobs = static_cast<double>(real_waits.size());
  return {real_total / jobs, median(totals) / jobs, error / real_total, median(errors) / real_total};
}

Trace without_submit_lines(const std::filesystem::path& sacct) {
  const std::string original = test::read_file(sacct);
  const std::vector<std::string_view> lines = split(original, "\n");
  // It is the last column. It may hold bars of its own, and no column before it holds "|sbatch".
  std::string text;
  for (const std::string_view line : lines) {
    (text += line.substr(0, std::min(line.find("|sbatch "), line.find("|SubmitLine")))) += '\n';
  }
  return read_trace(test::Scratch().write("sacct.txt", text));
}

}  // namespace schedcast::agreement
