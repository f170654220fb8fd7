#include "workloads/slurm/sacct.hpp"

#include <algorithm>

#include "sim/text/units.hpp"
#include "workloads/slurm/sacct_json.hpp"
#include "workloads/slurm/sacct_layout.hpp"
#include "workloads/slurm/sacct_table.hpp"

namespace schedcast {
namespace {

bool is_named_as_captured(const std::filesystem::path& path) {
  const std::string name = path.filename().string();
  return name.starts_with("sacct") && !name.starts_with("sacctmgr") &&
         (path.extension() == ".txt" || path.stem().extension() == ".txt");
}

Calendar read_zone(const std::filesystem::path& path) {
  LineReader lines(path);
  const std::string zone(trim(lines.next().value_or("")));
  return zone.empty() ? Calendar() : located(lines.location(), [&] { return Calendar(zone); });
}

SacctHistory::Source source_of(const std::filesystem::path& path, const Calendar& calendar) {
  SacctHistory::Source source{.file = path.string(), .calendar = calendar};
  if (!is_named_as_captured(path)) return source;
  std::error_code ignored;
  const std::filesystem::path zone = path.parent_path() / "timezone.txt";
  if (calendar.is_assumed() && std::filesystem::exists(zone, ignored)) source.calendar = read_zone(zone);
  const std::filesystem::path scripts = path.parent_path() / "scripts.txt";
  if (std::filesystem::exists(scripts, ignored)) source.scripts = read_stored_scripts(scripts);
  return source;
}

}  // namespace

bool is_sacct(std::string_view beginning) { return is_sacct_json(beginning) || has_sacct_header(beginning); }

std::vector<std::string> sacct_files_in(const std::filesystem::path& folder) {
  std::vector<std::string> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (is_named_as_captured(entry.path())) files.push_back(entry.path().string());
  }
  if (files.empty()) {
    throw InputError({folder.string()}, "the folder has no sacct.txt",
                     "name a trace in it, or give a folder that 'simulate capture slurm' wrote");
  }
  std::ranges::sort(files);
  return files;
}

void read_sacct(LineReader& lines, const ReadOptions& options, TraceBuilder& builder, SacctHistory& history) {
  history.begin(source_of(lines.location().file, options.calendar));
  const SacctRowSink sink = [&](const SacctRow& row) { history.add(row); };
  is_sacct_json(lines.peek()) ? read_sacct_json(lines, sink) : read_sacct_table(lines, options.columns, builder, sink);
}

}  // namespace schedcast
