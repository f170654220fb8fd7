#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "workloads/slurm/sacct_row.hpp"

// sacct neither quotes nor escapes, so what each column may hold is all that tells where a cell ends.
namespace schedcast {

enum class CellForm : std::uint8_t {
  // These never hold a delimiter.
  word,
  number,  // or an id, a time or a size
  state,
  // These may hold commas.
  list,
  tres,
  flags,
  // These may hold any delimiter. Of two that could have a stray one, the earlier here is the likelier.
  constraint,
  lines,
  text,
};

struct SacctColumn {
  std::string_view name;
  SacctField field = SacctField::unused;
  CellForm form = CellForm::word;
};

// In any letter case. A name that we do not know gives a column with no name.
[[nodiscard]] SacctColumn sacct_column(std::string_view name);

[[nodiscard]] bool can_begin_cell(CellForm form, std::string_view piece);

enum class Fit : std::uint8_t { none, certain, guessed };

// `pieces` are a row's text, cut at every delimiter, and are more than the columns. Joins those that belong to one
// cell, in the way that best suits the columns' forms.
[[nodiscard]] Fit join_pieces(std::span<const SacctColumn> columns, std::string_view delimiter,
                              std::vector<std::string_view>& pieces);

}  // namespace schedcast
