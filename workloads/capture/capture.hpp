#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/note.hpp"

// Saves what a live scheduler knows. The logic is a shell script for each scheduler, so that it can also be read and
// run on a head node that lacks our program.
namespace schedcast {

struct Capture {
  std::string scheduler;
  std::string folder;
  std::string first_day;  // YYYY-MM-DD; empty for the script's default
};

struct CapturedFile {
  std::string name;
  std::uintmax_t bytes = 0;
};

struct Captured {
  std::vector<CapturedFile> files;
  std::vector<Note> notes;
};

// A POSIX shell script that needs no arguments. Throws ValueError.
[[nodiscard]] std::string capture_script(const Capture& capture);

// Runs that script. Throws InputError, and then leaves no folder.
[[nodiscard]] Captured run_capture(const Capture& capture, const std::function<void(std::string_view)>& progress);

}  // namespace schedcast
