#include "workloads/slurm/sbatch_job.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "sim/text/host_list.hpp"
#include "sim/text/line_reader.hpp"
#include "sim/text/units.hpp"
#include "workloads/slurm/job_ids.hpp"
#include "workloads/slurm/slurm_time.hpp"
#include "workloads/slurm/tres.hpp"

namespace schedcast {
namespace {

constexpr std::array<std::string_view, 11> count_options{
    "ntasks",       "cpus-per-task",    "ntasks-per-node", "ntasks-per-core",  "ntasks-per-socket", "ntasks-per-gpu",
    "cpus-per-gpu", "threads-per-core", "mincpus",         "cores-per-socket", "sockets-per-node"};
constexpr std::array<std::string_view, 3> memory_options{"mem", "mem-per-cpu", "mem-per-gpu"};
constexpr std::array<std::string_view, 4> gpu_options{"gpus", "gpus-per-node", "gpus-per-task", "gpus-per-socket"};

std::int64_t parse_positive(std::string_view text, std::string_view what) {
  const std::int64_t count = parse_count(text, what, 100'000'000);
  if (count == 0) throw ValueError(fmt::format("{} is 0", what), "give at least 1");
  return count;
}

// Turns the options as they were given into those of a request.
class Interpreter {
 public:
  explicit Interpreter(const SbatchLine& line) {
    for (const SbatchArgument& argument : line.arguments) {
      if (argument.name == "requeue") {
        options_.erase("no-requeue");
      } else if (argument.shapes_request) {
        options_.set(argument.name, argument.value);
      }
    }
    if (line.interactive) options_.set("interactive");
  }

  SlurmRequest read() {
    request_.user = take("uid").value_or("");
    request_.account = take("account").value_or("");
    request_.partition = take("partition").value_or("");
    request_.features = take("constraint").value_or("");
    for (const std::string_view name : count_options) {
      if (const auto text = take(name)) set(name, parse_positive(*text, dashed(name)));
    }
    read_times();
    read_nodes();
    read_memory();
    read_gres();
    read_standing();
    request_.add_up();
    return std::move(request_);
  }

 private:
  static std::string dashed(std::string_view name) { return fmt::format("--{}", name); }

  std::optional<std::string> take(std::string_view name) {
    const std::optional<std::string> value(options_.find(name));
    if (value) options_.erase(name);
    return value;
  }
  void set(std::string_view name, std::int64_t number) { options_.set(name, std::to_string(number)); }

  void read_times() {
    if (const auto text = take("time")) request_.impose_time_limit(parse_slurm_duration(*text, "--time"));
    if (const auto text = take("time-min")) {
      const Duration least = parse_slurm_duration(*text, "--time-min").value_or(0s);
      if (least > 0s) set("time-min", std::chrono::ceil<std::chrono::minutes>(least) / 1s);
    }
  }

  void read_nodes() {
    for (const std::string_view name : {"nodelist", "exclude"}) {
      const std::optional<std::string> hosts = take(name);
      if (!hosts || hosts->empty()) continue;
      // With a slash, it names a file of hosts.
      const bool is_file = hosts->find('/') != std::string::npos;
      if (!is_file) std::ignore = expand_host_list(*hosts);
      options_.set(is_file ? fmt::format("{}-file", name) : std::string(name), *hosts);
    }
    const std::optional<std::string> range = take("nodes");
    if (!range) return;
    const std::size_t dash = range->find('-');
    std::int64_t least = parse_positive(range->substr(0, dash), "--nodes");
    std::int64_t most = dash == std::string::npos ? least : parse_positive(range->substr(dash + 1), "--nodes");
    if (most < least) throw ValueError(fmt::format("--nodes is {}", quote(*range)), "give the smaller count first");
    // sbatch lowers the count when there are too few tasks to go round.
    if (const auto tasks = request_.number("ntasks"); tasks && *tasks < least) least = most = *tasks;
    request_.nodes = least;
    if (most > least) options_.set("nodes", fmt::format("{}-{}", least, most));
  }

  void read_memory() {
    if (std::ranges::count_if(memory_options, [&](auto name) { return options_.has(name); }) > 1) {
      throw ValueError("--mem, --mem-per-cpu and --mem-per-gpu exclude each other", "keep one of them");
    }
    for (const std::string_view name : memory_options) {
      if (const auto text = take(name)) set(name, parse_memory_mib(*text, dashed(name)));
    }
  }

  void read_gres() {
    std::vector<Gres> gpus;
    for (const std::string_view name : gpu_options) {
      const std::string list = take(name).value_or("");
      for (const std::string_view item : split(list, ",")) {
        add_gpus(name, parse_gres(fmt::format("gpu:{}", item), dashed(name)), gpus);
      }
    }
    const bool per_node_is_given = options_.has("gpus-per-node");
    std::vector<std::string> others;
    const std::string list = take("gres").value_or("");
    for (const std::string_view item : split(list, ",")) {
      const Gres gres = parse_gres(item, "--gres");
      if (gres.name == "gpu" && !per_node_is_given) add_gpus("gpus-per-node", gres, gpus);
      if (gres.name != "gpu" && gres.count > 0 && absl::AsciiStrToLower(gres.name) != "none") {
        others.push_back(gres.text());
      }
    }
    if (!others.empty()) options_.set("gres", fmt::format("{}", fmt::join(others, ",")));
    name_gpu_type(gpus, request_.gpu_type, options_);
  }

  void add_gpus(std::string_view option, const Gres& gres, std::vector<Gres>& all) {
    if (gres.count == 0) return;
    set(option, request_.number(option).value_or(0) + gres.count);
    all.push_back(gres);
  }

  void read_standing() {
    if (const auto text = take("nice")) {
      const bool negative = text->starts_with('-');
      const std::int64_t size = text->empty() ? 100 : parse_count(text->substr(negative ? 1 : 0), "--nice", INT32_MAX);
      if (size != 0) set("nice", negative ? -size : size);
    }
    if (const auto text = take("priority")) {
      constexpr std::int64_t top = 4'294'967'293;
      set("priority", absl::AsciiStrToLower(*text) == "top" ? top : parse_count(*text, "--priority", top));
    }
    if (options_.find("hint") == "multithread") options_.erase("hint");
    if (options_.find("hint") == "nomultithread") {
      options_.erase("hint");
      set("threads-per-core", 1);
    }
    constexpr std::array<std::string_view, 3> sharers{"user", "mcs", "topo"};
    const std::string_view with = options_.find("exclusive").value_or("");
    if (!with.empty() && std::ranges::find(sharers, with) == sharers.end()) {
      throw ValueError(fmt::format("--exclusive is {}", quote(with)), suggest(with, sharers));
    }
  }

  SlurmRequest request_;
  Options& options_ = request_.options;
};

SbatchLine read_script(const std::filesystem::path& path) {
  LineReader lines(path);
  SbatchLine directives;
  located([&] { return lines.location(); },
          [&] {
            for (auto line = lines.next(); line && read_directive(*line, false, directives);) line = lines.next();
          });
  return directives;
}

}  // namespace

SlurmRequest request_of(const SbatchLine& line) {
  if (line.heterogeneous) {
    throw ValueError("a heterogeneous job cannot be read from its submit line", "ask for its totals in one request");
  }
  return Interpreter(line).read();
}

SbatchJob read_sbatch_job(std::string_view line, const std::filesystem::path& folder) {
  SbatchJob job{.line = parse_typed_line(line)};
  if (!job.line.script.empty()) {
    std::error_code ignored;
    job.script_is_missing = !std::filesystem::is_regular_file(folder / job.line.script, ignored);
    if (!job.script_is_missing) job.line.add_directives(read_script(folder / job.line.script));
  }
  job.request = request_of(job.line);
  return job;
}

void add_sbatch_job(const SbatchJob& job, JobRow row, const Calendar& calendar, TraceBuilder& builder) {
  const SbatchLine& line = job.line;
  Record& record = row.record;
  const std::string script_name = std::filesystem::path(line.script).filename().string();
  if (record.name == NameId::none) record.name = builder.intern(line.find("job-name").value_or(script_name));
  if (record.dependencies == NameId::none) record.dependencies = builder.intern(line.find("dependency").value_or(""));
  if (const auto begin = line.find("begin"); !row.begin && (begin || line.find("hold"))) {
    row.begin = record.eligible != never || line.find("hold") ? record.eligible
                                                              : parse_begin_time(*begin, row.submit, calendar);
  }
  const auto add = [&] {
    if (job.script_is_missing) builder.note("name a script that was not found, so only their line's options count");
    if (line.partly_read) builder.note("have #PBS or #BSUB lines in their script, which are not read");
    if (row.begin == never) builder.note("are held, and never released");
    builder.add(row);
  };

  const std::optional<std::string_view> array = line.find("array");
  if (array && record.array_limit == 0) record.array_limit = parse_array_limit(*array);
  const std::string_view job_id = row.label;
  if (!array || job_id.find('_') != std::string_view::npos) return add();
  if (job_id.empty()) throw ValueError("the array has no id to number its tasks by", "give it a job_id");
  for (const std::uint32_t task : parse_array_tasks(*array).ids) {
    const std::string label = fmt::format("{}_{}", job_id, task);
    row.label = label;
    add();
  }
}

}  // namespace schedcast
