#include "workloads/capture/capture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "sim/text/error.hpp"
#include "sim/text/units.hpp"

namespace schedcast {
namespace {

namespace fs = std::filesystem;

// The build turns each .sh file of this folder into a string literal.
constexpr std::array<std::string_view, 1> schedulers{"slurm"};
constexpr std::array<std::string_view, schedulers.size()> scripts{
#include "capture/slurm.sh.inc"
};

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string_view("'\\''") : std::string_view(&letter, 1);
  return word + "'";
}

std::vector<CapturedFile> files_in(const fs::path& folder) {
  std::vector<CapturedFile> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back({entry.path().lexically_relative(folder), entry.file_size()});
  }
  std::ranges::sort(files, {}, &CapturedFile::name);
  return files;
}

// A script's last two lines are the fault and the mend. Anything else comes from the shell.
[[noreturn]] void fail(const std::vector<std::string>& said) {
  const Location place{"simulate capture"};
  if (said.size() >= 2 && said.back().starts_with("  ")) throw InputError(place, said.end()[-2], trim(said.back()));
  throw InputError(place, said.empty() ? "the commands were stopped" : said.back(),
                   "check that the disk has room; --print shows the commands");
}

}  // namespace

std::string capture_script(const Capture& capture) {
  const auto* scheduler = std::ranges::find(schedulers, capture.scheduler);
  if (scheduler == schedulers.end()) {
    throw ValueError(fmt::format("cannot capture {}", quote(capture.scheduler)),
                     suggest(capture.scheduler, schedulers));
  }
  if (capture.folder.empty()) throw ValueError("the folder's name is empty", "name a new folder");
  std::string script(scripts[scheduler - schedulers.begin()]);
  return script.insert(script.find("set -eu\n"),
                       fmt::format("set -- {} {}\n", shell_word(capture.folder), shell_word(capture.first_day)));
}

Captured run_capture(const Capture& capture, const std::function<void(std::string_view)>& progress) {
  constexpr std::string_view note_mark = "note: ";
  const std::string command = "exec 2>&1\n" + capture_script(capture);
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> shell(popen(command.c_str(), "r"), pclose);
  if (!shell) throw InputError({"/bin/sh"}, "cannot start the shell", "use --print, and run the script by hand");
  Captured captured;
  std::vector<std::string> said;
  for (std::array<char, 4096> buffer{}; std::fgets(buffer.data(), buffer.size(), shell.get()) != nullptr;) {
    const std::string_view read = buffer.data();
    const std::string line = printable(read.substr(0, read.find('\n')));
    if (line.starts_with(note_mark)) {
      captured.notes.push_back({.text = line.substr(note_mark.size())});
    } else if (line.starts_with("reading: ")) {
      progress(line);
    } else {
      said.push_back(line);
    }
  }
  if (pclose(shell.release()) != 0) fail(said);
  captured.files = files_in(capture.folder);
  return captured;
}

}  // namespace schedcast
