#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/slurm/sacct_columns.hpp"

namespace schedcast {

// The columns of sacct's text, and what stands between them.
struct SacctLayout {
  std::string delimiter;  // empty for fixed widths
  std::vector<SacctColumn> columns;
  bool is_named_by_hand = false;

  // Cuts at every delimiter, except within the quotes that a spreadsheet adds when it saves an export.
  void cut(std::string_view text, std::vector<std::string_view>& pieces) const;
  [[nodiscard]] std::size_t count_pieces(std::string_view text) const;
};

[[nodiscard]] std::optional<SacctLayout> read_sacct_header(std::string_view line);
[[nodiscard]] SacctLayout layout_from_names(std::span<const std::string> names, std::string_view first_row);

// A prompt or a title may stand above the header.
[[nodiscard]] bool has_sacct_header(std::string_view beginning);
[[nodiscard]] bool is_sacct_without_header(std::string_view beginning);

}  // namespace schedcast
