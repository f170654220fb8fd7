// slurm.conf and gres.conf, as slurm.conf(5) and gres.conf(5) describe them.
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "models/slurm/config/readers.hpp"
#include "sim/text/host_list.hpp"
#include "sim/text/line_reader.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

namespace fs = std::filesystem;

constexpr int max_include_depth = 16;
constexpr int max_includes = 10'000;
constexpr std::string_view blanks = " \t";

using Line = std::vector<Entry>;

std::string without_comment(std::string_view line) {
  std::string text;
  for (std::size_t at = 0; at < line.size() && line[at] != '#'; ++at) {
    if (line.substr(at).starts_with("\\#")) ++at;
    text += line[at];
  }
  return text;
}

std::string_view take_value(std::string_view& text, const Location& where) {
  const bool quoted = text.starts_with('"');
  const std::size_t end = quoted ? text.find('"', 1) : std::min(text.find_first_of(blanks), text.size());
  if (end == std::string_view::npos) throw InputError(where, "a double quote is not closed", "close it on this line");
  const std::string_view value = quoted ? text.substr(1, end - 1) : text.substr(0, end);
  text = trim(text.substr(quoted ? end + 1 : end));
  return value;
}

Line split_pairs(std::string_view text, const Location& where) {
  Line pairs;
  while (!text.empty()) {
    const std::size_t equals = text.find('=');
    const std::string_view key = trim(text.substr(0, equals));
    if (equals == std::string_view::npos || key.empty() || key.find_first_of(blanks) != std::string_view::npos) {
      throw InputError(where, fmt::format("{} is not Key=Value", quote(text)),
                       "write lists with commas and no spaces, and begin a comment with #");
    }
    text = trim(text.substr(equals + 1));
    pairs.push_back({std::string(key), std::string(take_value(text, where)), where});
  }
  return pairs;
}

// Hands on each line with its continuations, and the lines of the files that it includes.
class ConfReader {
 public:
  ConfReader(const fs::path& main_file, const Site& site, std::function<void(Line)> take)
      : folder_(main_file.parent_path()), site_(site), take_(std::move(take)) {}

  void read(const fs::path& path, int depth = 0) {
    LineReader lines(path);
    while (const std::optional<std::string_view> line = lines.next()) {
      const Location where = lines.location();
      std::string text(trim(without_comment(*line)));
      while (text.ends_with('\\')) {
        text.pop_back();
        text += without_comment(lines.next().value_or(""));
        text = std::string(trim(text));
      }
      const std::string_view first_word = std::string_view(text).substr(0, text.find_first_of(blanks));
      if (same_word(first_word, "include")) {
        include(std::string(trim(text.substr(first_word.size()))), where, depth);
      } else if (!text.empty()) {
        located(where, [&] { take_(split_pairs(text, where)); });
      }
    }
  }

 private:
  void include(std::string name, const Location& where, int depth) {
    if (depth == max_include_depth || ++includes_ > max_includes) {
      throw InputError(where, "includes are nested too deeply", "check that no file includes itself");
    }
    std::erase(name, '"');
    if (const std::size_t at = name.find("%c"); at != std::string::npos) {
      name.replace(at, 2, lower(site_.cluster.value("ClusterName")));
    }
    const std::optional<fs::path> found = locate(name);
    if (!found) {
      throw InputError(where, fmt::format("there is no {} to include", quote(name)), "copy it beside slurm.conf");
    }
    read(*found, depth + 1);
  }

  // A copy comes before the original: an edited copy of /etc/slurm must not read the files in /etc/slurm.
  [[nodiscard]] std::optional<fs::path> locate(const fs::path& name) const {
    if (name.is_relative()) {
      if (auto found = find_file(folder_ / name)) return found;
    }
    for (auto first = name.begin(); first != name.end(); ++first) {
      if (first->is_absolute() || *first == "..") continue;
      fs::path copy = folder_;
      for (auto part = first; part != name.end(); ++part) copy /= *part;
      if (auto found = find_file(copy)) return found;
    }
    return name.is_absolute() ? find_file(name) : std::nullopt;
  }

  fs::path folder_;
  const Site& site_;
  std::function<void(Line)> take_;
  int includes_ = 0;
};

Section section_of(const Line& line, Section defaults) {
  defaults.name = line.front().value;
  defaults.where = line.front().where;
  for (const Entry& entry : std::span(line).subspan(1)) defaults.put(entry);
  return defaults;
}

class SlurmConf {
 public:
  explicit SlurmConf(Site& site) : site_(site) {}

  void add(const Line& line) {
    const Entry& head = line.front();
    if (is_one_of(head.key, "NodeName PartitionName NodeSet") && head.value.empty()) {
      throw ValueError(fmt::format("{} is empty", head.key), "give a name");
    }
    if (same_word(head.key, "NodeName")) {
      add_nodes(section_of(line, node_defaults_));
    } else if (same_word(head.key, "PartitionName")) {
      add_partition(section_of(line, partition_defaults_));
    } else if (same_word(head.key, "NodeSet")) {
      site_.node_sets[head.value] = section_of(line, {Scope::node});
    } else if (same_word(head.key, "DownNodes")) {
      down_nodes_.push_back(section_of(line, {Scope::node}));
    } else if (!same_word(head.key, "FrontendName")) {
      for (const Entry& entry : line) site_.cluster.put(entry);
    }
  }

  // DownNodes may stand before the nodes that it names.
  void finish() {
    for (const Section& down : down_nodes_) {
      const std::string state(down.find("State") != nullptr ? down.value("State") : "DOWN");
      for (const std::string& name : located(down.where, [&] { return expand_host_list(down.name); })) {
        if (!site_.nodes.contains(name)) {
          throw InputError(down.where, fmt::format("DownNodes lists unknown node {}", quote(name)),
                           "define it on a NodeName line, or remove it here");
        }
        site_.nodes.at(name).put({"State", state, down.where});
      }
    }
  }

 private:
  void add_nodes(const Section& nodes) {
    if (same_word(nodes.name, "DEFAULT")) {
      node_defaults_ = nodes;
      return;
    }
    for (const std::string& name : expand_host_list(nodes.name)) {
      if (site_.nodes.contains(name)) {
        throw ValueError(
            fmt::format("node {} is already defined at {}", quote(name), site_.nodes.at(name).where.text()),
            "keep one of the two");
      }
      site_.node(name, nodes.where).entries = nodes.entries;
    }
  }

  void add_partition(Section partition) {
    if (same_word(partition.name, "DEFAULT")) {
      partition_defaults_ = std::move(partition);
      return;
    }
    const auto twin = std::ranges::find(site_.partitions, partition.name, &Section::name);
    if (twin != site_.partitions.end()) {
      throw ValueError(fmt::format("partition {} is already defined at {}", quote(twin->name), twin->where.text()),
                       "keep one of the two");
    }
    site_.partitions.push_back(std::move(partition));
  }

  Site& site_;
  Section node_defaults_{Scope::node};
  Section partition_defaults_{Scope::partition};
  std::vector<Section> down_nodes_;
};

void add_gres_line(const Line& line, Site& site) {
  Section gres;
  for (const Entry& entry : line) gres.put(entry);
  if (!same_word(gres.value("Name"), "gpu")) return;
  GpuLine gpus{expand_host_list(gres.value("NodeName")), {std::string(gres.value("Type")), 1}};
  std::ranges::sort(gpus.nodes);
  if (gres.find("Count") != nullptr) {
    gpus.kind.count = static_cast<int>(parse_count(gres.value("Count"), "Count", max_gpus_per_node));
  } else if (gres.find("File") != nullptr) {
    gpus.kind.count = static_cast<int>(expand_host_list(gres.value("File")).size());
  }
  site.gpu_lines.push_back(std::move(gpus));

  // GPUs that are tied to cores narrow the choice of cores. All lines count as one setting.
  const Entry* cores = gres.find("Cores") != nullptr ? gres.find("Cores") : gres.find("CPUs");
  if (cores == nullptr) return;
  constexpr std::string_view name = "gres.conf.Cores";
  const auto known = std::ranges::find(site.unmodelled, name, &SettingValue::name);
  if (known == site.unmodelled.end()) {
    site.unmodelled.push_back({"", std::string(name), cores->value, false, cores->where});
  } else if (!is_one_of(cores->value, known->value)) {
    known->value += " " + cores->value;
  }
}

}  // namespace

void read_slurm_conf(const fs::path& path, Site& site) {
  SlurmConf conf(site);
  ConfReader(path, site, [&](const Line& line) { conf.add(line); }).read(path);
  conf.finish();
}

void read_gres_conf(const fs::path& path, Site& site) {
  ConfReader(path, site, [&](const Line& line) { add_gres_line(line, site); }).read(path);
}

}  // namespace schedcast::slurm
