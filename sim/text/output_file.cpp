#include "sim/text/output_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "sim/text/error.hpp"

namespace schedcast {

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)),
      draft_(path_.parent_path() / fmt::format(".{}.{}.part", path_.filename().string(), getpid())),
      file_(std::fopen(draft_.c_str(), "wbx")) {
  if (file_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored;
  std::filesystem::remove(draft_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void OutputFile::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0 || std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
}

void OutputFile::fail() const {
  throw InputError({path_.string()}, fmt::format("cannot write the file: {}", std::strerror(errno)),
                   "choose a folder that exists, has room and that you may write to");
}

}  // namespace schedcast
