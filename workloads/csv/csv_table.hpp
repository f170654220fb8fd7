#pragma once

#include "sim/text/output_file.hpp"
#include "workloads/table.hpp"

namespace schedcast {

void write_csv_table(const Table& table, OutputFile& file);

}  // namespace schedcast
