#include "workloads/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "sim/random.hpp"
#include "sim/text/error.hpp"
#include "workloads/trace_builder.hpp"

namespace schedcast {
namespace {

constexpr Instant first_monday = std::chrono::sys_days{std::chrono::year{2024} / 1 / 1};
constexpr double hour = 3600;
constexpr double day = 24 * hour;
constexpr std::array usual_limits{hour / 4, hour / 2,  hour, 2 * hour, 4 * hour,
                                  8 * hour, 12 * hour, day,  2 * day,  3 * day};
constexpr std::size_t habits_per_user = 6;
constexpr std::int64_t users_per_account = 6;

// A kind of job that one user submits again and again.
struct Habit {
  Request request;
  RequestId id{};
  double median_run = 0;
  double burstiness = 0;
};

struct Draft {
  std::int64_t submit;  // seconds after the start of its burst, until bursts are placed
  std::int32_t run;
  std::uint32_t habit;
};

// A power of two, small ones more often.
std::int64_t skewed_power_of_two(Random& random, std::int64_t most) {
  const double choices = static_cast<double>(std::bit_width(static_cast<std::uint64_t>(most)));
  return std::int64_t{1} << static_cast<int>(choices * std::pow(random.uniform(), 1.5));
}

void draw_size(Request& request, bool uses_gpus, const WorkloadShape& shape, Random& random) {
  const bool wide = shape.nodes > 1 && random.chance(uses_gpus ? 0.04 : 0.15);
  const std::int64_t nodes = wide ? 2 * skewed_power_of_two(random, std::max<std::int64_t>(1, shape.nodes / 8)) : 1;
  std::int64_t cpus = wide ? shape.cpus_per_node : skewed_power_of_two(random, shape.cpus_per_node);
  // Of the memory that goes with the job's share of a node.
  const double appetite = std::min(1.0, random.log_normal(0.35, 0.6));
  double node_share = static_cast<double>(cpus) / static_cast<double>(shape.cpus_per_node);
  if (uses_gpus) {
    const std::int64_t gpus = wide ? shape.gpus_per_node : skewed_power_of_two(random, shape.gpus_per_node);
    cpus = std::min(shape.cpus_per_node, gpus * (random.chance(0.7) ? 1 : 2));
    node_share = static_cast<double>(gpus) / static_cast<double>(shape.gpus_per_node) / 2;
    request.gpus = static_cast<std::int32_t>(gpus * nodes);
  }
  request.nodes = static_cast<std::int32_t>(nodes);
  request.cpus = cpus * nodes * one_cpu;
  const auto memory = static_cast<std::int64_t>(appetite * node_share * static_cast<double>(shape.memory_mib_per_node));
  request.memory_mib = nodes * std::min(divide_up(memory, 256) * 256, shape.memory_mib_per_node);
}

std::vector<Habit> draw_habits(const WorkloadShape& shape, TraceBuilder& builder) {
  std::vector<Habit> habits;
  const std::int64_t accounts = divide_up(shape.users, users_per_account);
  for (std::int64_t user = 0; user < shape.users; ++user) {
    Random random(shape.seed, 1, user);
    // Spread evenly over busy and quiet users.
    const auto gpu_users = [&](std::int64_t n) { return std::floor(static_cast<double>(n) * shape.gpu_share + 0.5); };
    const bool uses_gpus = shape.gpus_per_node > 0 && gpu_users(user + 1) > gpu_users(user);
    const Request owner{.user = builder.intern(fmt::format("u{:03}", user + 1)),
                        .account = builder.intern(fmt::format("a{:02}", random.below(accounts) + 1)),
                        .queue = builder.intern(uses_gpus ? "gpu" : "batch")};
    for (std::size_t i = 0; i < habits_per_user; ++i) {
      Habit habit{.request = owner, .median_run = std::clamp(random.log_normal(1.2 * hour, 1.4), 20.0, day)};
      draw_size(habit.request, uses_gpus, shape, random);
      const double wished = habit.median_run * (1.5 + random.log_normal(2.5, 0.9));
      const double limit = *std::min(std::ranges::lower_bound(usual_limits, wished), usual_limits.end() - 1);
      habit.request.time_limit = from_seconds(limit);
      habit.id = builder.intern(habit.request);
      habit.burstiness = habit.request.nodes > 1 ? 0.3 : 0.8;
      habits.push_back(habit);
    }
  }
  return habits;
}

// Returns where each burst ends.
std::vector<std::size_t> draw_bursts(const WorkloadShape& shape, const std::vector<Habit>& habits,
                                     std::vector<Draft>& drafts) {
  constexpr double longest_burst = 200;
  std::vector<std::size_t> ends;
  const auto jobs = static_cast<std::size_t>(shape.jobs);
  while (drafts.size() < jobs) {
    Random random(shape.seed, 2, ends.size());
    const auto user = static_cast<std::size_t>(static_cast<double>(shape.users) * std::pow(random.uniform(), 1.8));
    const std::size_t choice = user * habits_per_user + random.below(habits_per_user);
    const Habit& habit = habits[choice];
    const double size = std::min(longest_burst, std::pow(1 - random.uniform(), -habit.burstiness));
    const double gap = random.log_normal(10, 1.5);
    const double typical_run = random.log_normal(habit.median_run, 0.5);
    const std::size_t end = std::min(jobs, drafts.size() + static_cast<std::size_t>(size));
    for (double offset = 0; drafts.size() < end;) {
      const double run = random.chance(0.06) ? random.between(1, 60) : random.log_normal(typical_run, 0.4);
      const double cut = std::clamp(run, 1.0, to_seconds(*habit.request.time_limit));
      drafts.push_back({std::llrint(offset), static_cast<std::int32_t>(cut), static_cast<std::uint32_t>(choice)});
      offset += random.exponential(gap);
    }
    ends.push_back(end);
  }
  return ends;
}

// The seconds that the machine would need for all the work, with its scarcest resource always full.
double seconds_of_work(const WorkloadShape& shape, const std::vector<Habit>& habits, const std::vector<Draft>& drafts) {
  double cpus = 0;
  double memory = 0;
  double gpus = 0;
  for (const Draft& draft : drafts) {
    const Request& request = habits[draft.habit].request;
    cpus += to_cpus(request.cpus) * draft.run;
    memory += static_cast<double>(request.memory_mib) * draft.run;
    gpus += static_cast<double>(request.gpus) * draft.run;
  }
  const auto spread = [&](double work, std::int64_t per_node) {
    return per_node == 0 ? 0 : work / static_cast<double>(per_node * shape.nodes);
  };
  return std::max({spread(cpus, shape.cpus_per_node), spread(memory, shape.memory_mib_per_node),
                   spread(gpus, shape.gpus_per_node)});
}

// From 0 to 1: highest at 14:00 on a weekday.
double activity(double second) {
  const double daily = 0.6 + 0.4 * std::cos(2 * std::numbers::pi * (second - 14 * hour) / day);
  return std::fmod(second / day, 7) < 5 ? daily : daily / 2;
}

}  // namespace

Trace generate(const WorkloadShape& shape) {
  TraceBuilder builder("generated");
  const std::vector<Habit> habits = draw_habits(shape, builder);
  std::vector<Draft> drafts;
  drafts.reserve(shape.jobs);
  const std::vector<std::size_t> burst_ends = draw_bursts(shape, habits, drafts);

  const double span = seconds_of_work(shape, habits, drafts) / shape.load;
  if (span > 70 * to_seconds(century)) {
    throw InputError({"--jobs"}, "so many jobs would take this machine over 7,000 years", "give more --nodes");
  }
  for (std::size_t burst = 0, job = 0; burst < burst_ends.size(); ++burst) {
    Random random(shape.seed, 3, burst);
    double start = random.between(0, span);
    while (!random.chance(activity(start))) start = random.between(0, span);
    for (; job < burst_ends[burst]; ++job) drafts[job].submit += std::llrint(start);
  }
  std::ranges::stable_sort(drafts, {}, &Draft::submit);

  builder.reserve(drafts.size());
  builder.set_machine(shape.nodes * shape.cpus_per_node, shape.nodes);
  for (const Draft& draft : drafts) {
    const Habit& habit = habits[draft.habit];
    const std::chrono::seconds run{draft.run};
    const RecordedState state = run == habit.request.time_limit ? RecordedState::timeout : RecordedState::completed;
    builder.add({.request = habit.id,
                 .submit = first_monday + std::chrono::seconds{draft.submit},
                 .record = {.run_time = run, .state = state}});
  }
  return builder.finish();
}

}  // namespace schedcast
