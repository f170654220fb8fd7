#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "cli/commands.hpp"

namespace schedcast::test {

// A path in the repository.
std::filesystem::path source_path(const std::filesystem::path& relative);
// A path in the folder of public traces and recordings, which is `shared` beside the repository.
std::filesystem::path shared_path(const std::filesystem::path& relative);

#define SKIP_WITHOUT_SHARED() \
  if (!std::filesystem::exists(::schedcast::test::shared_path("traces"))) GTEST_SKIP() << "needs ../shared"

// Unpacked, if it is compressed.
std::string read_file(const std::filesystem::path& path);

// A fresh folder that is removed afterwards.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(const std::filesystem::path& name = {}) const { return folder_ / name; }
  // Returns the file's path.
  std::string write(const std::filesystem::path& name, std::string_view content) const;

 private:
  std::filesystem::path folder_;
};

struct Printed {
  int status;
  std::string out;
  std::string err;
};

// Runs the command line in this process.
Printed simulate(const cli::Arguments& arguments);

}  // namespace schedcast::test
