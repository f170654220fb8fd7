#include "workloads/slurm/sacct_table.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "sim/text/units.hpp"
#include "workloads/slurm/sacct_layout.hpp"

namespace schedcast {
namespace {

constexpr std::size_t npos = std::string_view::npos;

// Cutting one of these short would merge users, or send jobs to the wrong place.
bool must_be_whole(SacctField field) {
  return field <= SacctField::time_limit_raw || field == SacctField::job_id || field == SacctField::cluster;
}

class TableReader {
 public:
  TableReader(LineReader& lines, const SacctRowSink& sink) : lines_(lines), sink_(sink) {}

  void read(std::span<const std::string> names, TraceBuilder& builder) {
    const bool has_header = has_sacct_header(lines_.peek());
    for (ahead_ = lines_.next(); ahead_;) {
      row_ = {};
      row_.line = lines_.line_number();
      text_ = *ahead_;
      ahead_ = lines_.next();
      if (trim(text_).empty() || take_header()) continue;
      if (layout_.columns.empty() && !has_header) name_columns(names, builder);
      if (!layout_.columns.empty()) located([&] { return place(); }, [&] { read_row(); });
    }
    if (strangers_ > 0) {
      builder.remark({.text = fmt::format("Passed over {} among the rows, first at {}.",
                                          count_of(strangers_, "other line"), first_stranger_.text())});
    }
  }

 private:
  [[nodiscard]] Location place() const { return {lines_.location().file, row_.line}; }

  bool take_header() {
    std::optional<SacctLayout> header = read_sacct_header(text_);
    if (!header) return false;
    layout_ = std::move(*header);
    if (!layout_.delimiter.empty()) return true;
    const std::string_view rule = ahead_.value_or("");
    spans_.clear();
    for (const std::string_view dashes : split(rule, " "))
      spans_.emplace_back(dashes.data() - rule.data(), dashes.size());
    if (rule.find_first_not_of("- ") != npos || spans_.size() != layout_.columns.size()) {
      throw InputError(place(), "the header has no line of dashes below it to give the columns' widths", sacct_advice);
    }
    ahead_ = lines_.next();
    return true;
  }

  void name_columns(std::span<const std::string> names, TraceBuilder& builder) {
    if (names.empty()) {
      throw InputError(place(), "this looks like sacct's output, but it has no header",
                       "name its columns, as in --columns JobID,User,Submit,Start,End,NCPUS");
    }
    layout_ = layout_from_names(names, text_);
    std::vector<std::string_view> unused;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (layout_.columns[i].field == SacctField::unused) unused.emplace_back(names[i]);
    }
    if (!unused.empty()) builder.remark({.text = fmt::format("Columns not used: {}.", fmt::join(unused, ", "))});
  }

  void read_row() {
    if (is_stranger()) {
      if (strangers_++ == 0) first_stranger_ = place();
      return;
    }
    layout_.delimiter.empty() ? cut_by_width() : cut_at_delimiters();
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      const SacctColumn& column = layout_.columns[i];
      row_.set(column.field, column.form >= CellForm::lines ? pieces_[i] : trim(pieces_[i]));
    }
    sink_(row_);
    has_read_a_row_ = true;
  }

  // A prompt, a warning or an empty row. A line that begins with a digit is a row, or the stump of one.
  [[nodiscard]] bool is_stranger() const {
    if (text_.starts_with("sacct: error")) {
      throw ValueError(fmt::format("the export failed: {}", quote(text_)), "run it again, since jobs may be missing");
    }
    if (absl::ascii_isdigit(text_.front())) return false;
    const std::size_t first_cell_end = text_.find(layout_.delimiter.empty() ? "  " : layout_.delimiter);
    if (std::min({text_.find("$ "), text_.find("# "), text_.find("sacct: ")}) < first_cell_end) return true;
    if (text_.find_first_not_of(layout_.delimiter) == npos) return true;
    return !layout_.delimiter.empty() && first_cell_end == npos;
  }

  void cut_by_width() {
    text_.resize(std::max(text_.size(), spans_.back().first + spans_.back().second + 1), ' ');
    pieces_.clear();
    for (const auto& [begin, width] : spans_) {
      const SacctColumn& column = layout_.columns[pieces_.size()];
      if (text_[begin + width] != ' ')
        throw ValueError("the row is not in line with the header", std::string(sacct_advice));
      std::string_view cell = trim(std::string_view(text_).substr(begin, width));
      if (cell.size() == width && cell.ends_with('+')) cell = usable_part(column, cell);
      pieces_.push_back(cell);
    }
  }

  std::string_view usable_part(const SacctColumn& column, std::string_view cut_cell) {
    using enum SacctField;
    const bool is_step = column.field == job_id && cut_cell.find('.') != npos;
    if (is_step || column.field == state || column.field == flags || column.field == job_name) return cut_cell;
    if (must_be_whole(column.field)) {
      throw ValueError(fmt::format("sacct has cut {} short: {}", column.name, quote(cut_cell)),
                       std::string(sacct_advice));
    }
    if (column.field != unused && column.field != job_id_raw) row_.flaws.has_cut_cells = true;
    return cut_cell.substr(0, 0);
  }

  void cut_at_delimiters() {
    const std::vector<SacctColumn>& columns = layout_.columns;
    while (columns.back().form == CellForm::lines && ahead_ && !begins_row(*ahead_)) join_next_line();
    layout_.cut(text_, pieces_);
    if (is_from_export_with_one_column_less()) {
      pieces_.push_back(std::string_view(text_).substr(text_.size()));
      row_.flaws.lacks_last_cell = true;
    }
    for (std::size_t count = pieces_.size(); count < columns.size();) {
      const bool may_break = std::any_of(columns.begin(), columns.begin() + std::ssize(pieces_),
                                         [](const SacctColumn& column) { return column.form == CellForm::lines; });
      if (!may_break || !ahead_ || begins_row(*ahead_)) refuse_row(count);
      count += layout_.count_pieces(*ahead_) - 1;
      join_next_line();
      if (count >= columns.size()) layout_.cut(text_, pieces_);
    }
    if (pieces_.size() == columns.size()) return;
    const Fit fit = join_pieces(columns, layout_.delimiter, pieces_);
    if (fit == Fit::none) refuse_row(pieces_.size());
    row_.flaws.split_is_guessed = fit == Fit::guessed;
  }

  // Files with no header get joined although a column was added between them.
  [[nodiscard]] bool is_from_export_with_one_column_less() const {
    const auto fits = [](std::string_view piece, const SacctColumn& column) {
      return can_begin_cell(column.form, piece);
    };
    return layout_.is_named_by_hand && has_read_a_row_ && pieces_.size() + 1 == layout_.columns.size() &&
           std::equal(pieces_.begin(), pieces_.end(), layout_.columns.begin(), fits);
  }

  // As opposed to going on with a submit line or a comment that has line breaks.
  [[nodiscard]] bool begins_row(std::string_view line) const {
    if (line.starts_with("sacct: error")) return true;
    const std::size_t first_end = line.find(layout_.delimiter);
    if (first_end == npos) return false;
    const std::string_view first = line.substr(0, first_end);
    const bool begins_with_id = layout_.columns.front().field == SacctField::job_id && !first.empty() &&
                                absl::ascii_isdigit(first.front()) && can_begin_cell(CellForm::list, first);
    return begins_with_id || layout_.count_pieces(line) >= layout_.columns.size() || read_sacct_header(line);
  }

  void join_next_line() {
    text_ += '\n';
    text_ += *ahead_;
    ahead_ = lines_.next();
  }

  [[noreturn]] void refuse_row(std::size_t cells) const {
    throw ValueError(fmt::format("the row has {} where there are {} columns",
                                 count_of(static_cast<std::int64_t>(cells), "cell"), layout_.columns.size()),
                     cells < layout_.columns.size()
                         ? "check that the file was copied whole, and that the columns are named rightly"
                         : "check the names of the columns, or export with a delimiter that no cell holds");
  }

  LineReader& lines_;
  const SacctRowSink& sink_;
  std::optional<std::string_view> ahead_;
  SacctLayout layout_;
  std::vector<std::pair<std::size_t, std::size_t>> spans_;
  std::string text_;
  std::vector<std::string_view> pieces_;
  SacctRow row_;
  bool has_read_a_row_ = false;
  std::int64_t strangers_ = 0;
  Location first_stranger_;
};

}  // namespace

void read_sacct_table(LineReader& lines, std::span<const std::string> names, TraceBuilder& builder,
                      const SacctRowSink& sink) {
  TableReader(lines, sink).read(names, builder);
}

}  // namespace schedcast
