#include "workloads/slurm/sacct_layout.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "sim/text/units.hpp"

namespace schedcast {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t most_lines_above_header = 50;

bool is_csv_delimiter(std::string_view delimiter) { return delimiter == "," || delimiter == ";" || delimiter == "\t"; }

// Our own CSV shares names such as "user" and "submit", but none of these.
bool is_only_in_sacct(const SacctColumn& column) {
  using enum SacctField;
  constexpr std::array fields{elapsed, elapsed_raw, alloc_cpus, req_cpus, req_tres, alloc_tres};
  return std::ranges::find(fields, column.field) != fields.end();
}

// Of a cell that opens with a quote at `begin`; npos if that is just a part of its text.
std::size_t closing_quote(std::string_view text, std::size_t begin, char delimiter) {
  std::size_t quote = text.find('"', begin + 1);
  while (quote != npos && text.substr(quote).starts_with("\"\"")) quote = text.find('"', quote + 2);
  return quote == npos || quote + 1 == text.size() || text[quote + 1] == delimiter ? quote : npos;
}

}  // namespace

void SacctLayout::cut(std::string_view text, std::vector<std::string_view>& pieces) const {
  pieces.clear();
  const bool may_be_quoted = is_csv_delimiter(delimiter);
  for (std::size_t begin = 0;;) {
    const bool opens_quote = may_be_quoted && text.substr(begin).starts_with('"');
    const std::size_t quote = opens_quote ? closing_quote(text, begin, delimiter.front()) : npos;
    const std::size_t from = quote == npos ? begin : quote;
    const std::size_t end = delimiter.size() == 1 ? text.find(delimiter.front(), from) : text.find(delimiter, from);
    pieces.push_back(quote == npos ? text.substr(begin, end - begin) : text.substr(begin + 1, quote - begin - 1));
    if (end == npos) return;
    begin = end + delimiter.size();
  }
}

std::size_t SacctLayout::count_pieces(std::string_view text) const {
  std::size_t count = 1;
  for (std::size_t at = text.find(delimiter); at != npos; at = text.find(delimiter, at + delimiter.size())) ++count;
  return count;
}

std::optional<SacctLayout> read_sacct_header(std::string_view line) {
  if (std::ranges::any_of(line, absl::ascii_isdigit)) return std::nullopt;
  std::string header(trim(line));
  std::erase(header, '"');
  const auto first_end = std::ranges::find_if_not(header, absl::ascii_isalpha);
  if (first_end == header.begin() || first_end == header.end()) return std::nullopt;

  SacctLayout layout{.delimiter = {first_end, std::find_if(first_end, header.end(), absl::ascii_isalpha)}};
  std::erase(layout.delimiter, ' ');
  std::vector<std::string_view> names = split(header, " ");
  if (!layout.delimiter.empty()) layout.cut(header, names);
  std::size_t known = 0;
  for (const std::string_view name : names) {
    if (!std::ranges::all_of(trim(name), absl::ascii_isalpha)) return std::nullopt;
    layout.columns.push_back(sacct_column(trim(name)));
    known += layout.columns.back().name.empty() ? 0 : 1;
  }
  const bool is_sacct = std::ranges::any_of(layout.columns, is_only_in_sacct) ||
                        (!is_csv_delimiter(layout.delimiter) && 2 * known > names.size());
  return known >= 2 && is_sacct ? std::optional(layout) : std::nullopt;
}

SacctLayout layout_from_names(std::span<const std::string> names, std::string_view first_row) {
  SacctLayout layout{.delimiter = "|", .is_named_by_hand = true};
  // A width, as in "JobName%30", lets the argument of sacct's -o be pasted.
  for (const std::string& name : names) layout.columns.push_back(sacct_column(name.substr(0, name.find('%'))));
  for (const char* delimiter : {",", ";", "\t", "|", "|#"}) {
    if (SacctLayout{delimiter}.count_pieces(first_row) >= names.size()) layout.delimiter = delimiter;
  }
  if (first_row.ends_with(layout.delimiter) && layout.count_pieces(first_row) > names.size())
    layout.columns.emplace_back();
  return layout;
}

bool has_sacct_header(std::string_view beginning) {
  const std::vector<std::string_view> lines = split(beginning, "\n");
  for (std::size_t i = 0; i < std::min(lines.size(), most_lines_above_header); ++i) {
    if (read_sacct_header(lines[i])) return true;
    // Rows above a header need names of their own.
    if (is_sacct_without_header(lines[i])) return false;
  }
  return false;
}

bool is_sacct_without_header(std::string_view beginning) {
  const std::string_view line = trim(beginning).substr(0, trim(beginning).find('\n'));
  return std::ranges::count(line, '|') >= 3 && std::ranges::any_of(line, absl::ascii_isdigit) &&
         line.find("sacct ") == npos;
}

}  // namespace schedcast
