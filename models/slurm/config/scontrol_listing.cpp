// The output of `scontrol show`, turned back into the settings of slurm.conf.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "models/slurm/config/readers.hpp"
#include "sim/text/line_reader.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

// One node, partition or reservation, on one line or on several.
struct Record {
  std::vector<Entry> pairs;
  std::string last_stamp;  // of "Reason=repair [root@2024-03-04T08:00:00]"

  void add(std::string_view line, const Location& where) {
    for (const std::string_view word : split(line, " \t")) {
      const std::size_t equals = word.find('=');
      if (word.starts_with('[') && word.ends_with(']') && word.find('@') != std::string_view::npos) {
        last_stamp = word.substr(word.rfind('@') + 1, word.size() - word.rfind('@') - 2);
      } else if (equals != std::string_view::npos) {
        pairs.push_back({std::string(word.substr(0, equals)), std::string(word.substr(equals + 1)), where});
      }
    }
  }
  // The first, since free text further on may hold anything.
  [[nodiscard]] const Entry* find(std::string_view key) const {
    const auto found = std::ranges::find_if(pairs, [&](const Entry& pair) { return same_word(pair.key, key); });
    return found == pairs.end() ? nullptr : &*found;
  }
  [[nodiscard]] std::string value(std::string_view key) const { return find(key) != nullptr ? find(key)->value : ""; }
};

// Sockets counts those of all boards, so Boards is not needed. The rest of a node's record is its present state.
constexpr std::array<std::pair<std::string_view, std::string_view>, 12> node_keys{{
    {"CPUTot", "CPUs"},
    {"Sockets", "Sockets"},
    {"CoresPerSocket", "CoresPerSocket"},
    {"ThreadsPerCore", "ThreadsPerCore"},
    {"RealMemory", "RealMemory"},
    {"MemSpecLimit", "MemSpecLimit"},
    {"CoreSpecCount", "CoreSpecCount"},
    {"CPUSpecList", "CpuSpecList"},
    {"AvailableFeatures", "Features"},
    {"Gres", "Gres"},
    {"TmpDisk", "TmpDisk"},
    {"Weight", "Weight"},
}};

void require(const Record& record, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (record.find(key) != nullptr) continue;
    const Entry& head = record.pairs.front();
    throw InputError(head.where, fmt::format("the record of {} has no {}", quote(head.value), key),
                     "save the whole output of 'scontrol show' again");
  }
}

void add_node(const Record& record, const Calendar& calendar, Site& site) {
  require(record, {"CPUTot", "RealMemory", "State", "Weight"});
  const Entry& head = record.pairs.front();
  Section& node = site.node(head.value, head.where);
  for (const auto& [shown, key] : node_keys) {
    if (const Entry* entry = record.find(shown)) node.put({std::string(key), entry->value, entry->where});
  }
  const Entry* version = record.find("Version");
  if (version != nullptr && !is_blank(version->value) && site.cluster.find("Release") == nullptr) {
    site.cluster.put({"Release", version->value, version->where});
  }
  const Entry& state = *record.find("State");
  const std::optional<OutageKind> outage = outage_of(state.value);
  if (!outage) return;
  if (const auto since = calendar.read(record.last_stamp)) {
    site.events.push_back({{head.value}, *outage, since->earlier, never, state.where});
  } else {
    node.put({"State", *outage == OutageKind::down ? "DOWN" : "DRAIN", state.where});
  }
}

void add_partition(const Record& record, Site& site) {
  require(record, {"Nodes", "State"});
  const Entry& head = record.pairs.front();
  std::erase_if(site.partitions, [&](const Section& old) { return old.name == head.value; });
  Section& partition = site.partitions.emplace_back(Section{Scope::partition, head.value, head.where});
  for (const Entry& entry : record.pairs) {
    if (!is_one_of(entry.key, "PartitionName Total* TRES NodeSets NodeIndices")) partition.put(entry);
  }
}

void add_reservation(const Record& record, Site& site) {
  const Entry& head = record.pairs.front();
  const std::string span =
      fmt::format("{} from {} until {}", record.value("Nodes"), record.value("StartTime"), record.value("EndTime"));
  site.unmodelled.push_back({"", "reservation." + head.value, span, false, head.where});
}

// "KillWait                = 30 sec"
void add_setting(std::string_view line, const Location& where, const Calendar& calendar, Site& site) {
  const std::size_t equals = line.find('=');
  const std::string_view key = trim(line.substr(0, std::min(equals, line.find('['))));
  std::string_view value = trim(line.substr(equals + 1));
  if (const auto words = split(value, " "); words.size() == 2 && to_number(words[0])) value = words[0];
  if (key == "BOOT_TIME") {
    // SLURM_TIME_FORMAT may have left the date out; then the timers' phase is unknown.
    if (const auto at = calendar.read(value)) site.controller_start = at->earlier;
  } else {
    site.cluster.put({std::string(key == "SLURM_VERSION" ? "Release" : key), std::string(value), where});
  }
}

}  // namespace

std::optional<OutageKind> outage_of(std::string_view state) {
  std::optional<OutageKind> outage;
  for (const std::string_view word : split(state, "+*~#!%$@^-")) {
    if (is_one_of(word, "DOWN FUTURE FUTR")) return OutageKind::down;
    if (is_one_of(word, "DRAIN* DRNG FAIL* INVAL*")) outage = OutageKind::drain;
  }
  return outage;
}

void read_scontrol_listing(const std::filesystem::path& path, const Calendar& calendar, Site& site) {
  std::vector<Record> records;
  enum class Part : std::uint8_t { other, settings, record } part = Part::other;
  LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::string_view text = trim(*line);
    if (text.starts_with("Configuration data as of")) {
      part = Part::settings;
    } else if (is_one_of(text, "NodeName=* PartitionName=* ReservationName=*")) {
      part = Part::record;
      records.emplace_back().add(text, lines.location());
    } else if (part == Part::record) {
      records.back().add(text, lines.location());
    } else if (part == Part::settings && text.find('=') != std::string_view::npos) {
      add_setting(text, lines.location(), calendar, site);
    } else if (!text.empty()) {
      part = Part::other;  // the plug-ins' own settings follow, under headings
    }
  }
  for (const Record& record : records) {
    const std::string& kind = record.pairs.front().key;
    if (same_word(kind, "NodeName")) add_node(record, calendar, site);
    if (same_word(kind, "PartitionName")) add_partition(record, site);
    if (same_word(kind, "ReservationName")) add_reservation(record, site);
  }
}

}  // namespace schedcast::slurm
