#include "models/node_list.hpp"

#include <fmt/format.h>

#include <array>

#include "sim/text/csv.hpp"
#include "sim/text/host_list.hpp"
#include "sim/text/units.hpp"

namespace schedcast {
namespace {

int parse_gpu_count(std::string_view text, std::string_view what) {
  return static_cast<int>(parse_count(text, what, max_gpus_per_node));
}

// A bare "16.384" has a thousands mark or lacks its unit, since no node has a fraction of a MiB.
std::int64_t parse_node_memory(std::string_view text, std::string_view what) {
  if (const std::optional<double> bare = to_number(text); bare && *bare != std::floor(*bare)) {
    throw ValueError(fmt::format("{} is {}", what, quote(text)), "give whole MiB, or add a unit as in 1.5T");
  }
  return parse_memory_mib(text, what);
}

std::vector<GpuKind> read_gpus(const JsonValue& value) {
  if (value.kind != JsonValue::Kind::object) return {{"", value.as(parse_gpu_count)}};
  std::vector<GpuKind> kinds;
  for (const JsonValue& kind : value.members()) kinds.push_back({kind.key, kind.as(parse_gpu_count)});
  return kinds;
}

void add_features(std::string_view text, NodeChange& change) {
  for (const std::string_view feature : split(text, ", ")) change.features->emplace_back(feature);
}

NodeChange read_object(const JsonValue& entry) {
  NodeChange change{.where = entry.where};
  for (const JsonValue& value : entry.members({"names", "cpus", "memory", "gpus", "gpu_type", "features"})) {
    if (value.key == "names") change.names = read_host_names(value);
    if (value.key == "cpus") change.cpus = value.as(parse_cpus);
    if (value.key == "memory") change.memory_mib = value.as(parse_node_memory);
    if (value.key == "gpus") change.gpus = read_gpus(value);
    if (value.key == "gpu_type") change.gpu_type = value.scalar();
    if (value.key != "features") continue;
    change.features.emplace();
    for (const JsonValue& feature : value.entries()) add_features(feature.scalar(), change);
  }
  if (change.names.empty()) throw InputError(entry.where, "these nodes have no names", R"(add "names": "n[01-10]")");
  return change;
}

// The second name of each column is that of Alibaba's node lists.
std::vector<NodeChange> read_table(LineReader& lines) {
  constexpr std::array<std::string_view, 3> marks{"names", "name", "sn"};
  CsvReader csv(lines, marks);
  const auto names = csv.find({"names", "name", "sn"});
  const auto cpus = csv.find({"cpus", "cpu_milli"});
  const auto memory = csv.find({"memory", "memory_mib"});
  const auto gpus = csv.find({"gpus", "gpu"});
  const auto gpu_type = csv.find({"gpu_type", "model"});
  const auto features = csv.find({"features"});
  if (const std::vector<std::string> unused = csv.unused_columns(); !unused.empty()) {
    constexpr std::array<std::string_view, 6> known{"names", "cpus", "memory", "gpus", "gpu_type", "features"};
    throw ValueError(fmt::format("unknown column {}", quote(unused.front())), suggest(unused.front(), known));
  }
  const bool in_thousandths = cpus && csv.columns()[*cpus] == "cpu_milli";
  std::vector<NodeChange> changes;
  while (csv.next()) {
    NodeChange change{.names = expand_host_list(csv.row_name(names)), .where = csv.location()};
    if (change.names.empty()) throw ValueError("the row names no node", "give it a name");
    if (!csv[cpus].empty())
      change.cpus = in_thousandths ? parse_count(csv[cpus], "cpu_milli") : parse_cpus(csv[cpus], "cpus");
    if (!csv[memory].empty()) change.memory_mib = parse_node_memory(csv[memory], "memory");
    if (!csv[gpus].empty()) change.gpus = {{"", parse_gpu_count(csv[gpus], "gpus")}};
    if (!csv[gpu_type].empty()) change.gpu_type = csv[gpu_type];
    if (features) change.features.emplace();
    add_features(csv[features], change);
    changes.push_back(std::move(change));
  }
  if (changes.empty()) throw ValueError("the node list has no rows", "add a row for each node");
  return changes;
}

}  // namespace

std::vector<std::string> read_host_names(const JsonValue& value) {
  std::string list;
  for (const JsonValue& entry : value.entries()) list += entry.scalar() + ",";
  if (!list.empty()) list.pop_back();
  return located(value.where, [&] { return expand_host_list(list); });
}

std::vector<NodeChange> read_node_changes(const JsonValue& entry, const std::filesystem::path& folder) {
  if (entry.kind != JsonValue::Kind::scalar) return {read_object(entry)};
  const std::filesystem::path path = folder / entry.text;
  if (!std::filesystem::exists(path)) {
    throw InputError(entry.where, fmt::format("there is no node list {}", quote(path.string())),
                     R"(name a CSV file, or give nodes as [{ "names": "n[01-10]", "cpus": 32 }])");
  }
  LineReader lines(path);
  return located([&] { return lines.location(); }, [&] { return read_table(lines); });
}

}  // namespace schedcast
