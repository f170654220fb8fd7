#pragma once

#include <string>
#include <vector>

namespace schedcast::cli {

using Row = std::vector<std::string>;

// Columns as wide as their widest cell: the first to the left, the others to the right. An empty row is a blank line.
[[nodiscard]] std::string lay_out(const std::vector<Row>& rows);

}  // namespace schedcast::cli
