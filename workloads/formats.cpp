#include "workloads/formats.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/text/line_reader.hpp"
#include "sim/text/units.hpp"
#include "workloads/csv/csv_table.hpp"
#include "workloads/csv/csv_trace.hpp"
#include "workloads/csv/pod_list.hpp"
#include "workloads/hdf5/hdf5_trace.hpp"
#include "workloads/slurm/events.hpp"
#include "workloads/slurm/sacct.hpp"
#include "workloads/slurm/sacct_layout.hpp"
#include "workloads/swf/swf.hpp"
#include "workloads/trace_builder.hpp"
#include "workloads/trace_tables.hpp"

namespace schedcast {
namespace {

struct Format {
  bool (*recognises)(std::string_view beginning);
  void (*read)(LineReader& lines, const ReadOptions& options, TraceBuilder& builder);
};

// The first to recognise a file reads it.
constexpr std::array formats{
    Format{is_hdf5, read_hdf5_trace},           Format{is_swf, read_swf},
    Format{is_slurm_events, read_slurm_events}, Format{is_pod_list, read_pod_list},
    Format{is_csv_trace, read_csv_trace},
};

void read_file(const std::string& path, const ReadOptions& options, TraceBuilder& builder, SacctHistory& sacct) {
  LineReader lines(path);
  if (trim(lines.peek()).empty()) throw InputError({path}, "the file is empty", "check the export that made it");
  // sacct's rows become jobs only once all files are read, since exports overlap.
  if (is_sacct(lines.peek())) return read_sacct(lines, options, builder, sacct);
  for (const Format& format : formats) {
    if (!format.recognises(lines.peek())) continue;
    builder.locate_with([&] { return lines.location().text(); });
    located([&] { return lines.location(); }, [&] { format.read(lines, options, builder); });
    builder.locate_with(nullptr);
    return;
  }
  if (!options.columns.empty() || is_sacct_without_header(lines.peek()))
    return read_sacct(lines, options, builder, sacct);
  throw InputError(
      {path}, "this is not a trace in a known format",
      "give HDF5, SWF, sacct's output, or CSV whose header has a column 'submit'; docs/traces.md lists the formats");
}

std::string ending_of(const std::filesystem::path& path) {
  const std::string ending = absl::AsciiStrToLower(path.extension().string());
  return ending == ".hdf5" ? ".h5" : ending;
}

void check_output(const std::filesystem::path& path, std::initializer_list<std::string_view> endings) {
  if (std::ranges::find(endings, ending_of(path)) == endings.end()) {
    throw InputError({path.string()}, "the name does not tell the format",
                     fmt::format("end it in {}", fmt::join(endings, " or ")));
  }
  const OutputFile trial(path);
}

}  // namespace

Trace read_trace(std::span<const std::string> paths, const ReadOptions& options) {
  TraceBuilder builder(paths.size() == 1 ? paths.front() : paths.front() + " and others");
  SacctHistory sacct(builder);
  for (const std::string& path : paths) {
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(path, ignored);
    for (const std::string& file : is_folder ? sacct_files_in(path) : std::vector{path})
      read_file(file, options, builder, sacct);
  }
  sacct.finish();
  return builder.finish();
}

Trace read_trace(const std::string& path, const ReadOptions& options) { return read_trace({&path, 1}, options); }

void check_trace_output(const std::filesystem::path& path) { check_output(path, {".h5", ".csv", ".swf"}); }
void check_table_output(const std::filesystem::path& path) { check_output(path, {".csv", ".h5"}); }

std::vector<Note> write_trace(const Trace& trace, const std::filesystem::path& path) {
  check_trace_output(path);
  OutputFile file(path);
  std::vector<Note> lost;
  if (ending_of(path) == ".h5") {
    write_hdf5_trace(trace, file);
  } else if (ending_of(path) == ".swf") {
    lost = write_swf(trace, file);
  } else {
    write_csv_table(flat_table(trace), file);
    if (const auto cpus = trace.machine_cpus) {
      lost.push_back({.text = fmt::format("CSV does not hold the machine's size; replay it with --cpus {}.", *cpus)});
    }
  }
  file.commit();
  return lost;
}

void write_table(const Table& table, const std::filesystem::path& path) {
  check_table_output(path);
  OutputFile file(path);
  ending_of(path) == ".h5" ? write_hdf5_schedule(table, file) : write_csv_table(table, file);
  file.commit();
}

}  // namespace schedcast
