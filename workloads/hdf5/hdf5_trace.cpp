#include "workloads/hdf5/hdf5_trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "workloads/hdf5/hdf5_file.hpp"
#include "workloads/trace_tables.hpp"

namespace schedcast {
namespace {

constexpr std::string_view trace_format = "schedcast-trace";
constexpr std::int64_t format_version = 1;

// Walks a group's rows, holding one block of each column. An absent column reads as unknown.
class Rows {
 public:
  struct Numbers {
    std::string path;
    bool present;
    std::vector<double> block;
  };
  struct Texts {
    std::string path;
    bool present;
    TextColumn block;
  };

  Rows(const Hdf5Reader& file, std::string group) : file_(file), group_(std::move(group)), size_(file.rows(group_)) {}

  const Numbers& numbers(std::string_view name) { return add(numbers_, name); }
  const Texts& texts(std::string_view name) { return add(texts_, name); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string place() const { return fmt::format("/{} row {}", group_, row_); }

  template <class Visit>
  void for_each(const std::string& source, Visit visit) {
    constexpr std::size_t block_rows = 8192;
    for (first_ = 0; first_ < size_; first_ += block_rows) {
      const std::size_t count = std::min(block_rows, size_ - first_);
      load(numbers_, count);
      load(texts_, count);
      located([&] { return Location{fmt::format("{}, {}", source, place())}; },
              [&] {
                for (row_ = first_; row_ < first_ + count; ++row_) visit();
              });
    }
  }

  [[nodiscard]] std::string_view text(const Texts& column) const {
    return column.present ? column.block[row_ - first_] : std::string_view{};
  }
  [[nodiscard]] std::optional<double> number(const Numbers& column, double least, double most) const {
    if (!column.present || std::isnan(column.block[row_ - first_])) return std::nullopt;
    const double value = column.block[row_ - first_];
    if (value < least || value > most) refuse(column, value, least, most);
    return value;
  }
  [[nodiscard]] std::int64_t count(const Numbers& column, double most = 1e9) const {
    return std::llrint(std::ceil(number(column, 0, most).value_or(0)));
  }
  [[nodiscard]] Instant time(const Numbers& column) const {
    const std::optional<double> seconds = number(column, -held_for_good, held_for_good);
    return seconds ? Instant{from_seconds(*seconds)} : never;
  }
  [[nodiscard]] std::optional<Duration> duration(const Numbers& column) const {
    const std::optional<double> seconds = number(column, 0, to_seconds(century));
    return seconds ? std::optional(from_seconds(*seconds)) : std::nullopt;
  }

 private:
  [[noreturn]] static void refuse(const Numbers& column, double value, double least, double most) {
    throw ValueError(fmt::format("{} is {}", column.path, value),
                     fmt::format("give a number from {} to {}, or NaN if it is unknown", least, most));
  }
  template <class Kind>
  const Kind& add(std::deque<Kind>& columns, std::string_view name) {
    const std::string path = fmt::format("{}/{}", group_, name);
    return columns.emplace_back(Kind{path, file_.has(path)});
  }
  template <class Kind>
  void load(std::deque<Kind>& columns, std::size_t count) {
    for (Kind& column : columns) {
      if (column.present) file_.read(column.path, first_, count, column.block);
    }
  }

  const Hdf5Reader& file_;
  std::string group_;
  std::size_t size_;
  std::size_t first_ = 0;
  std::size_t row_ = 0;
  std::deque<Numbers> numbers_;
  std::deque<Texts> texts_;
};

std::vector<RequestId> read_requests(const Hdf5Reader& file, const std::string& source, TraceBuilder& builder) {
  Rows rows(file, "requests");
  const auto &user = rows.texts("user"), &account = rows.texts("account"), &queue = rows.texts("queue");
  const auto &gpu_type = rows.texts("gpu_type"), &features = rows.texts("features"), &options = rows.texts("options");
  const auto &nodes = rows.numbers("nodes"), &gpus = rows.numbers("gpus"), &cpus = rows.numbers("cpus");
  const auto &memory = rows.numbers("memory_mib"), &limit = rows.numbers("time_limit");
  const auto name = [&](const Rows::Texts& column) { return builder.intern(rows.text(column)); };
  std::vector<RequestId> ids;
  rows.for_each(source, [&] {
    const std::optional<double> size = rows.number(cpus, 0.001, 1e9);
    if (!size) throw ValueError("the request has no CPUs", "give each one a value in 'requests/cpus'");
    ids.push_back(builder.intern(Request{.user = name(user),
                                         .account = name(account),
                                         .queue = name(queue),
                                         .gpu_type = name(gpu_type),
                                         .features = name(features),
                                         .options = name(options),
                                         .nodes = static_cast<std::int32_t>(rows.count(nodes)),
                                         .gpus = static_cast<std::int32_t>(rows.count(gpus)),
                                         .cpus = std::llrint(*size * one_cpu),
                                         .memory_mib = rows.count(memory, 1e12),
                                         .time_limit = rows.duration(limit)}));
  });
  return ids;
}

void read_jobs(const Hdf5Reader& file, const std::string& source, TraceBuilder& builder) {
  const std::vector<RequestId> requests = read_requests(file, source, builder);
  Rows rows(file, "jobs");
  const auto &request = rows.numbers("request"), &submit = rows.numbers("submit"), &begin = rows.numbers("begin");
  const auto &eligible = rows.numbers("eligible"), &start = rows.numbers("start"), &end = rows.numbers("end");
  const auto &run_time = rows.numbers("run_time"), &array_limit = rows.numbers("array_limit");
  const auto &label = rows.texts("job_id"), &job_name = rows.texts("name"), &hosts = rows.texts("hosts");
  const auto &dependencies = rows.texts("dependencies"), &attempts = rows.texts("earlier_attempts");
  const auto &state = rows.texts("state"), &started_by = rows.texts("started_by");
  const auto name = [&](const Rows::Texts& c) { return c.present ? builder.intern(rows.text(c)) : NameId::none; };
  constexpr std::size_t most_trusted_rows = 100'000'000;
  builder.reserve(std::min(rows.size(), most_trusted_rows));
  builder.locate_with([&] { return fmt::format("{}, {}", source, rows.place()); });
  rows.for_each(source, [&] {
    const std::optional<double> row = rows.number(request, 0, static_cast<double>(requests.size()) - 1);
    if (!row || rows.time(submit) == never) {
      throw ValueError("the job has no request or no submit time", "give it both");
    }
    builder.add({.label = rows.text(label),
                 .request = requests[static_cast<std::size_t>(*row)],
                 .submit = rows.time(submit),
                 .begin = begin_from_cell(rows.time(begin)),
                 .record = {.eligible = rows.time(eligible),
                            .start = rows.time(start),
                            .end = rows.time(end),
                            .run_time = rows.duration(run_time).value_or(Record::unknown_run_time),
                            .name = name(job_name),
                            .hosts = name(hosts),
                            .dependencies = name(dependencies),
                            .earlier_attempts = name(attempts),
                            .array_limit = static_cast<std::uint32_t>(rows.count(array_limit)),
                            .state = parse_state(rows.text(state)),
                            .started_by = parse_started_by(rows.text(started_by))}});
  });
  builder.locate_with(nullptr);
}

void read_notes(const Hdf5Reader& file, const std::string& source, TraceBuilder& builder) {
  Rows rows(file, "notes");
  const auto &text = rows.texts("text"), &first = rows.texts("first");
  const auto &jobs = rows.numbers("jobs"), &work = rows.numbers("cpu_seconds");
  rows.for_each(source, [&] {
    builder.remark({std::string(rows.text(text)), rows.count(jobs), rows.number(work, 0, 1e30).value_or(0),
                    std::string(rows.text(first))});
  });
}

Table note_table(const std::vector<Note>& notes) {
  return {notes.size(),
          {text_column("text", [&](std::size_t row) { return std::string_view(notes[row].text); }),
           {"jobs", "jobs", [&](std::size_t row) { return static_cast<double>(notes[row].jobs); }},
           {"cpu_seconds", "CPU s", [&](std::size_t row) { return notes[row].cpu_seconds; }},
           // Without its folder, since traces are passed on.
           text_column("first", [&](std::size_t row) {
             const std::string_view place = notes[row].first;
             return place.substr(place.rfind('/') + 1);
           })}};
}

Table without_blank_columns(Table table) {
  std::erase_if(table.columns, [&](const Column& column) { return is_blank(column, table.rows); });
  return table;
}

}  // namespace

bool is_hdf5(std::string_view beginning) { return beginning.starts_with("\x89HDF"); }

void read_hdf5_trace(LineReader& lines, const ReadOptions& /*options*/, TraceBuilder& builder) {
  const std::string& source = lines.location().file;
  const Hdf5Reader file(lines);
  if (file.text_attribute("format") != trace_format) {
    throw InputError({source}, "this HDF5 file is not a Schedcast trace",
                     "make one with 'simulate convert'; docs/traces.md gives the layout");
  }
  if (const auto version = file.number_attribute("format_version"); version != format_version) {
    throw InputError({source}, fmt::format("the trace has format version {}", version.value_or(0)),
                     fmt::format("this release reads version {}; use a newer one", format_version));
  }
  const auto size = [&](const char* name) {
    const std::optional<std::int64_t> count = file.number_attribute(name);
    if (count && (*count < 1 || *count > 1'000'000'000)) file.fail(fmt::format("{} is {}", name, *count));
    return count;
  };
  builder.set_machine(size("machine_cpus"), size("machine_nodes"));
  if (file.has("notes")) read_notes(file, source, builder);
  read_jobs(file, source, builder);
}

void write_hdf5_trace(const Trace& trace, OutputFile& file) {
  Hdf5Writer writer(file);
  writer.set_attribute("format", trace_format);
  writer.set_attribute("format_version", format_version);
  if (trace.machine_cpus) writer.set_attribute("machine_cpus", *trace.machine_cpus);
  if (trace.machine_nodes) writer.set_attribute("machine_nodes", *trace.machine_nodes);
  Table jobs = without_blank_columns(job_table(trace));
  const auto request = [&](std::size_t job) { return static_cast<double>(index(trace.submissions[job].request)); };
  jobs.columns.push_back({.name = "request", .unit = "row of /requests, from 0", .number = request, .is_whole = true});
  writer.add_table("jobs", jobs);
  writer.add_table("requests", without_blank_columns(request_table(trace)));
  if (!trace.notes.empty()) writer.add_table("notes", note_table(trace.notes));
  writer.close();
}

void write_hdf5_schedule(const Table& jobs, OutputFile& file) {
  Hdf5Writer writer(file);
  writer.set_attribute("format", "schedcast-schedule");
  writer.set_attribute("format_version", format_version);
  writer.add_table("jobs", jobs);
  writer.close();
}

}  // namespace schedcast
