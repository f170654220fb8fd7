#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "sim/text/calendar.hpp"
#include "sim/text/output_file.hpp"
#include "workloads/table.hpp"
#include "workloads/trace.hpp"

namespace schedcast {

struct ReadOptions {
  Calendar calendar;
  // The columns of sacct output that has no header.
  std::vector<std::string> columns;
};

// Reads and merges files of any of our formats, each recognised by its content, and capture folders. Throws InputError.
[[nodiscard]] Trace read_trace(std::span<const std::string> paths, const ReadOptions& options = {});
[[nodiscard]] Trace read_trace(const std::string& path, const ReadOptions& options = {});

// An output's format is told by its name. These throw InputError if it cannot be written, so call them before long
// work.
void check_trace_output(const std::filesystem::path& path);
void check_table_output(const std::filesystem::path& path);

// The file appears whole or not at all. Returns what the format could not hold.
std::vector<Note> write_trace(const Trace& trace, const std::filesystem::path& path);
void write_table(const Table& table, const std::filesystem::path& path);

}  // namespace schedcast
