// The cluster-wide settings of slurm.conf.
#include <fmt/format.h>

#include <array>

#include "models/slurm/config/interpret.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

// From this release on, the defaults are priority/multifactor and select/cons_tres.
constexpr Release new_defaults{23, 11};
constexpr Release oldest_known{22, 5};

Release parse_release(std::string_view text, std::string_view what) {
  const std::vector<std::string_view> parts = split(text, ".");
  if (parts.size() < 2 || parts[0].size() != 2 || parts[1].size() != 2) {
    throw ValueError(fmt::format("{} is {}", what, quote(text)), "give a release such as 22.05 or 24.11.5");
  }
  return {static_cast<int>(parse_count(parts[0], what)), static_cast<int>(parse_count(parts[1], what, 12))};
}

std::string show_release(const Release& release) { return fmt::format("{}.{:02}", release.year, release.month); }

void read_release(Fields& fields, const Sources& sources, Config& config) {
  fields.read("Release", config.release, {parse_release, show_release});
  const std::string newest = show_release({});
  if (sources.site.cluster.find("Release") == nullptr && sources.policy.config) {
    config.notes.push_back({.text = fmt::format("The files do not give Slurm's release, so {} is assumed; "
                                                "the setting Release, as in Release=22.05, gives another.",
                                                newest)});
  } else if (config.release < oldest_known || config.release > Release{}) {
    config.notes.push_back({.text = fmt::format("Slurm {} is outside the modelled releases, {} to {}, so the rules and "
                                                "defaults of the nearest are used.",
                                                show_release(config.release), show_release(oldest_known), newest)});
  }
}

struct Resource {
  std::string_view name;
  Granule granule;
  bool memory;
};
constexpr std::array<Resource, 7> resources{{
    {"CR_CPU", Granule::cpu, false},
    {"CR_CPU_Memory", Granule::cpu, true},
    {"CR_Core", Granule::core, false},
    {"CR_Core_Memory", Granule::core, true},
    {"CR_Socket", Granule::socket, false},
    {"CR_Socket_Memory", Granule::socket, true},
    {"CR_Memory", Granule::node, true},
}};

void read_selection(Fields& fields, const Section& cluster, Config& config) {
  Selection& selection = config.selection;
  bool linear = config.release < new_defaults;
  fields.choose<bool>("SelectType", linear,
                      {{"select/cons_tres", false}, {"select/cons_res", false}, {"select/linear", true}});
  const Resource* chosen = nullptr;
  for (const Resource& resource : resources) {
    const std::string key = fmt::format("SelectTypeParameters.{}", resource.name);
    if (!fields.flag(key)) continue;
    if (chosen != nullptr) {
      throw InputError(cluster.find(key)->where,
                       fmt::format("SelectTypeParameters has both {} and {}", chosen->name, resource.name),
                       "give the whole list, with one of them");
    }
    if (!linear && resource.granule == Granule::node) {
      throw InputError(cluster.find(key)->where, "CR_Memory is modelled for select/linear only",
                       "use CR_CPU_Memory or CR_Core_Memory");
    }
    chosen = &resource;
  }
  selection.schedules_memory = chosen != nullptr ? chosen->memory : !linear;
  selection.granule = linear ? Granule::node : chosen != nullptr ? chosen->granule : Granule::core;
  const auto* in_effect = std::ranges::find_if(resources, [&](const Resource& resource) {
    return resource.granule == selection.granule && resource.memory == selection.schedules_memory;
  });
  fields.show("SelectTypeParameters", std::string(in_effect != resources.end() ? in_effect->name : "whole nodes"));
  fields.read("SelectTypeParameters.CR_LLN", selection.least_loaded_nodes, as::yes_or_no);
  fields.read("SelectTypeParameters.CR_ONE_TASK_PER_CORE", selection.one_task_per_core, as::yes_or_no);
  fields.read("SchedulerParameters.pack_serial_at_end", selection.pack_serial_at_end, as::yes_or_no);
}

// The ranges of slurm.conf(5).
struct Range {
  std::string_view key;
  double least;
  double most;
};
constexpr std::array<Range, 7> ranges{{
    {"SchedulerParameters.bf_interval", 1, 10'800},
    {"SchedulerParameters.bf_max_job_test", 1, 1'000'000},
    {"SchedulerParameters.bf_node_space_size", 2, 2'000'000},
    {"SchedulerParameters.bf_resolution", 1, 3600},
    {"SchedulerParameters.bf_window", 1, 43'200},
    {"SchedulerParameters.sched_interval", 1, 1e9},
    {"FairShareDampeningFactor", 1, 65'535},
}};

// Slurm starts with such a value in its files, so we do too. One that is being tried out is refused.
Section without_values_out_of_range(Section cluster, std::vector<Note>& notes) {
  for (const auto& [key, least, most] : ranges) {
    const Entry* entry = cluster.find(key);
    const std::optional<double> value = to_number(cluster.value(key));
    if (!value || (*value >= least && *value <= most) || (*value == -1 && key.ends_with("interval"))) continue;
    const std::string fault = fmt::format("{} is {}, outside Slurm's range", key, entry->value);
    if (entry->from_set) throw InputError(entry->where, fault, fmt::format("give from {} to {}", least, most));
    notes.push_back({.text = fmt::format("{}: {}, so the default is used.", entry->where.text(), fault)});
    cluster.erase(key);
  }
  return cluster;
}

Duration parse_minutes(std::string_view text, std::string_view what) {
  return std::chrono::minutes{parse_count(text, what)};
}

void read_schedulers(Fields& fields, MainScheduler& main, Backfill& backfill) {
  const auto read = [&]<class Value>(std::string_view name, Value& target, const Format<Value>& format) {
    fields.read(fmt::format("SchedulerParameters.{}", name), target, format);
  };
  read("sched_interval", main.interval, as::seconds_or_off);
  read("batch_sched_delay", main.batch_delay, as::seconds);
  read("default_queue_depth", main.queue_depth, as::count);
  read("partition_job_depth", main.partition_job_depth, as::count);
  read("sched_max_job_start", main.max_job_start, as::count);

  read("bf_interval", backfill.interval, as::seconds_or_off);
  read("bf_window", backfill.window, {parse_minutes, as::time.show});
  read("bf_resolution", backfill.resolution, as::seconds);
  read("bf_window_linear", backfill.window_linear, as::seconds);
  read("bf_max_job_test", backfill.max_job_test, as::count);
  read("bf_max_job_user", backfill.max_job_user, as::count);
  read("bf_max_job_part", backfill.max_job_part, as::count);
  read("bf_max_job_assoc", backfill.max_job_assoc, as::count);
  read("bf_max_job_user_part", backfill.max_job_user_part, as::count);
  read("bf_max_job_start", backfill.max_job_start, as::count);
  read("bf_node_space_size", backfill.node_space_size,
       {as::count_or_unlimited.parse, [](const auto& size) { return size ? format_count(*size) : "bf_max_job_test"; }});
  read("bf_max_job_array_resv", backfill.max_job_array_resv, as::count);
  read("bf_min_age_reserve", backfill.min_age_reserve, as::seconds);
  read("bf_min_prio_reserve", backfill.min_prio_reserve, as::count);
  read("bf_job_part_count_reserve", backfill.job_part_count_reserve, as::count);
  read("bf_one_resv_per_job", backfill.one_resv_per_job, as::yes_or_no);

  bool backfills = true;
  fields.choose<bool>("SchedulerType", backfills, {{"sched/backfill", true}, {"sched/builtin", false}});
  if (!backfills) backfill.interval.reset();
  if (backfill.interval) return;
  for (const char* cut_off :
       {"bf_continue", "bf_max_time", "bf_yield_interval", "bf_yield_rpc_cnt", "bf_yield_sleep"}) {
    fields.pass_over_as_moot(fmt::format("SchedulerParameters.{}", cut_off));
  }
}

void read_priority_flags(Fields& fields, Priority& priority) {
  const auto read = [&](std::string_view name, bool& on) {
    fields.read(fmt::format("PriorityFlags.{}", name), on, as::yes_or_no);
  };
  read("ACCRUE_ALWAYS", priority.accrue_always);
  read("INCR_ONLY", priority.increase_only);
  read("MAX_TRES", priority.max_tres);
  read("MAX_TRES_GRES", priority.max_tres_gres);
  read("SMALL_RELATIVE_TO_TIME", priority.small_relative_to_time);
  priority.raw_assoc = priority.raw_partition = priority.raw_qos = priority.raw_tres =
      fields.flag("PriorityFlags.NO_NORMAL_ALL");
  read("NO_NORMAL_ASSOC", priority.raw_assoc);
  read("NO_NORMAL_PART", priority.raw_partition);
  read("NO_NORMAL_QOS", priority.raw_qos);
  read("NO_NORMAL_TRES", priority.raw_tres);

  bool depth_oblivious = false;
  read("DEPTH_OBLIVIOUS", depth_oblivious);
  const bool classic = fields.flag("PriorityFlags.NO_FAIR_TREE") || depth_oblivious;
  fields.show("PriorityFlags.NO_FAIR_TREE", as::yes_or_no.show(classic));
  if (classic) priority.fair_share = depth_oblivious ? FairShareKind::depth_oblivious : FairShareKind::classic;
}

void read_priority(Fields& fields, const Section& cluster, Config& config) {
  Priority& priority = config.priority;
  priority.multifactor = config.release >= new_defaults;
  fields.choose<bool>("PriorityType", priority.multifactor,
                      {{"priority/multifactor", true}, {"priority/basic", false}});
  fields.read("PriorityDecayHalfLife", priority.half_life, as::time);
  fields.read("PriorityCalcPeriod", priority.calc_period, as::time);
  if (priority.calc_period == 0s) {
    throw InputError(cluster.find("PriorityCalcPeriod")->where, "PriorityCalcPeriod is 0", "give at least 1 minute");
  }
  fields.read("PriorityMaxAge", priority.max_age, as::time);
  fields.choose<UsageReset>("PriorityUsageResetPeriod", priority.usage_reset,
                            {{"NONE", UsageReset::none},
                             {"NOW", UsageReset::none},  // a replay starts with no usage
                             {"DAILY", UsageReset::daily},
                             {"WEEKLY", UsageReset::weekly},
                             {"MONTHLY", UsageReset::monthly},
                             {"QUARTERLY", UsageReset::quarterly},
                             {"YEARLY", UsageReset::yearly}});
  fields.read("FairShareDampeningFactor", priority.dampening, as::number);
  fields.read("PriorityFavorSmall", priority.favor_small, as::yes_or_no);
  fields.read("PriorityWeightAge", priority.weight_age, as::number);
  fields.read("PriorityWeightAssoc", priority.weight_assoc, as::number);
  fields.read("PriorityWeightFairshare", priority.weight_fair_share, as::number);
  fields.read("PriorityWeightJobSize", priority.weight_job_size, as::number);
  fields.read("PriorityWeightPartition", priority.weight_partition, as::number);
  fields.read("PriorityWeightQOS", priority.weight_qos, as::number);
  fields.read_weights("PriorityWeightTRES", priority.weight_tres);
  read_priority_flags(fields, priority);
}

void read_enforcement(Fields& fields, Enforcement& enforce) {
  constexpr std::array<std::string_view, 9> words{"associations", "limits", "qos",     "safe", "wckeys",
                                                  "all",          "nojobs", "nosteps", "none"};
  const Entry* entry = fields.take("AccountingStorageEnforce");
  const std::string given = lower(entry != nullptr ? entry->value : "");
  bool safe = false;
  for (const std::string_view word : split(given, ",")) {
    if (std::ranges::count(words, word) == 0 && !is_one_of(word, "0 1 2")) {
      throw InputError(entry->where, fmt::format("AccountingStorageEnforce has {}", quote(word)), suggest(word, words));
    }
    enforce.associations |= !is_one_of(word, "none nojobs nosteps 0");
    enforce.limits |= is_one_of(word, "limits safe all 2");
    enforce.qos |= is_one_of(word, "qos all");
    safe |= is_one_of(word, "safe all");
  }
  fields.show("AccountingStorageEnforce", fmt::format("{}{}{}", enforce.associations ? "associations" : "none",
                                                      enforce.limits ? ",limits" : "", enforce.qos ? ",qos" : ""));
  if (safe) fields.add_unmodelled({"AccountingStorageEnforce.safe", "yes", entry->where}, false);
}

}  // namespace

void interpret_cluster(const Sources& sources, Config& config) {
  const Section cluster = without_values_out_of_range(sources.site.cluster, config.notes);
  Fields fields(cluster, "", sources.waived, config);
  read_release(fields, sources, config);
  read_selection(fields, cluster, config);
  read_schedulers(fields, config.main, config.backfill);
  read_priority(fields, cluster, config);
  if (const std::optional<Entry>& zone = sources.site.zone; zone && config.priority.usage_reset != UsageReset::none) {
    config.site_calendar = located(zone->where, [&] { return Calendar(zone->value); });
  }
  read_enforcement(fields, config.enforce);
  fields.read_job_defaults(config.defaults);
  fields.choose<PartitionLimitCheck>("EnforcePartLimits", config.partition_limit_check,
                                     {{"NO", PartitionLimitCheck::no},
                                      {"0", PartitionLimitCheck::no},
                                      {"ANY", PartitionLimitCheck::any},
                                      {"YES", PartitionLimitCheck::any},
                                      {"1", PartitionLimitCheck::any},
                                      {"ALL", PartitionLimitCheck::all}});
  fields.read("OverTimeLimit", config.over_time_limit, as::time_or_unlimited);
  fields.read("KillWait", config.kill_wait, as::seconds);
  fields.read("JobRequeue", config.job_requeue, as::yes_or_no);
  fields.finish();
}

}  // namespace schedcast::slurm
