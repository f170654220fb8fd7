#include "workloads/slurm/sacct_columns.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>

namespace schedcast {
namespace {

using enum CellForm;
using Field = SacctField;

constexpr auto known_columns = std::to_array<SacctColumn>({
    {"Account", Field::account},
    {"AllocCPUS", Field::alloc_cpus, number},
    {"AllocNodes", Field::alloc_nodes, number},
    {"AllocTRES", Field::alloc_tres, tres},
    {"Cluster", Field::cluster},
    {"Constraints", Field::constraints, constraint},
    {"Elapsed", Field::elapsed, number},
    {"ElapsedRaw", Field::elapsed_raw, number},
    {"Eligible", Field::eligible, number},
    {"End", Field::end, number},
    {"Flags", Field::flags, flags},
    {"JobID", Field::job_id, list},
    {"JobIDRaw", Field::job_id_raw, number},
    {"JobName", Field::job_name, text},
    {"Licenses", Field::licenses, list},
    {"NCPUS", Field::alloc_cpus, number},
    {"NNodes", Field::alloc_nodes, number},
    {"NodeList", Field::node_list, list},
    {"Partition", Field::partition, list},
    {"QOS", Field::qos},
    {"ReqCPUS", Field::req_cpus, number},
    {"ReqGRES", Field::req_gres, list},
    {"ReqMem", Field::req_mem, number},
    {"ReqNodes", Field::req_nodes, number},
    {"ReqTRES", Field::req_tres, tres},
    {"Reservation", Field::reservation},
    {"Start", Field::start, number},
    {"State", Field::state, state},
    {"Submit", Field::submit, number},
    {"SubmitLine", Field::submit_line, lines},
    {"Suspended", Field::suspended, number},
    {"Timelimit", Field::time_limit, number},
    {"TimelimitRaw", Field::time_limit_raw, number},
    {"User", Field::user},
    // We do not use these, but their forms help to find the others.
    {"AdminComment", Field::unused, lines},
    {"AllocGRES", Field::unused, list},
    {"Comment", Field::unused, lines},
    {"CPUTime", Field::unused, number},
    {"CPUTimeRAW", Field::unused, number},
    {"DerivedExitCode", Field::unused, number},
    {"ExitCode", Field::unused, number},
    {"Extra", Field::unused, lines},
    {"GID", Field::unused, number},
    {"MaxRSS", Field::unused, number},
    {"NTasks", Field::unused, number},
    {"Priority", Field::unused, number},
    {"StdErr", Field::unused, text},
    {"StdIn", Field::unused, text},
    {"StdOut", Field::unused, text},
    {"SystemComment", Field::unused, lines},
    {"TotalCPU", Field::unused, number},
    {"UID", Field::unused, number},
    {"WorkDir", Field::unused, text},
});

// Beyond this many stray delimiters, the search would take too long.
constexpr std::size_t most_strays = 5000;

bool is_made_of(std::string_view piece, std::string_view marks) {
  return std::ranges::all_of(piece, [&](char c) { return absl::ascii_isalnum(c) || marks.find(c) != marks.npos; });
}

// Whether `piece` can follow what the cell has so far, after a delimiter.
bool can_continue_cell(CellForm form, std::string_view delimiter, std::string_view cell, std::string_view piece) {
  if (form >= lines) return true;
  if (form < list || cell.empty() || piece.empty() || !can_begin_cell(form, piece)) return false;
  if (form == constraint) return delimiter == "|" || delimiter == ",";
  if (form != tres) return delimiter == "," && cell != no_nodes && piece != no_nodes;
  // A name that comes again begins the next list.
  const std::string_view name = piece.substr(0, piece.find('=') + 1);
  const std::size_t earlier = cell.find(name);
  return delimiter == "," && (earlier == std::string_view::npos || (earlier > 0 && cell[earlier - 1] != ','));
}

// A submit line can come from another program, but any other way to read the row is likelier.
constexpr int cost_of_odd_program = 1 << 20;

int cost_of_beginning(const SacctColumn& column, std::string_view piece) {
  if (column.field != Field::submit_line || piece.empty()) return 0;
  const std::string_view program = piece.substr(0, piece.find(' '));
  return program.ends_with("sbatch") || program.ends_with("srun") || program.ends_with("salloc") ? 0
                                                                                                 : cost_of_odd_program;
}

// The best way found to fill some columns with a given number of stray delimiters.
struct Way {
  static constexpr int impossible = 1 << 30;
  int cost = impossible;
  std::size_t strays_before = 0;
  bool has_rival = false;

  void consider(const Way& other) {
    const bool are_rivals = std::abs(other.cost - cost) < cost_of_odd_program / 2;
    if (other.cost < cost) *this = other;
    has_rival = has_rival || are_rivals;
  }
};

std::string_view from_to(std::string_view first, std::string_view last) { return {first.begin(), last.end()}; }

}  // namespace

SacctColumn sacct_column(std::string_view name) {
  const absl::string_view wanted(name.data(), name.size());
  for (const SacctColumn& column : known_columns) {
    if (absl::EqualsIgnoreCase(wanted, {column.name.data(), column.name.size()})) return column;
  }
  return {.form = absl::StartsWithIgnoreCase(wanted, "TRESUsage") ? tres : word};
}

bool can_begin_cell(CellForm form, std::string_view piece) {
  if (piece.empty()) return form != state;
  switch (form) {
    case number:
      return absl::ascii_isdigit(piece.front()) || piece == "Unknown" || piece == "None" || piece == "UNLIMITED" ||
             piece == "Partition_Limit" || piece == "INVALID";
    case state: return piece.size() > 1 && absl::ascii_isupper(piece[0]) && absl::ascii_isupper(piece[1]);
    case list: return piece == no_nodes || is_made_of(piece, "[]_-.:%+@*=/,");
    case tres: return piece.find('=') != std::string_view::npos;
    case flags: return absl::ascii_isupper(piece.front()) && is_made_of(piece, ",");
    case constraint: return is_made_of(piece, "[]()&|*,_-.:=+!");
    default: return true;
  }
}

Fit join_pieces(std::span<const SacctColumn> columns, std::string_view delimiter,
                std::vector<std::string_view>& pieces) {
  const std::size_t strays = pieces.size() - columns.size();
  if (strays > most_strays) return Fit::none;
  std::vector<Way> ways((columns.size() + 1) * (strays + 1));
  const auto way = [&](std::size_t filled, std::size_t used) -> Way& { return ways[filled * (strays + 1) + used]; };
  way(0, 0).cost = 0;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const CellForm form = columns[column].form;
    const int cost_of_stray = std::max(static_cast<int>(form) - static_cast<int>(flags), 0);
    for (std::size_t before = 0; before <= strays; ++before) {
      Way next = way(column, before);
      next.strays_before = before;
      std::string_view cell = pieces[column + before];
      if (next.cost == Way::impossible || !can_begin_cell(form, cell)) continue;
      next.cost += cost_of_beginning(columns[column], cell);
      for (std::size_t used = before;; ++used, next.cost += cost_of_stray) {
        way(column + 1, used).consider(next);
        if (used == strays || !can_continue_cell(form, delimiter, cell, pieces[column + used + 1])) break;
        cell = from_to(cell, pieces[column + used + 1]);
      }
    }
  }

  const Way& best = way(columns.size(), strays);
  if (best.cost == Way::impossible) return Fit::none;
  std::vector<std::string_view> cells(columns.size());
  for (std::size_t column = columns.size(), used = strays; column-- > 0;) {
    const std::size_t before = way(column + 1, used).strays_before;
    cells[column] = from_to(pieces[column + before], pieces[column + used]);
    used = before;
  }
  pieces = std::move(cells);
  return best.has_rival ? Fit::guessed : Fit::certain;
}

}  // namespace schedcast
