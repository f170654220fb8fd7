#include "models/slurm/shape.hpp"

#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

int count_option(const Options& options, std::string_view name) {
  return static_cast<int>(std::clamp<std::int64_t>(number_option(options, name), 0, unbounded));
}

int narrow(std::int64_t count) { return static_cast<int>(std::min<std::int64_t>(count, 1'000'000'000)); }

// The partition's value where it has one, else the cluster's.
template <class Value>
Value inherited(Value JobDefaults::* member, const Config& config, const Partition& partition) {
  return partition.defaults.*member != Value{} ? partition.defaults.*member : config.defaults.*member;
}

void set_node_count(const Request& request, const Options& options, Shape& shape) {
  if (request.nodes > 0) shape.min_nodes = shape.max_nodes = request.nodes;
  if (const std::optional<std::string_view> range = options.find("nodes")) {
    const std::vector<std::string_view> bounds = split(*range, "-");
    const auto bound = [](std::string_view text) { return std::max(1, narrow(parse_count(text, "the option nodes"))); };
    shape.min_nodes = bound(bounds.empty() ? *range : bounds.front());
    shape.max_nodes = range->ends_with('-') ? unbounded : std::max(shape.min_nodes, bound(bounds.back()));
  }
  shape.wanted_nodes = shape.max_nodes == unbounded ? shape.min_nodes : shape.max_nodes;
}

void set_tasks(const Request& request, const Options& options, Shape& shape) {
  Need& need = shape.need;
  const std::int64_t cpus = divide_up(request.cpus, one_cpu);
  const int per_node = count_option(options, "ntasks-per-node");
  std::int64_t tasks = count_option(options, "ntasks");
  if (tasks == 0 && per_node > 0) tasks = std::int64_t{per_node} * shape.min_nodes;
  int per_task = count_option(options, "cpus-per-task");
  if (per_task == 0 && tasks == 0 && shape.max_nodes == 1 && !options.has("gpus-per-task")) tasks = 1;
  if (per_task == 0) per_task = tasks == 0 ? 1 : narrow(std::max<std::int64_t>(1, cpus / tasks));
  if (tasks == 0) tasks = std::max<std::int64_t>(shape.min_nodes, divide_up(cpus, per_task));

  shape.units = tasks;
  need.cpus_per_unit = per_task;
  need.min_cpus = std::max(per_task, count_option(options, "mincpus"));
  if (per_node > 0) {
    need.max_units = per_node;
    shape.min_nodes = std::max(shape.min_nodes, narrow(divide_up(tasks, per_node)));
    if (tasks == std::int64_t{per_node} * shape.min_nodes) need.min_units = per_node;
    // Fewer tasks than a node is to have still get the CPUs of them all.
    if (tasks < per_node) need.min_cpus = std::max(need.min_cpus, narrow(std::int64_t{per_node} * per_task));
  }
}

void set_gpus(const Request& request, const Options& options, std::int64_t default_cpus_per_gpu, Shape& shape) {
  Need& need = shape.need;
  need.gpus_per_node = count_option(options, "gpus-per-node");
  need.gpus_per_unit = need.gpus_per_node > 0 ? 0 : count_option(options, "gpus-per-task");
  const int total = narrow(number_option(options, "gpus", request.gpus));
  if (need.gpus_per_node == 0 && need.gpus_per_unit == 0 && total > 0) {
    const bool has_tasks = options.has("ntasks") || options.has("ntasks-per-node");
    if (shape.min_nodes == shape.max_nodes && total % shape.min_nodes == 0) {
      need.gpus_per_node = total / shape.min_nodes;
    } else if (has_tasks && total % shape.units == 0) {
      need.gpus_per_unit = narrow(total / shape.units);
    } else {
      // The GPUs become the units, and the CPUs follow them.
      const bool one_task_a_node = !has_tasks && shape.units == shape.min_nodes;
      need.cpus_per_unit = one_task_a_node ? 0 : narrow(divide_up(shape.cpus(), total));
      need.gpus_per_unit = need.min_units = 1;
      need.max_units = unbounded;
      shape.units = total;
    }
  }
  const std::int64_t asked = count_option(options, "cpus-per-gpu");
  const std::int64_t per_gpu = asked > 0 || options.has("cpus-per-task") ? asked : default_cpus_per_gpu;
  need.min_cpus = std::max(need.min_cpus, narrow(per_gpu * need.gpus_per_node));
  need.cpus_per_unit = std::max(need.cpus_per_unit, narrow(per_gpu * need.gpus_per_unit));
}

void set_memory_rule(MemoryRule rule, Need& need) {
  (rule.per_cpu ? need.memory_per_cpu : need.memory_per_node) = rule.mib;
  need.all_memory = rule.mib == 0;
}

const Node* node_with_least_memory(const Config& config, const Partition& partition) {
  const auto memory = [&](NodeId node) { return config.cluster.nodes[index(node)].memory_mib; };
  return partition.nodes.empty() ? nullptr
                                 : &config.cluster.nodes[index(std::ranges::min(partition.nodes, {}, memory))];
}

// sacct shows the default as if it had been asked for. Where none is set, that is a whole node's memory.
bool shows_default_memory(const Request& request, const Config& config, const Partition& partition,
                          const Shape& shape) {
  const MemoryRule rule = inherited(&JobDefaults::recorded_default_memory, config, partition);
  if (rule.mib > 0)
    return request.memory_mib == rule.mib * (rule.per_cpu ? divide_up(request.cpus, one_cpu) : shape.min_nodes);
  const Node* node = config.no_memory_by_default ? nullptr : node_with_least_memory(config, partition);
  return node != nullptr && request.memory_mib == node->memory_mib * shape.min_nodes;
}

// A total is divided so that it stays the same on any nodes. Whole nodes would multiply an amount for each CPU.
void set_total_memory(const Request& request, Shape& shape) {
  Need& need = shape.need;
  if (shape.min_nodes == shape.max_nodes || shape.units == 1) {
    need.memory_per_node = divide_up(request.memory_mib, shape.min_nodes);
  } else if (need.exclusive) {
    need.memory_per_unit = std::max<std::int64_t>(1, request.memory_mib / shape.units);
  } else {
    need.memory_per_cpu = std::max<std::int64_t>(1, request.memory_mib / divide_up(request.cpus, one_cpu));
  }
}

void set_memory(const Request& request, const Options& options, const Config& config, const Partition& partition,
                Shape& shape) {
  Need& need = shape.need;
  const auto set_per_gpu = [&](std::int64_t mib) {
    need.memory_per_node = mib * need.gpus_per_node;
    need.memory_per_unit = mib * need.gpus_per_unit;
  };
  const std::int64_t default_per_gpu = inherited(&JobDefaults::memory_mib_per_gpu, config, partition);
  if (options.has("mem")) {
    set_memory_rule({number_option(options, "mem"), false}, need);
  } else if (options.has("mem-per-cpu")) {
    set_memory_rule({number_option(options, "mem-per-cpu"), true}, need);
  } else if (options.has("mem-per-gpu") && shape.gpus() > 0) {
    set_per_gpu(number_option(options, "mem-per-gpu"));
  } else if (request.memory_mib > 0 && !shows_default_memory(request, config, partition, shape)) {
    set_total_memory(request, shape);
  } else if (default_per_gpu > 0 && shape.gpus() > 0) {
    set_per_gpu(default_per_gpu);
  } else {
    const MemoryRule rule = inherited(&JobDefaults::default_memory, config, partition);
    set_memory_rule(rule, need);
    shape.follows_new_default =
        request.memory_mib > 0 && rule != inherited(&JobDefaults::recorded_default_memory, config, partition);
    need.all_memory = need.all_memory && !config.no_memory_by_default;
  }
}

// MaxMemPerCPU refuses nothing: it gives the job more CPUs.
void apply_max_memory_per_cpu(std::int64_t most, const Node* whole_node, Need& need) {
  if (need.memory_per_cpu > most) {
    const std::int64_t factor = divide_up(need.memory_per_cpu, most);
    need.cpus_per_unit = narrow(need.cpus_per_unit * factor);
    need.min_cpus = narrow(need.min_cpus * factor);
    need.memory_per_cpu = divide_up(need.memory_per_cpu, factor);
  }
  need.min_cpus = std::max(need.min_cpus, narrow(divide_up(need.memory_per_node, most)));
  if (whole_node == nullptr) return;
  need.min_cpus =
      std::max(need.min_cpus, narrow(std::min(divide_up(whole_node->memory_mib, most), whole_node->cpus / one_cpu)));
}

Strategy strategy_of(const Shape& shape, const Options& options, const Config& config, const Partition& partition) {
  if (config.selection.granule == Granule::node) return Strategy::best_fit;
  if (options.has("spread-job")) return Strategy::spread;
  if (config.selection.least_loaded_nodes || partition.least_loaded_nodes) return Strategy::least_loaded;
  return config.selection.pack_serial_at_end && shape.cpus() == 1 ? Strategy::from_the_end : Strategy::best_fit;
}

}  // namespace

std::int64_t number_option(const Options& options, std::string_view name, std::int64_t otherwise) {
  const std::optional<std::string_view> text = options.find(name);
  return text ? std::llrint(parse_number(*text, "the option " + std::string(name), -4'294'967'295.0, 4'294'967'295.0))
              : otherwise;
}

Shape make_shape(const Request& request, const Options& options, const Config& config, const Partition& partition) {
  Shape shape;
  Need& need = shape.need;
  set_node_count(request, options, shape);
  set_tasks(request, options, shape);
  set_gpus(request, options, inherited(&JobDefaults::cpus_per_gpu, config, partition), shape);
  const bool asks_exclusive =
      options.find("exclusive") == "" || (options.find("exclusive") == "inferred" && !partition.recorded_rounding_up);
  need.exclusive = asks_exclusive || partition.exclusive || config.selection.granule == Granule::node;
  if (config.selection.schedules_memory) {
    set_memory(request, options, config, partition, shape);
    const MemoryRule most = inherited(&JobDefaults::max_memory, config, partition);
    const Node* whole_node = options.find("mem") == "0" ? node_with_least_memory(config, partition) : nullptr;
    if (most.per_cpu && most.mib > 0) apply_max_memory_per_cpu(most.mib, whole_node, need);
  }
  need.one_thread_per_core = count_option(options, "threads-per-core") == 1;
  need.one_task_per_core = !need.one_thread_per_core && need.cpus_per_unit == 1 &&
                           number_option(options, "ntasks-per-core", config.selection.one_task_per_core ? 1 : 0) == 1;

  // Each node runs at least one task. Where only a range of nodes is given, the tasks follow the nodes.
  const bool tasks_follow_nodes = shape.max_nodes != unbounded && !options.has("ntasks") && need.gpus_per_unit == 0 &&
                                  shape.units == std::int64_t{shape.min_nodes} * need.min_units;
  if (!tasks_follow_nodes) shape.max_nodes = std::min(shape.max_nodes, narrow(shape.units));
  if (partition.max_nodes && *partition.max_nodes >= shape.min_nodes)
    shape.max_nodes = std::min(shape.max_nodes, narrow(*partition.max_nodes));
  shape.min_nodes = std::min(shape.min_nodes, shape.max_nodes);
  shape.wanted_nodes = std::clamp(shape.wanted_nodes, shape.min_nodes, shape.max_nodes);
  if (shape.max_nodes == 1) need.min_units = narrow(shape.units);
  shape.strategy = strategy_of(shape, options, config, partition);
  return shape;
}

bool exceeds_max_memory(const Shape& shape, const Config& config, const Partition& partition) {
  const MemoryRule most = inherited(&JobDefaults::max_memory, config, partition);
  const Need& need = shape.need;
  const std::int64_t least_cpus =
      std::max<std::int64_t>(need.min_cpus, std::int64_t{need.min_units} * need.cpus_per_unit);
  return !most.per_cpu && most.mib > 0 && need.memory_per_node + need.memory_per_cpu * least_cpus > most.mib;
}

}  // namespace schedcast::slurm
