// The tables that `sacctmgr show` prints.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "models/slurm/config/readers.hpp"
#include "sim/text/line_reader.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

constexpr std::string_view list_again = "list it again with 'sacctmgr -P show', or use 'simulate capture slurm'";

using Cells = std::vector<std::string_view>;

Cells split_at_bars(std::string_view line) {
  Cells cells;
  for (std::size_t begin = 0; begin <= line.size(); begin += cells.back().size() + 1) {
    cells.push_back(line.substr(begin, line.find('|', begin) - begin));
  }
  return cells;
}

Cells split_by_ruler(std::string_view line, std::string_view ruler) {
  Cells cells;
  for (const std::string_view dashes : split(ruler, " ")) {
    cells.push_back(line.substr(std::min<std::size_t>(dashes.data() - ruler.data(), line.size()), dashes.size()));
  }
  return cells;
}

struct Row {
  Section cells;
  std::size_t indent = 0;  // of the account, which `tree` moves right by its depth

  [[nodiscard]] std::string operator[](std::string_view column) const { return std::string(cells.value(column)); }
};

struct Listing {
  std::vector<std::string> columns;
  std::vector<Row> rows;

  [[nodiscard]] bool has(std::string_view column) const {
    return std::ranges::any_of(columns, [&](const std::string& one) { return same_word(one, column); });
  }
};

Row make_row(const Listing& listing, const Cells& cells, bool fixed_width, Section section) {
  Row row{std::move(section)};
  // A reason is free text, and only columns that we do not need follow it.
  if (cells.size() < listing.columns.size() || (cells.size() > listing.columns.size() && !listing.has("Reason"))) {
    throw InputError(row.cells.where,
                     fmt::format("the row has {} fields, but the header has {}", cells.size(), listing.columns.size()),
                     list_again);
  }
  for (std::size_t i = 0; i < listing.columns.size(); ++i) {
    const std::string& column = listing.columns[i];
    const std::string_view cell = trim(cells[i]);
    if (cell.empty() || (listing.has("Reason") && is_one_of(column, "Reason User"))) continue;
    if (fixed_width && cell.ends_with('+')) {
      throw InputError(row.cells.where, fmt::format("{} is cut short to {}", column, quote(cell)), list_again);
    }
    if (column == "Account") row.indent = cells[i].find_first_not_of(' ');
    row.cells.put({column, std::string(cell), row.cells.where});
  }
  return row;
}

// A database may serve several clusters.
void keep_own_cluster(Listing& listing, const Site& site) {
  std::set<std::string> clusters;
  for (const Row& row : listing.rows) clusters.insert(lower(row["Cluster"]));
  clusters.erase("");
  if (clusters.size() < 2) return;
  const std::string own = lower(site.cluster.value("ClusterName"));
  if (!clusters.contains(own)) {
    throw InputError({listing.rows.front().cells.where.file},
                     fmt::format("it lists several clusters, and none is {}", quote(own)),
                     "list one, with 'where cluster=NAME', or correct ClusterName");
  }
  std::erase_if(listing.rows, [&](const Row& row) { return !same_word(row["Cluster"], own); });
}

Listing read_listing(const std::filesystem::path& path, Scope scope, const Site& site) {
  LineReader lines(path);
  std::string header;
  while (trim(header).empty() || header.starts_with('#')) header = lines.next().value_or("|");
  const std::string ruler(header.find('|') == std::string::npos ? lines.next().value_or("") : "");
  if (header.find('|') == std::string::npos && !ruler.starts_with("-")) {
    throw InputError({path.string()}, "its columns are marked neither by | nor by a line of dashes", list_again);
  }
  const auto cells_of = [&](std::string_view line) {
    return ruler.empty() ? split_at_bars(line) : split_by_ruler(line, ruler);
  };
  Listing listing;
  for (const std::string_view cell : cells_of(header)) {
    std::string column(cell);
    std::erase(column, ' ');
    listing.columns.push_back(usual_name(scope, column));
  }
  while (const std::optional<std::string_view> line = lines.next()) {
    if (trim(*line).empty() || *line == header || *line == ruler || line->starts_with('#')) continue;
    listing.rows.push_back(make_row(listing, cells_of(*line), !ruler.empty(), {scope, "", lines.location()}));
  }
  keep_own_cluster(listing, site);
  return listing;
}

// Without a column of parents, the indents of `tree` may tell. In columns they cannot be told from alignment.
void find_parents(Listing& listing, const std::filesystem::path& path, Site& site) {
  if (listing.has("Parent")) return;
  const bool is_tree = listing.rows.front().indent == 0 &&
                       std::ranges::any_of(listing.rows, [](const Row& row) { return row.indent == 1; });
  if (!is_tree) {
    site.notes.push_back({.text = fmt::format("{} does not say which account is whose parent, so all are put under "
                                              "root; if they are nested, give a 'sacctmgr dump' instead.",
                                              path.string())});
    return;
  }
  std::vector<std::string> ancestors;
  for (Row& row : listing.rows) {
    if (!row["User"].empty()) continue;
    ancestors.resize(std::min(row.indent, ancestors.size()));
    if (!ancestors.empty()) row.cells.put({"Parent", ancestors.back(), row.cells.where});
    ancestors.push_back(row["Account"]);
  }
}

// A listing repeats what an association inherits. Left in, that would hide a change to the parent.
void drop_inherited(Site& site) {
  const std::map<AssociationKey, Section> listed = site.associations;
  for (auto& [key, section] : site.associations) {
    const std::string_view above = section.find("Parent") != nullptr ? section.value("Parent") : root_account;
    const auto parent = listed.find({key.user.empty() ? std::string(above) : key.account});
    if (parent == listed.end() || parent->first == key) continue;
    std::erase_if(section.entries, [&](const Entry& entry) {
      return is_one_of(entry.key, "QOS DefaultQOS Priority Max* Min*") &&
             parent->second.value(entry.key) == entry.value;
    });
  }
}

}  // namespace

void read_association_listing(const std::filesystem::path& path, Site& site) {
  Listing listing = read_listing(path, Scope::association, site);
  if (listing.rows.empty()) throw InputError({path.string()}, "it lists no associations", list_again);
  if (!listing.has("Fairshare")) {
    site.notes.push_back({.text = fmt::format("{} has no column of shares, so all are equal.", path.string())});
  }
  find_parents(listing, path, site);
  for (const Row& row : listing.rows) {
    const AssociationKey key{row["Account"], row["User"], row["Partition"]};
    if (key.account.empty()) throw InputError(row.cells.where, "the row names no account", list_again);
    if (!row["DefaultAccount"].empty()) site.default_accounts[key.user] = row["DefaultAccount"];
    site.association({key.account}, row.cells.where);
    Section& section = site.association(key, row.cells.where);
    section.entries = row.cells.entries;
    section.erase(key.user.empty() ? "Cluster Account" : "Cluster Account User Partition Parent DefaultAccount");
  }
  drop_inherited(site);
}

void read_user_listing(const std::filesystem::path& path, Site& site) {
  for (const Row& row : read_listing(path, Scope::association, site).rows) {
    site.default_accounts[row["User"]] = row["DefaultAccount"];
  }
}

void read_qos_listing(const std::filesystem::path& path, Site& site) {
  for (const Row& row : read_listing(path, Scope::qos, site).rows) {
    if (row["Name"].empty()) throw InputError(row.cells.where, "the row names no QOS", list_again);
    Section& qos = site.qos_named(row["Name"], row.cells.where);
    qos.entries = row.cells.entries;
    qos.erase("Name");
  }
}

void read_event_listing(const std::filesystem::path& path, const Calendar& calendar, Site& site) {
  for (const Row& row : read_listing(path, Scope::cluster, site).rows) {
    const std::optional<OutageKind> kind = outage_of(row["State"]);
    if (!kind || row["NodeName"].empty()) continue;
    NodeOutage event{.names = {row["NodeName"]}, .kind = *kind, .where = row.cells.where};
    located(event.where, [&] {
      event.from = calendar.parse(row["TimeStart"], "TimeStart").earlier;
      if (row["TimeEnd"].empty() || is_one_of(row["TimeEnd"], "Unknown None")) return;
      const Calendar::Reading end = calendar.parse(row["TimeEnd"], "TimeEnd");
      event.until = end.earlier < event.from ? end.later : end.earlier;
    });
    if (event.until > event.from) site.events.push_back(std::move(event));
  }
}

}  // namespace schedcast::slurm
