#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace schedcast {

// A file that appears under its name only once it is whole. Until `commit` it is a hidden file beside that name.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // For a library that writes by name.
  [[nodiscard]] const std::filesystem::path& draft_path() const { return draft_; }
  // Throws the InputError for the system call that has just failed.
  [[noreturn]] void fail() const;

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::FILE* file_ = nullptr;
};

}  // namespace schedcast
