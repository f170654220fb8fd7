#include "sim/text/csv.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "sim/text/units.hpp"

namespace schedcast {
namespace {

constexpr std::string_view separators = ",;\t";
constexpr std::size_t max_title_lines = 30;

bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

std::string_view clean_cell(std::string_view cell) {
  cell = trim(cell);
  return cell.starts_with('\'') && looks_like_formula(cell) ? cell.substr(1) : cell;
}

// The separator, if the line is a header.
std::optional<char> header_separator(std::string_view line, std::span<const std::string_view> marks) {
  const char separator = *std::ranges::max_element(separators, {}, [&](char c) { return std::ranges::count(line, c); });
  for (const std::string_view name : split(line, std::string{separator, '"'})) {
    if (std::ranges::find(marks, column_key(name)) != marks.end()) return separator;
  }
  return std::nullopt;
}

}  // namespace

std::string column_key(std::string_view name) {
  std::string key(trim(name));
  for (char& letter : key) letter = letter == ' ' || letter == '-' ? '_' : absl::ascii_tolower(letter);
  return key;
}

bool CsvReader::has_header(std::string_view text, std::span<const std::string_view> marks) {
  std::vector<std::string_view> lines = split(text, "\n");
  lines.resize(std::min(lines.size(), max_title_lines));
  return std::ranges::any_of(lines, [&](std::string_view line) { return header_separator(line, marks).has_value(); });
}

CsvReader::CsvReader(LineReader& lines, std::span<const std::string_view> marks) : lines_(lines) {
  while (const std::optional<std::string_view> line = lines_.next()) {
    const std::optional<char> separator = header_separator(*line, marks);
    if (!separator) continue;
    if (line->find('\r') != std::string_view::npos) {
      throw InputError(location(), "the lines end in a bare carriage return", "save the file with LF or CRLF endings");
    }
    separator_ = *separator;
    split_row(*line);
    header_.assign(cells_.begin(), cells_.end());
    for (const std::string& name : header_) columns_.push_back(column_key(name));
    used_.resize(columns_.size());
    return;
  }
  throw InputError({location().file}, "the table has no header",
                   fmt::format("start it with a line of column names that includes '{}'", marks.front()));
}

std::optional<std::size_t> CsvReader::find(std::initializer_list<std::string_view> names) {
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (std::ranges::find(names, columns_[column]) == names.end()) continue;
    if (found) {
      throw InputError(location(),
                       fmt::format("columns {} and {} mean the same", quote(header_[*found]), quote(header_[column])),
                       "remove or rename one of them");
    }
    found = column;
    used_[column] = true;
  }
  return found;
}

std::vector<std::string> CsvReader::unused_columns() const {
  std::vector<std::string> unused;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (!used_[column] && !columns_[column].empty()) unused.push_back(columns_[column]);
  }
  return unused;
}

bool CsvReader::next() {
  while (const std::optional<std::string_view> line = lines_.next()) {
    split_row(*line);
    if (std::ranges::all_of(cells_, &std::string_view::empty) || std::ranges::equal(cells_, header_)) continue;
    while (cells_.size() > columns_.size() && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() == columns_.size()) return true;
    throw InputError(location(),
                     fmt::format("the row has {} cells and the header has {}", cells_.size(), columns_.size()),
                     fmt::format("give each column a cell, and put text that holds {} in double quotes",
                                 separator_ == '\t' ? "a tab" : quote({&separator_, 1})));
  }
  return false;
}

std::string_view CsvReader::row_name(std::optional<std::size_t> column) const {
  const std::string_view name = (*this)[column];
  for (const char* total : {"Total", "TOTAL", "Totals", "Grand Total", "Sum"}) {
    if (name == total) throw ValueError("this looks like a row of totals", "remove it, or give it another name");
  }
  return name;
}

void CsvReader::split_row(std::string_view line) {
  cells_.clear();
  if (line.find('"') != std::string_view::npos) {
    split_quoted_row(line);
    return;
  }
  std::size_t begin = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] != separator_) continue;
    cells_.push_back(clean_cell(line.substr(begin, at - begin)));
    begin = at + 1;
  }
  cells_.push_back(clean_cell(line.substr(begin)));
}

void CsvReader::split_quoted_row(std::string_view line) {
  const Location opening = location();
  std::vector<std::size_t> bounds{0};
  unquoted_.clear();
  bool quoted = false;
  for (std::size_t at = 0; at < line.size() || quoted;) {
    if (at == line.size()) {
      const std::optional<std::string_view> more = lines_.next();
      if (!more || unquoted_.size() > LineReader::max_line_bytes) {
        throw InputError(opening, "a quoted cell is never closed", "add the closing double quote");
      }
      unquoted_ += '\n';
      line = *more;
      at = 0;
      continue;
    }
    const char letter = line[at++];
    if (letter == '"' && quoted && line.substr(at).starts_with('"')) {
      unquoted_ += line[at++];
    } else if (letter == '"' && (quoted || trim(std::string_view(unquoted_).substr(bounds.back())).empty())) {
      quoted = !quoted;
    } else if (letter == separator_ && !quoted) {
      bounds.push_back(unquoted_.size());
    } else {
      unquoted_ += letter;
    }
  }
  bounds.push_back(unquoted_.size());
  for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
    cells_.push_back(clean_cell(std::string_view(unquoted_).substr(bounds[i], bounds[i + 1] - bounds[i])));
  }
}

void append_csv_text(std::string& row, std::string_view text) {
  const bool quoted = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  if (quoted) row += '"';
  if (looks_like_formula(text)) row += '\'';
  for (const char letter : text) row.append(letter == '"' ? 2 : 1, letter);
  if (quoted) row += '"';
}

}  // namespace schedcast
