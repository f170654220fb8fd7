#include "workloads/csv/csv_table.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <string>

#include "sim/text/csv.hpp"

namespace schedcast {
namespace {

void append_number(std::string& row, double number) {
  if (std::isnan(number)) return;
  const auto whole = static_cast<std::int64_t>(number);
  if (static_cast<double>(whole) == number) {
    const fmt::format_int digits(whole);
    row.append(digits.data(), digits.size());
  } else {
    fmt::format_to(std::back_inserter(row), "{}", number);
  }
}

}  // namespace

void write_csv_table(const Table& table, OutputFile& file) {
  std::string line;
  for (const Column& column : table.columns) (line += column.name) += ',';
  line.back() = '\n';
  file.write(line);
  for (std::size_t row = 0; row < table.rows; ++row) {
    line.clear();
    for (const Column& column : table.columns) {
      column.text ? append_csv_text(line, column.text(row)) : append_number(line, column.number(row));
      line += ',';
    }
    line.back() = '\n';
    file.write(line);
  }
}

}  // namespace schedcast
