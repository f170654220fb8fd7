#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "sim/text/error.hpp"

struct archive;

namespace schedcast {

// Reads a file line by line, unpacking gzip, bzip2, xz and zstd on the way. The path "-" is standard input.
class LineReader {
 public:
  static constexpr std::size_t max_line_bytes = std::size_t{16} << 20;

  explicit LineReader(const std::filesystem::path& path);

  // The next line, without its ending or a byte-order mark. The view lasts until the next call.
  [[nodiscard]] std::optional<std::string_view> next();
  // The unread text, as far as it is buffered: at least its first 64 KiB. Nothing is consumed.
  [[nodiscard]] std::string_view peek();
  // All unread bytes, as they are.
  [[nodiscard]] std::string rest();

  // Whether the bytes can be read again, straight from the path.
  [[nodiscard]] bool is_plain_file() const;
  [[nodiscard]] std::int64_t line_number() const { return place_.line; }
  [[nodiscard]] const Location& location() const { return place_; }

 private:
  bool fill();
  [[nodiscard]] std::string_view unread() const { return {buffer_.data() + begin_, end_ - begin_}; }
  [[noreturn]] void fail_to_unpack() const;

  Location place_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool exhausted_ = false;
};

}  // namespace schedcast
