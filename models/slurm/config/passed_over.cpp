// The settings that the model does not read. To model one, read it with Fields and remove it here.
#include "models/slurm/config/passed_over.hpp"

#include <array>
#include <span>

#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

struct Row {
  Effect effect;
  std::string_view keys;
  std::string_view idle_values{};  // those under which the keys do nothing
};

constexpr std::string_view off = "no off false 0";
constexpr std::string_view no_limit = "-1 UNLIMITED INFINITE";

constexpr std::array cluster_rows{
    Row{Effect::unmodelled, "PreemptType", "preempt/none"},
    Row{Effect::unmodelled, "PreemptMode", "OFF"},
    Row{Effect::unmodelled, "PreemptExemptTime", "00:00:00 0 -1 NONE"},
    Row{Effect::unmodelled, "TopologyPlugin", "topology/none topology/default topology/flat"},
    Row{Effect::unmodelled, "SuspendTime", "-1 INFINITE NONE"},
    Row{Effect::unmodelled, "CompleteWait ResvOverRun", "0"},
    Row{Effect::unmodelled, "FastSchedule", "1 2"},
    Row{Effect::unmodelled, "MCSPlugin", "mcs/none"},
    Row{Effect::unmodelled, "PrioritySiteFactorPlugin", "site_factor/none"},
    Row{Effect::unmodelled, "BurstBufferType", "burst_buffer/none"},
    Row{Effect::unmodelled, "PowerPlugin", "power/none"},
    Row{Effect::unmodelled, "AllowSpecResourcesUsage", off},
    Row{Effect::unmodelled,
        "CliFilterPlugins Epilog EpilogSlurmctld JobSubmitPlugins Licenses NodeFeaturesPlugins PreemptParameters "
        "Prolog PrologSlurmctld RequeueExit RequeueExitHold",
        "none"},
    // A trace has only the jobs that these let through, and shows how they ended.
    Row{Effect::unlisted, "MaxArraySize", "1001"},
    Row{Effect::unlisted, "MaxJobCount", "10000"},
    Row{Effect::unlisted, "MaxTasksPerNode", "512"},
    Row{Effect::unlisted, "DisableRootJobs InactiveLimit", off},
    // These only tune something that is listed when it is on.
    Row{Effect::unlisted, "SchedulerTimeSlice SuspendTimeout", "30"},
    Row{Effect::unlisted, "ResumeTimeout SuspendRate", "60"},
    Row{Effect::unlisted, "ResumeRate", "300"},
    Row{Effect::unlisted,
        "DependencyParameters MCSParameters PowerParameters PriorityParameters PrioritySiteFactorParameters "
        "SuspendExcNodes SuspendExcParts SuspendExcStates TopologyParam"},
    Row{Effect::none,
        "AccountingStorageBackupHost AccountingStorageExternalHost AccountingStorageHost AccountingStorageLoc "
        "AccountingStorageParameters AccountingStoragePass AccountingStoragePort AccountingStorageTRES "
        "AccountingStorageType AccountingStorageUser AccountingStore* AcctGather* Auth* BackupAddr BackupController "
        "BatchStartTimeout Bcast* CacheGroups Certgen* Certmgr* CheckpointType ClusterName CommunicationParameters "
        "ControlAddr ControlMachine CoreSpecPlugin CpuFreq* CredType CryptoType DataParserParameters DebugFlags "
        "DefaultStorage* EioTimeout EpilogMsgTime EpilogTimeout ExtSensors* FederationParameters FirstJobId "
        "GetEnvTimeout GpuFreqDef GresTypes GroupUpdate* HASH_VAL HashPlugin HealthCheck* HttpParserType "
        "InteractiveStepOptions JobAcctGather* JobCheckpointDir JobComp* JobContainerType JobCredential* JobFileAppend "
        "KeepAliveTime KillOnBadExit Launch* Layouts LicensesUsed LogTimeFormat Mail* MaxBatchRequeue MaxDBDMsgs "
        "MaxJobId MaxNodeCount MaxStepCount MemLimitEnforce MessageTimeout MetricsType MinJobAge Mpi* "
        "MsgAggregationParams MULTIPLE_SLURMD NamespaceType NEXT_JOB_ID PluginDir PlugStackConfig PrEp* PrivateData "
        "ProctrackType PrologEpilogTimeout PrologFlags PrologTimeout Propagate* RebootProgram ReconfigFlags "
        "ResumeFailProgram ResumeProgram ResvEpilog ResvProlog ReturnToService RoutePlugin SallocDefaultCommand "
        "SbcastParameters SchedulerPort SchedulerRootFilter ScronParameters SLURM_CONF Slurmctld* Slurmd* "
        "SlurmSchedLog* SlurmUser Srun* StateSaveLocation SuspendProgram SwitchParameters SwitchType TaskEpilog "
        "TaskPlugin* TaskProlog TCPTimeout TLS* TmpFS TrackWCKey TreeWidth UnkillableStep* UrlParserType UsePAM "
        "VSizeFactor WaitTime X11Parameters "
        "PriorityFlags.CALCULATE_RUNNING PriorityFlags.FAIR_TREE "
        // These lay out tasks inside an allocation.
        "SelectTypeParameters.CR_CORE_DEFAULT_DIST_BLOCK SelectTypeParameters.CR_Pack_Nodes"},
};

constexpr std::string_view scheduler_parameters = "SchedulerParameters.";

constexpr std::array scheduler_parameter_rows{
    Row{Effect::unmodelled,
        "assoc_limit_stop bf_allow_magnetic_slot bf_busy_nodes bf_hetjob_immediate bf_hetjob_prio bf_licenses "
        "bf_running_job_reserve bf_topopt_enable bf_topopt_iterations delay_boot kill_invalid_depend preempt_* "
        "reduce_completing_frag time_min_as_soft_limit",
        off},
    // A simulated pass takes no time.
    Row{Effect::unlisted,
        "bf_continue bf_max_time bf_yield_interval bf_yield_rpc_cnt bf_yield_sleep build_queue_timeout max_rpc_cnt "
        "max_sched_time sched_min_interval",
        "no off false"},
    // Every job waits for the controller's loop, whether or not these are set.
    Row{Effect::unlisted, "defer defer_batch", "no off false"},
    Row{Effect::unlisted,
        "allow_zero_lic bb_array_stage_cnt correspond_after_task_cnt enable_user_top Ignore_NUMA "
        "ignore_constraint_validation ignore_prefer_validation max_array_tasks max_depend_depth max_switch_wait "
        "requeue_delay spec_cores_first",
        "no off false"},
    Row{Effect::none,
        "disable_hetjob_steps disable_job_shrink enable_hetjob_steps enable_job_state_cache extra_constraints "
        "max_script_size max_submit_line_size no_backup_scheduling no_env_cache nohold_on_prolog_fail "
        "requeue_setup_env_fail salloc_wait_nodes sbatch_wait_nodes step_retry_count step_retry_time whole_hetjob"},
};

constexpr std::array node_rows{
    Row{Effect::unmodelled, "RestrictedCoresPerGPU Topology", "0"},
    Row{Effect::unlisted, "TmpDisk", "0"},
    Row{Effect::none, "BcastAddr CpuBind NodeAddr NodeHostname Port Reason"},
};

constexpr std::array partition_rows{
    Row{Effect::unmodelled, "AllowGroups", "ALL"},
    Row{Effect::unmodelled, "Alternate OverSubscribe QOS SelectTypeParameters.* Topology"},
    Row{Effect::unmodelled, "Exclusive ExclusiveTopo ExclusiveUser GraceTime PowerDownOnIdle ReqResv RootOnly", off},
    Row{Effect::unmodelled, "MaxCPUsPerNode MaxCPUsPerSocket", no_limit},
    Row{Effect::unmodelled, "OverTimeLimit", "NONE"},
    Row{Effect::unmodelled, "PreemptMode"},
    Row{Effect::unmodelled, "SuspendTime", "-1 INFINITE GLOBAL NONE"},
    Row{Effect::unlisted, "AllocNodes", "ALL"},
    Row{Effect::unlisted, "DisableRootJobs", off},
    Row{Effect::unlisted, "ResumeTimeout SuspendTimeout", "GLOBAL"},
    Row{Effect::none, "CpuBind Hidden"},
};

constexpr std::string_view limits =
    "GrpCPU* GrpJobs GrpJobsAccrue GrpMem* GrpNodes GrpSubmit GrpTRES* GrpWall MaxCPU* MaxJobs* MaxNodes* MaxSubmit* "
    "MaxTRES* MaxWall MinCPUs* MinPrioThres* MinTRES*";

constexpr std::array association_rows{
    Row{Effect::limit, limits, no_limit},
    Row{Effect::unmodelled, "RawUsage"},
    Row{Effect::none,
        "Admin* Comment Coord* DefaultWCKey DefWCKey Descr* Flags ID LFT Lineage Org* ParentID ParID RGT WCKey*"},
};

constexpr std::array qos_rows{
    Row{Effect::limit, limits, no_limit},
    Row{Effect::limit, "LimitFactor UsageThreshold", "-1"},
    Row{Effect::unmodelled, "Flags Preempt RawUsage"},
    Row{Effect::unmodelled, "PreemptMode", "cluster"},
    Row{Effect::unmodelled, "GraceTime PreemptExemptTime", "00:00:00 0 -1"},
    Row{Effect::none, "Descr* ID"},
};

std::span<const Row> rows_of(Scope scope) {
  constexpr std::array<std::span<const Row>, 5> tables{cluster_rows, node_rows, partition_rows, association_rows,
                                                       qos_rows};
  return tables[index(scope)];
}

}  // namespace

Effect effect_of(Scope scope, std::string_view key, std::string_view value) {
  const bool is_parameter =
      scope == Scope::cluster && same_word(key.substr(0, scheduler_parameters.size()), scheduler_parameters);
  if (is_parameter) key.remove_prefix(scheduler_parameters.size());
  for (const Row& row : is_parameter ? scheduler_parameter_rows : rows_of(scope)) {
    if (!is_one_of(key, row.keys)) continue;
    return is_blank(value) || is_one_of(value, row.idle_values) ? Effect::none : row.effect;
  }
  // Each release lists some new settings that nobody has set.
  return value == "(null)" ? Effect::none : Effect::unknown;
}

std::vector<std::string_view> passed_over_keys(Scope scope) {
  std::vector<std::string_view> keys;
  for (const Row& row : rows_of(scope)) {
    for (std::string_view key : split(row.keys, " ")) keys.push_back(key.substr(0, key.find('*')));
  }
  return keys;
}

}  // namespace schedcast::slurm
