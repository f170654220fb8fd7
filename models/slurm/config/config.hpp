#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/model.hpp"
#include "sim/cluster.hpp"

// What the model needs of a site's Slurm configuration. Members start at Slurm's defaults; those that differ between
// releases start at the newest release's.
namespace schedcast::slurm {

struct Release {
  int year = 26;
  int month = 5;
  auto operator<=>(const Release&) const = default;
};

// A TRES, in lower case ("cpu", "mem", "node", "gres/gpu", "gres/gpu:a100"), to its weight.
using TresWeights = std::map<std::string, double>;

// DefMemPerCPU or DefMemPerNode, and likewise for the maximum.
struct MemoryRule {
  std::int64_t mib = 0;  // 0 where it is not set
  bool per_cpu = false;
  bool operator==(const MemoryRule&) const = default;
};

// Set for the cluster, and overridden by a partition where that sets one.
struct JobDefaults {
  MemoryRule default_memory;
  MemoryRule recorded_default_memory;  // what the trace's jobs were given: the baseline's, before any `set`
  MemoryRule max_memory;
  std::int64_t cpus_per_gpu = 0;
  std::int64_t memory_mib_per_gpu = 0;
};

enum class Granule : std::uint8_t { cpu, core, socket, node };  // `node` is select/linear

struct Selection {
  Granule granule = Granule::core;
  bool schedules_memory = true;
  bool least_loaded_nodes = false;
  bool one_task_per_core = false;
  bool pack_serial_at_end = false;
};

enum class PartitionState : std::uint8_t { up, down, drain, inactive };

struct Partition {
  std::string name;
  std::vector<NodeId> nodes;
  bool is_default = false;
  PartitionState state = PartitionState::up;
  std::int64_t tier = 1;
  std::int64_t job_factor = 1;
  std::optional<Duration> max_time;
  std::optional<Duration> default_time;
  std::int64_t min_nodes = 0;
  std::optional<std::int64_t> max_nodes;
  bool exclusive = false;  // OverSubscribe=EXCLUSIVE
  // Whether the trace's jobs got whole sockets or nodes here without asking, which explains their surplus CPUs.
  bool recorded_rounding_up = false;
  bool least_loaded_nodes = false;
  JobDefaults defaults;
  TresWeights billing_weights;              // memory per MiB
  std::vector<std::string> allow_accounts;  // empty for all
  std::vector<std::string> deny_accounts;
  std::vector<std::string> allow_qos;  // empty for all
  std::vector<std::string> deny_qos;
};

// SchedulerParameters. A count of 0 means no limit, as in Slurm.
struct MainScheduler {
  std::optional<Duration> interval = 60s;  // none turns the main scheduler off
  Duration batch_delay = 3s;
  std::int64_t queue_depth = 100;
  std::int64_t partition_job_depth = 0;
  std::int64_t max_job_start = 0;
};

struct Backfill {
  std::optional<Duration> interval = 30s;  // none under sched/builtin, or bf_interval=-1
  Duration window = 24h;
  Duration resolution = 60s;
  Duration window_linear{};
  std::int64_t max_job_test = 500;
  std::int64_t max_job_user = 0;
  std::int64_t max_job_part = 0;
  std::int64_t max_job_assoc = 0;
  std::int64_t max_job_user_part = 0;
  std::int64_t max_job_start = 0;
  std::optional<std::int64_t> node_space_size;  // max_job_test unless set
  std::int64_t max_job_array_resv = 20;
  Duration min_age_reserve{};
  std::int64_t min_prio_reserve = 0;
  std::int64_t job_part_count_reserve = 0;
  bool one_resv_per_job = false;
};

enum class FairShareKind : std::uint8_t { fair_tree, classic, depth_oblivious };
enum class UsageReset : std::uint8_t { none, daily, weekly, monthly, quarterly, yearly };

struct Priority {
  bool multifactor = true;
  FairShareKind fair_share = FairShareKind::fair_tree;
  Duration half_life = std::chrono::days{7};  // 0 for no decay
  Duration calc_period = 5min;
  Duration max_age = std::chrono::days{7};
  UsageReset usage_reset = UsageReset::none;
  double dampening = 1;
  bool favor_small = false;

  double weight_age = 0;
  double weight_assoc = 0;
  double weight_fair_share = 0;
  double weight_job_size = 0;
  double weight_partition = 0;
  double weight_qos = 0;
  TresWeights weight_tres;

  // PriorityFlags.
  bool accrue_always = false;
  bool increase_only = false;
  bool max_tres = false;
  bool max_tres_gres = false;
  bool small_relative_to_time = false;
  bool raw_assoc = false;  // NO_NORMAL_ASSOC, and so on
  bool raw_partition = false;
  bool raw_qos = false;
  bool raw_tres = false;
};

struct Qos {
  std::string name;
  std::int64_t priority = 0;
  double usage_factor = 1;
};

// An account, or a user in an account. What it inherits from its ancestors is already filled in.
struct Association {
  std::string account;
  std::string user;                        // empty for an account
  std::string partition;                   // empty for any
  std::size_t parent = 0;                  // an earlier entry; the root, entry 0, is its own
  std::optional<std::int64_t> shares = 1;  // none for fairshare=parent
  std::int64_t priority = 0;
  std::vector<std::string> qos;  // those allowed; empty if the files do not say
  std::string default_qos;
  bool is_default = false;  // the user's default account
};

// AccountingStorageEnforce, with what each word implies.
struct Enforcement {
  bool associations = false;
  bool limits = false;
  bool qos = false;
};

enum class PartitionLimitCheck : std::uint8_t { no, any, all };  // EnforcePartLimits

struct Config {
  Release release;
  // In the controller's order. A node's `cpus` are its CPUs as Slurm counts them, so `threads_per_core` is 1 where
  // CPUs= counts cores. Specialised cores and memory are left out. The policy's changes are applied.
  Cluster cluster;
  std::vector<std::int64_t> node_weights;
  std::vector<Partition> partitions;

  // The built-in policy knows no site, so it asks less of a job.
  bool any_queue = false;             // whatever queue a job names is the one partition
  bool cpus_only = false;             // the nodes are made up: memory, GPUs and features are not scheduled
  bool no_memory_by_default = false;  // where no default is set, a job gets no memory and not all of its node's

  Selection selection;
  JobDefaults defaults;
  PartitionLimitCheck partition_limit_check = PartitionLimitCheck::no;
  MainScheduler main;
  Backfill backfill;
  Priority priority;
  std::optional<Duration> over_time_limit = 0s;  // none for UNLIMITED
  Duration kill_wait = 30s;
  bool job_requeue = true;

  Enforcement enforce;
  // Parents come before their children, and siblings as the controller has them. Never empty: see read_config.
  std::vector<Association> associations;
  std::vector<Qos> qos;  // has "normal"
  // When slurmctld last started, if the files tell. Its timers count from then.
  std::optional<Instant> controller_start;
  // For the midnight of PriorityUsageResetPeriod, if there is one and the files give the site's zone.
  std::optional<Calendar> site_calendar;

  std::vector<SettingValue> settings;
  std::vector<Unmodelled> unmodelled;
  std::vector<Note> notes;
};

}  // namespace schedcast::slurm
