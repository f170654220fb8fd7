#include "tests/agreement/recording.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <absl/strings/str_split.h>

#include <memory>

#include "models/slurm/config/read_config.hpp"
#include "sim/text/line_reader.hpp"
#include "sim/text/units.hpp"
#include "workloads/formats.hpp"

namespace schedcast::agreement {
namespace {

namespace fs = std::filesystem;

// The word after the key, up to a space or the "(" of "12_3(15)".
std::string_view after(std::string_view line, std::string_view key) {
  line.remove_prefix(line.find(key) + key.size());
  return line.substr(0, line.find_first_of(" ("));
}

void read_log(Recording& recording) {
  std::vector<Event>& events = recording.events;
  LineReader lines(recording.folder / "run/slurmctld.log.gz");
  while (const auto line = lines.next()) {
    const auto has = [&](std::string_view text) { return line->find(text) != std::string_view::npos; };
    if (!has("JobId=") && !has("_read_last_decay_ran")) continue;
    const Instant at = Calendar().parse(line->substr(1, line->find(']') - 1), "the time").earlier;
    if (!has("JobId=")) {
      recording.first_tick = at;
      continue;
    }
    const std::string label(after(*line, "JobId="));
    const auto& jobs = recording.job_by_label;
    if (has("InitPrio=")) {
      const auto add = [&](std::size_t job) {
        events.push_back(
            {at, Event::Kind::submitted, job, parse_count(after(*line, "InitPrio="), "InitPrio", 1LL << 32)});
      };
      if (jobs.contains(label)) add(jobs.at(label));
      for (auto task = jobs.lower_bound(label + "_"); task != jobs.end() && task->first.starts_with(label + "_");
           ++task)
        add(task->second);
    } else if (has("sched: Allocate")) {
      events.push_back({at, Event::Kind::started_by_main, jobs.at(label)});
    } else if (has("_start_job: Started")) {
      events.push_back({at, Event::Kind::started_by_backfill, jobs.at(label)});
    } else if (has("_job_complete") && line->ends_with("done")) {
      events.push_back({at, Event::Kind::ended, jobs.at(label)});
    }
  }
}

// Columns are parted by bars or, in sprio, by spaces. Of two with one name, the first is kept.
Listing read_listing(std::string_view text) {
  const auto cells = [](std::string_view line) -> std::vector<std::string> {
    const absl::string_view view(line.data(), line.size());
    if (line.find('|') != std::string_view::npos) return absl::StrSplit(view, '|');
    return absl::StrSplit(view, ' ', absl::SkipEmpty());
  };
  Listing rows;
  const std::vector<std::string_view> lines = split(text, "\n");
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::vector<std::string> names = cells(lines.front());
    const std::vector<std::string> values = cells(lines[i]);
    auto& row = rows.emplace_back();
    for (std::size_t column = 0; column < std::min(names.size(), values.size()); ++column)
      row.emplace(names[column], values[column]);
  }
  return rows;
}

std::vector<Listings> read_snapshots(const fs::path& path) {
  std::map<std::string, Listings> by_time;
  const std::unique_ptr<archive, int (*)(archive*)> tar(archive_read_new(), archive_read_free);
  archive_read_support_filter_xz(tar.get());
  archive_read_support_format_tar(tar.get());
  if (archive_read_open_filename(tar.get(), path.c_str(), 1 << 16) != ARCHIVE_OK) return {};
  for (archive_entry* entry = nullptr; archive_read_next_header(tar.get(), &entry) == ARCHIVE_OK;) {
    const fs::path name = archive_entry_pathname(entry);
    const std::map<std::string, Listing Listings::*> kinds{
        {"squeue.txt", &Listings::squeue}, {"sprio.txt", &Listings::sprio}, {"sshare.txt", &Listings::sshare}};
    if (!kinds.contains(name.filename())) continue;
    std::string text(archive_entry_size(entry), '\0');
    archive_read_data(tar.get(), text.data(), text.size());
    by_time[name.parent_path().filename()].*kinds.at(name.filename()) = read_listing(text);
  }
  std::vector<Listings> snapshots;
  for (auto& [stamp, listings] : by_time) {
    // The folder is named for the second, and the rig looks half-way through it.
    const std::string time = stamp.substr(0, 13) + ":" + stamp.substr(13, 2) + ":" + stamp.substr(15);
    listings.at = Calendar().parse(time, "the time").earlier + 500ms;
    snapshots.push_back(std::move(listings));
  }
  return snapshots;
}

}  // namespace

fs::path file_in(const fs::path& folder, const std::string& name) {
  return fs::exists(folder / name) ? folder / name : folder / (name + ".xz");
}

Recording::Recording(const fs::path& case_folder)
    : folder(case_folder),
      trace(read_trace(file_in(folder, "sacct.txt"))),
      config(slurm::read_config(load_policy(folder), trace, {})),
      snapshots(read_snapshots(folder / "snapshots.tar.xz")) {
  for (std::size_t job = 0; job < trace.size(); ++job) job_by_label.emplace(trace.labels[job], job);
  read_log(*this);
}

}  // namespace schedcast::agreement
