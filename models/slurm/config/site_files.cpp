// Finds a site's files by name, tells what they are by content, and reads them in the right order.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/slurm/config/read_config.hpp"
#include "models/slurm/config/readers.hpp"
#include "sim/text/line_reader.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 5> compressions{"", ".xz", ".gz", ".zst", ".bz2"};

enum class Content : std::uint8_t {
  unknown,
  empty,
  slurm_conf,
  gres_conf,
  scontrol,
  dump,
  associations,
  users,
  qos,
  events,
  script,
};

using Files = std::map<Content, std::vector<fs::path>>;

std::string plain_name(const fs::path& path) {
  const bool packed = std::ranges::count(compressions, path.extension().string()) > 0;
  return (packed ? path.stem() : path.filename()).string();
}

Content listing_of(std::string_view header) {
  const std::vector<std::string_view> words = split(header, "| \t");
  const auto has = [&](std::string_view column) {
    return std::ranges::any_of(words, [&](std::string_view word) { return is_one_of(word, column); });
  };
  if (has("NodeName") && has("TimeStart") && has("TimeEnd") && has("State")) return Content::events;
  if (has("Account") && has("User")) return Content::associations;
  if (has("User") && has("Acct DefaultAccount")) return Content::users;
  return has("Name") && has("Priority UsageFactor") ? Content::qos : Content::unknown;
}

Content content_of(const fs::path& path) {
  LineReader reader(path);
  const std::string text = lower(reader.peek());
  if (text.find('\n') == std::string::npos && trim(text).find('\r') != std::string::npos) {
    throw InputError({path.string()}, "its lines end in a carriage return alone", "save it with Unix line endings");
  }
  if (plain_name(path) == "gres.conf") return Content::gres_conf;
  if (plain_name(path) == "slurm.conf") return Content::slurm_conf;
  const auto holds = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  std::vector<std::string_view> lines = split(text, "\n");
  std::erase_if(lines, [](std::string_view line) { return line.starts_with('#') || line.starts_with("set -"); });
  if (lines.empty()) return Content::empty;
  if (lines[0].starts_with("no reservations")) return Content::scontrol;
  if (holds("configuration data as of") || holds("cputot=") || holds("totalcpus=") || holds("reservationname=")) {
    return Content::scontrol;
  }
  const std::vector<std::string_view> words = split(lines[0], " \t");
  if (words.size() > 1 && words[1].starts_with("-") && is_one_of(words[0], "cluster parent account user qos")) {
    return Content::dump;
  }
  if (is_one_of(words[0], "sacctmgr sudo add create modify update remove delete")) return Content::script;
  if (plain_name(path).starts_with("scontrol-")) return Content::unknown;
  if (holds("partitionname") || holds("clustername") || holds("slurmctld")) return Content::slurm_conf;
  return listing_of(lines[0]);
}

void check_known(Content content, const fs::path& path) {
  if (content == Content::empty)
    throw InputError({path.string()}, "the file is empty", "export it again, or remove it");
  if (content != Content::unknown) return;
  throw InputError({path.string()}, "this is no slurm.conf, and nothing that scontrol or sacctmgr prints or takes",
                   "keep the header line of a listing; docs/slurm-configuration.md says which files are read");
}

Files files_in(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file()) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  Files files;
  for (const fs::path& path : paths) {
    const std::string name = plain_name(path);
    const bool ours = is_one_of(name,
                                "slurm.conf gres.conf accounts.txt sacctmgr* scontrol-show-config* "
                                "scontrol-show-node* scontrol-show-part* scontrol-show-res*");
    if (!ours && !name.ends_with(".cfg")) continue;
    const Content content = content_of(path);
    if (ours) check_known(content, path);
    if (!ours && content != Content::dump) continue;
    std::vector<fs::path>& alike = files[content];
    if (!alike.empty() && content != Content::scontrol && content != Content::script) {
      throw InputError({path.string()}, fmt::format("{} holds the same kind of settings", alike.front().string()),
                       "move one of the two out of the folder");
    }
    alike.push_back(path);
  }
  return files;
}

Files files_at(const fs::path& place) {
  if (fs::is_directory(place)) return files_in(place);
  const Content content = content_of(place);
  check_known(content, place);
  Files files{{content, {place}}};
  const std::optional<fs::path> gres = find_file(place.parent_path() / "gres.conf");
  if (content == Content::slurm_conf && gres) files[Content::gres_conf] = {*gres};
  return files;
}

bool has_accounts(const Files& files) { return files.contains(Content::dump) || files.contains(Content::associations); }

// A later place replaces the files of the same kind, except that scripts and scontrol's listings add up.
void merge(const Files& later, Files& files) {
  if (has_accounts(later)) files.erase(Content::dump);
  for (const auto& [content, paths] : later) {
    if (content != Content::scontrol && content != Content::script) files[content].clear();
    files[content].insert(files[content].end(), paths.begin(), paths.end());
  }
}

Files find_files(const Policy& policy, const BindOptions& options) {
  Files files = policy.config ? files_at(*policy.config) : Files{};
  for (const fs::path& place : policy.more_config) merge(files_at(place), files);
  const bool has_own_accounts = has_accounts(files);
  for (const fs::path& place : options.accounts) {
    const Files given = files_at(place);
    if (given.empty() || given.contains(Content::slurm_conf) || given.contains(Content::scontrol)) {
      throw InputError({place.string()}, "--accounts takes only what sacctmgr prints or takes",
                       "give the file of 'sacctmgr dump CLUSTER'");
    }
    if (has_own_accounts && has_accounts(given)) {
      throw InputError({"--accounts"}, fmt::format("{} has accounts of its own", quote(policy.name)),
                       R"(to replace them, write a JSON policy with "config": [FOLDER, DUMP])");
    }
    merge(given, files);
  }
  return files;
}

// Returns the zone of the times in the files, which is the first line. The second is the site's own.
Calendar read_zones(const Policy& policy, const BindOptions& options, Site& site) {
  const std::optional<fs::path> file = policy.config ? find_file(*policy.config / "timezone.txt") : std::nullopt;
  if (!file) return options.calendar;
  LineReader lines(*file);
  const std::string first(trim(lines.next().value_or("")));
  const Location where = lines.location();
  if (const std::string second(trim(lines.next().value_or(""))); !second.empty()) {
    site.zone = {"zone", second, lines.location()};
  }
  if (!options.calendar.is_assumed()) return options.calendar;
  if (!site.zone) site.zone = {"zone", first, where};
  return located(where, [&] { return Calendar(first); });
}

// Their content matters only in that it must not change between two policies.
void fingerprint_plugin_files(const fs::path& folder, Site& site) {
  for (const char* name : {"topology.conf", "topology.yaml", "job_submit.lua", "cli_filter.lua"}) {
    const std::optional<fs::path> file = find_file(folder / name);
    if (!file) continue;
    std::uint32_t sum = 0;
    for (const unsigned char byte : LineReader(*file).rest()) sum = sum * 16'777'619U + byte;
    site.unmodelled.push_back({"", name, fmt::format("checksum {:08x}", sum), false, {file->string()}});
  }
}

// slurm.conf has the say. The controller's listings add what it cannot know.
void read_settings(Files& files, const Calendar& calendar, Site& site) {
  Site shown;
  for (const fs::path& path : files[Content::scontrol]) read_scontrol_listing(path, calendar, shown);
  if (files[Content::slurm_conf].empty()) {
    if (shown.cluster.find("SchedulerType") == nullptr) {
      shown.notes.push_back({.text = "There is no slurm.conf and no 'scontrol show config', so all settings but those "
                                     "of nodes and partitions are Slurm's defaults."});
    }
    // A partition is shown with the cluster's mode where it has none of its own.
    for (Section& partition : shown.partitions) {
      if (partition.value("PreemptMode") == shown.cluster.value("PreemptMode")) partition.erase("PreemptMode");
    }
    shown.zone = site.zone;
    site = std::move(shown);
    return;
  }
  const fs::path& conf = files[Content::slurm_conf].front();
  read_slurm_conf(conf, site);
  fingerprint_plugin_files(conf.parent_path(), site);
  if (const Entry* release = shown.cluster.find("Release")) site.cluster.put(*release);
  site.controller_start = shown.controller_start;
  site.events = shown.events;
  std::ranges::copy(shown.unmodelled, std::back_inserter(site.unmodelled));
  const bool is_whole =
      shown.cluster.find("SchedulerType") != nullptr && !shown.nodes.empty() && !shown.partitions.empty();
  if (is_whole) site.as_shown = std::make_shared<const Site>(std::move(shown));
}

}  // namespace

std::optional<fs::path> find_file(const fs::path& path) {
  for (const std::string_view suffix : compressions) {
    fs::path candidate = path.string() + std::string(suffix);
    std::error_code ignored;
    if (fs::is_regular_file(candidate, ignored)) return candidate;
  }
  return std::nullopt;
}

bool is_config(const fs::path& path) {
  if (fs::is_directory(path)) {
    return find_file(path / "slurm.conf") || std::ranges::any_of(fs::directory_iterator(path), [](const auto& entry) {
             return entry.path().filename().string().starts_with("scontrol-show-");
           });
  }
  const Content content = content_of(path);
  return content == Content::slurm_conf || content == Content::scontrol;
}

Site read_site(const Policy& policy, const BindOptions& options) {
  Files files = find_files(policy, options);
  Site site;
  const Calendar calendar = read_zones(policy, options, site);
  if (policy.config) read_settings(files, calendar, site);
  for (const fs::path& path : files[Content::gres_conf]) read_gres_conf(path, site);

  for (const fs::path& path : files[Content::qos]) read_qos_listing(path, site);
  // A dump has all that the listings of associations and users have, and more.
  if (files[Content::dump].empty()) {
    for (const fs::path& path : files[Content::associations]) read_association_listing(path, site);
    for (const fs::path& path : files[Content::users]) read_user_listing(path, site);
  }
  for (const fs::path& path : files[Content::dump]) read_sacctmgr_dump(path, site);
  for (const fs::path& path : files[Content::script]) read_sacctmgr_script(path, site);

  // The history of events includes the present ones.
  if (!files[Content::events].empty()) site.events.clear();
  for (const fs::path& path : files[Content::events]) read_event_listing(path, calendar, site);
  return site;
}

}  // namespace schedcast::slurm
