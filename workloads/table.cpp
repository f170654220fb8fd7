#include "workloads/table.hpp"

#include <cmath>

namespace schedcast {

bool is_blank(const Column& column, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) {
    if (column.text ? !column.text(row).empty() : !std::isnan(column.number(row))) return false;
  }
  return true;
}

}  // namespace schedcast
