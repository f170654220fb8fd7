#pragma once

#include "sim/reason.hpp"

// Slurm's own codes for jobs that wait, and its own messages for those that it refuses.
namespace schedcast::slurm::reasons {

inline constexpr Reason resources{"Resources", "is next in its partition, and waits for resources"};
inline constexpr Reason priority{"Priority", "waits behind jobs of higher priority"};
inline constexpr Reason nodes_not_available{"ReqNodeNotAvail",
                                            "needs nodes that are down, drained or kept for another partition's job"};
inline constexpr Reason partition_time_limit{"PartitionTimeLimit", "asks for more time than its partition allows"};
inline constexpr Reason partition_node_limit{"PartitionNodeLimit", "asks for a node count that its partition forbids"};
inline constexpr Reason partition_config{"PartitionConfig", "asks for more CPUs than its partition has"};
inline constexpr Reason partition_down{"PartitionDown", "is in a partition that is down"};
inline constexpr Reason account_not_allowed{"AccountNotAllowed", "has an account that its partition does not allow"};
inline constexpr Reason qos_not_allowed{"QOSNotAllowed", "has a QOS that its partition does not allow"};
inline constexpr Reason max_memory{"MaxMemPerLimit", "asks for more memory than MaxMemPerNode"};
inline constexpr Reason begin_time{"BeginTime", schedcast::reasons::begin_time.meaning};
inline constexpr Reason held{"JobHeldUser", schedcast::reasons::held.meaning};
inline constexpr Reason dependency{"Dependency", schedcast::reasons::dependency.meaning};
inline constexpr Reason dependency_never_satisfied{"DependencyNeverSatisfied",
                                                   schedcast::reasons::dependency_never_satisfied.meaning};
inline constexpr Reason array_limit{"JobArrayTaskLimit", schedcast::reasons::array_limit.meaning};
inline constexpr Reason node_down{"NodeDown", schedcast::reasons::node_failure.meaning};

inline constexpr Reason invalid_partition{"Invalid partition name specified",
                                          "names a partition that does not exist, or none where there is no default"};
inline constexpr Reason partition_closed{"Required partition not available (inactive or drain)",
                                         "names a partition that takes no jobs"};
inline constexpr Reason invalid_account{"Invalid account or account/partition combination specified",
                                        "has a user and account with no association"};
inline constexpr Reason invalid_qos{"Invalid qos specification",
                                    "names a QOS that does not exist or is not its user's"};
inline constexpr Reason invalid_feature{"Invalid feature specification", "names features that no node has"};
inline constexpr Reason invalid_node_name{"Invalid node name specified", "names a node that does not exist"};
inline constexpr Reason nodes_elsewhere{"Requested nodes not in this partition", "names a node outside its partition"};
inline constexpr Reason invalid_gres{"Invalid generic resource (gres) specification", "asks for fewer GPUs than nodes"};
inline constexpr Reason invalid_time_limit{"Requested time limit is invalid (missing or exceeds some limit)",
                                           partition_time_limit.meaning};
inline constexpr Reason invalid_node_count{"Node count specification invalid", partition_node_limit.meaning};
inline constexpr Reason too_many_cpus{"More processors requested than permitted", partition_config.meaning};
inline constexpr Reason account_refused{invalid_account.code, account_not_allowed.meaning};
inline constexpr Reason qos_refused{invalid_qos.code, qos_not_allowed.meaning};
inline constexpr Reason no_such_configuration{"Requested node configuration is not available",
                                              "needs CPUs, memory or GPUs that its partition's nodes cannot give"};

}  // namespace schedcast::slurm::reasons
