#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "models/slurm/config/site.hpp"

// Each adds what it reads to a Site, and throws InputError.
namespace schedcast::slurm {

// Finds the policy's files, and reads each with one of the readers below.
[[nodiscard]] Site read_site(const Policy& policy, const BindOptions& options);
// The file of that name, or its compressed copy.
[[nodiscard]] std::optional<std::filesystem::path> find_file(const std::filesystem::path& path);

void read_slurm_conf(const std::filesystem::path& path, Site& site);
void read_gres_conf(const std::filesystem::path& path, Site& site);
// `scontrol show` config, nodes, partition and reservation, in any mix. A node that is out of service becomes an event.
void read_scontrol_listing(const std::filesystem::path& path, const Calendar& calendar, Site& site);

void read_sacctmgr_dump(const std::filesystem::path& path, Site& site);
void read_sacctmgr_script(const std::filesystem::path& path, Site& site);
// `sacctmgr show`, parsable or in columns.
void read_association_listing(const std::filesystem::path& path, Site& site);
void read_user_listing(const std::filesystem::path& path, Site& site);
void read_qos_listing(const std::filesystem::path& path, Site& site);
void read_event_listing(const std::filesystem::path& path, const Calendar& calendar, Site& site);

// What a node's state, such as "IDLE+DRAIN" or "DOWN*", does to jobs.
[[nodiscard]] std::optional<OutageKind> outage_of(std::string_view state);

// The built-in policy, on the policy's nodes or on made-up ones.
void add_built_in(const Policy& policy, const Trace& trace, const BindOptions& options, Site& site);
// Takes accounts, users and QOS from the trace where the site defines none.
void complete_from_trace(const Trace& trace, Site& site);

void apply_set(const Policy& policy, Site& site);

}  // namespace schedcast::slurm
