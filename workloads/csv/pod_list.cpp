#include "workloads/csv/pod_list.hpp"

#include <fmt/format.h>

#include <array>

#include "sim/text/csv.hpp"
#include "sim/text/units.hpp"

namespace schedcast {
namespace {

constexpr std::array<std::string_view, 1> marks{"gpu_milli"};

}  // namespace

bool is_pod_list(std::string_view beginning) { return CsvReader::has_header(beginning, marks); }

void read_pod_list(LineReader& lines, const ReadOptions& options, TraceBuilder& builder) {
  CsvReader csv(lines, marks);
  const auto required = [&](std::string_view name) {
    if (const std::optional<std::size_t> column = csv.find({name})) return *column;
    throw ValueError(fmt::format("the pod list has no column '{}'", name), "use a list with sizes and times");
  };
  const auto name = required("name");
  const auto cpus = required("cpu_milli");
  const auto memory = required("memory_mib");
  const auto gpus = required("num_gpu");
  const auto gpu_part = required("gpu_milli");
  const auto created = required("creation_time");
  const auto scheduled = required("scheduled_time");
  const auto deleted = required("deletion_time");
  const auto gpu_type = csv.find({"gpu_spec"});
  const auto qos = csv.find({"qos"});
  const auto phase = csv.find({"pod_phase"});
  const auto time = [&](std::size_t column) {
    return csv[column].empty() ? never : options.calendar.parse(csv[column], csv.columns()[column]).earlier;
  };

  while (csv.next()) {
    Request request{.queue = builder.intern(csv[qos]),
                    .gpu_type = builder.intern(csv[gpu_type]),
                    .nodes = 1,
                    .gpus = static_cast<std::int32_t>(parse_count(csv[gpus], "num_gpu")),
                    .cpus = parse_count(csv[cpus], "cpu_milli"),
                    .memory_mib = parse_count(csv[memory], "memory_mib")};
    if (request.cpus == 0) {
      builder.note(notes::no_cpus);
      request.cpus = one_cpu;
    }
    if (request.gpus > 0 && parse_count(csv[gpu_part], "gpu_milli") < 1000) {
      builder.note(notes::part_of_a_gpu);
    }
    // A pod's phase is its last before it was deleted, so "Running" is the usual way to end.
    const RecordedState state = parse_state(csv[phase]);
    builder.add({.label = csv.row_name(name),
                 .request = builder.intern(request),
                 .submit = options.calendar.parse(csv[created], "creation_time").earlier,
                 .record = {.start = time(scheduled),
                            .end = time(deleted),
                            .state = state == RecordedState::running ? RecordedState::completed : state}});
  }
}

}  // namespace schedcast
