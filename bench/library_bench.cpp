// The library's stages, each alone, on a generated workload.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include "sim/run.hpp"
#include "studies/summary.hpp"
#include "workloads/formats.hpp"
#include "workloads/generate.hpp"

namespace schedcast {
namespace {

constexpr WorkloadShape shape{.jobs = 50'000, .load = 0.6};

const Trace& workload() {
  static const Trace trace = generate(shape);
  return trace;
}

Model model_of(const char* scheduler, bool on_nodes) {
  Policy policy = load_policy(scheduler);
  for (std::int64_t node = 0; on_nodes && node < shape.nodes; ++node) {
    policy.nodes.push_back({.names = {std::to_string(node)},
                            .cpus = shape.cpus_per_node * one_cpu,
                            .memory_mib = shape.memory_mib_per_node,
                            .gpus = {{{"", static_cast<int>(shape.gpus_per_node)}}}});
  }
  return bind_policy(policy, workload());
}

template <class Work>
void time_per_job(benchmark::State& state, Work work) {
  while (state.KeepRunning()) work();
  state.SetItemsProcessed(state.iterations() * shape.jobs);
}

std::string scratch_file(const char* ending) {
  return std::filesystem::temp_directory_path() / ("schedcast-bench-" + std::to_string(getpid()) + ending);
}

void play(benchmark::State& state, const char* scheduler, bool on_nodes) {
  const Model model = model_of(scheduler, on_nodes);
  time_per_job(state, [&] { benchmark::DoNotOptimize(replay(workload(), model)); });
}
BENCHMARK_CAPTURE(play, easy_on_a_pool, "easy", false)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(play, easy_on_nodes, "easy", true)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(play, conservative_on_a_pool, "conservative", false)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(play, conservative_on_nodes, "conservative", true)->Unit(benchmark::kMillisecond);

void load(benchmark::State& state, const char* ending) {
  const std::string path = scratch_file(ending);
  write_trace(workload(), path);
  time_per_job(state, [&] { benchmark::DoNotOptimize(read_trace(path)); });
  std::filesystem::remove(path);
}
BENCHMARK_CAPTURE(load, hdf5, ".h5")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(load, swf, ".swf")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(load, csv, ".csv")->Unit(benchmark::kMillisecond);

void write_jobs(benchmark::State& state, const char* ending) {
  const Model model = model_of("easy", true);
  const Schedule schedule = replay(workload(), model, {.keep_grants = true});
  const std::string path = scratch_file(ending);
  time_per_job(state, [&] { write_table(schedule_table(workload(), model, schedule), path); });
  std::filesystem::remove(path);
}
BENCHMARK_CAPTURE(write_jobs, hdf5, ".h5")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(write_jobs, csv, ".csv")->Unit(benchmark::kMillisecond);

void sum_up(benchmark::State& state) {
  const Model model = model_of("easy", true);
  const Schedule schedule = replay(workload(), model);
  time_per_job(state, [&] { benchmark::DoNotOptimize(summarize(workload(), model, schedule)); });
}
BENCHMARK(sum_up)->Unit(benchmark::kMillisecond);

void copy_a_run_half_way(benchmark::State& state) {
  const Model model = model_of("easy", true);
  Run run(model.cluster, *model.scheduler, workload().workload());
  Observer nobody;
  while (run.step(nobody, workload().submissions[shape.jobs / 2].at)) {
  }
  while (state.KeepRunning()) benchmark::DoNotOptimize(Run(run));
}
BENCHMARK(copy_a_run_half_way)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace schedcast
