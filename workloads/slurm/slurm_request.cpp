#include "workloads/slurm/slurm_request.hpp"

#include <algorithm>

#include "sim/text/error.hpp"
#include "sim/text/host_list.hpp"
#include "sim/text/units.hpp"

namespace schedcast {
namespace {

constexpr std::int64_t most_devices = 1'000'000'000;
constexpr std::int64_t most_mib = 1'000'000'000'000;

std::int64_t times(std::int64_t a, std::int64_t b) {
  if (b != 0 && a > most_mib / b) throw ValueError("the request is larger than any cluster", "check its numbers");
  return a * b;
}

std::int64_t task_count(const SlurmRequest& request) {
  if (const auto tasks = request.number("ntasks")) return *tasks;
  return times(request.fewest_nodes(), request.number("ntasks-per-node").value_or(1));
}

std::int64_t gpus_from_options(const SlurmRequest& request) {
  if (const auto total = request.number("gpus")) return *total;
  if (const auto each = request.number("gpus-per-node")) return times(*each, request.fewest_nodes());
  if (const auto each = request.number("gpus-per-task")) return times(*each, task_count(request));
  if (const auto each = request.number("gpus-per-socket")) {
    return times(times(*each, request.number("sockets-per-node").value_or(1)), request.fewest_nodes());
  }
  const auto tasks_per_gpu = request.number("ntasks-per-gpu");
  return tasks_per_gpu ? divide_up(task_count(request), *tasks_per_gpu) : 0;
}

std::int64_t cpus_from_options(const SlurmRequest& request) {
  const std::int64_t gpus = gpus_from_options(request);
  std::int64_t tasks = task_count(request);
  if (!request.options.has("ntasks"))
    tasks = std::max(tasks, times(gpus, request.number("ntasks-per-gpu").value_or(0)));
  if (request.options.has("overcommit")) tasks = request.fewest_nodes();
  return std::max({times(tasks, request.number("cpus-per-task").value_or(1)),
                   times(request.fewest_nodes(), request.number("mincpus").value_or(1)),
                   times(gpus, request.number("cpus-per-gpu").value_or(0))});
}

std::int64_t memory_from_options(const SlurmRequest& request) {
  return times(request.number("mem").value_or(0), request.fewest_nodes()) +
         times(request.number("mem-per-cpu").value_or(0), request.cpus) +
         times(request.number("mem-per-gpu").value_or(0), request.gpus);
}

void erase(Options& options, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) options.erase(name);
}

}  // namespace

std::optional<std::int64_t> SlurmRequest::number(std::string_view option) const {
  const std::optional<std::string_view> text = options.find(option);
  return text ? std::optional(parse_count(*text, option, most_mib)) : std::nullopt;
}

std::int64_t SlurmRequest::fewest_nodes() const {
  if (nodes > 0) return nodes;
  const std::int64_t named = std::ssize(expand_host_list(options.find("nodelist").value_or("")));
  const std::int64_t tasks = number("ntasks").value_or(1);
  return std::max(named, divide_up(tasks, number("ntasks-per-node").value_or(tasks)));
}

void SlurmRequest::add_up() {
  gpus = gpus_from_options(*this);
  cpus = cpus_from_options(*this);
  memory_mib = memory_from_options(*this);
}

void SlurmRequest::impose_nodes(std::int64_t count) {
  nodes = count;
  options.erase("nodes");
  const std::int64_t tasks = task_count(*this);
  if (tasks < count) options.erase("ntasks");
  if (tasks > times(count, number("ntasks-per-node").value_or(tasks))) options.erase("ntasks-per-node");
  add_up();
}

void SlurmRequest::impose_cpus(std::int64_t total) {
  if (total == cpus) return;
  const auto per_task = number("cpus-per-task");
  const bool tasks_are_given = options.has("ntasks") || options.has("ntasks-per-node");
  if (tasks_are_given && !per_task && total % task_count(*this) == 0) {
    options.set("cpus-per-task", std::to_string(total / task_count(*this)));
  } else if (!tasks_are_given && per_task && total % *per_task == 0 && total / *per_task >= fewest_nodes()) {
    options.set("ntasks", std::to_string(total / *per_task));
  }
  if (cpus_from_options(*this) != total) {
    erase(options, {"ntasks", "ntasks-per-node", "cpus-per-task", "mincpus", "cpus-per-gpu", "overcommit"});
  }
  cpus = total;
  memory_mib = memory_from_options(*this);
}

void SlurmRequest::impose_gpus(std::int64_t total) {
  if (gpus_from_options(*this) != total) erase(options, {"gpus", "gpus-per-node", "gpus-per-task", "gpus-per-socket"});
  gpus = total;
  memory_mib = memory_from_options(*this);
}

void SlurmRequest::impose_memory(std::int64_t total_mib) {
  if (memory_from_options(*this) != total_mib) erase(options, {"mem", "mem-per-cpu", "mem-per-gpu"});
  memory_mib = total_mib;
}

void SlurmRequest::impose_time_limit(std::optional<Duration> limit) {
  if (limit > 0s) {
    time_limit = std::chrono::ceil<std::chrono::minutes>(*limit);
    options.erase("time");
  } else {
    time_limit.reset();
    options.set("time", "unlimited");
  }
}

Request SlurmRequest::intern(TraceBuilder& builder) const {
  if (std::max({nodes, cpus, gpus}) > most_devices) {
    throw ValueError("the request is larger than any cluster", "check its numbers");
  }
  return {.user = builder.intern(user),
          .account = builder.intern(account),
          .queue = builder.intern(partition),
          .gpu_type = builder.intern(gpu_type),
          .features = builder.intern(features),
          .options = builder.intern(options.text()),
          .nodes = static_cast<std::int32_t>(nodes),
          .gpus = static_cast<std::int32_t>(gpus),
          .cpus = cpus * one_cpu,
          .memory_mib = memory_mib,
          .time_limit = time_limit};
}

}  // namespace schedcast
