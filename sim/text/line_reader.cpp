#include "sim/text/line_reader.hpp"

#include <archive.h>
#include <fmt/format.h>

#include <cstring>

namespace schedcast {
namespace {

constexpr std::size_t block_bytes = std::size_t{64} << 10;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string_view without_mark(std::string_view text) {
  return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

}  // namespace

LineReader::LineReader(const std::filesystem::path& path)
    : place_{path.string()}, archive_(archive_read_new(), archive_read_free), buffer_(2 * block_bytes, '\0') {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw InputError(place_, "this is a folder", "name a file in it");
  if (path != "-" && !std::filesystem::exists(path, ignored)) {
    throw InputError(place_, "there is no such file", "check the path, and the folder that you run from");
  }
  archive* reader = archive_.get();
  archive_read_support_filter_gzip(reader);
  archive_read_support_filter_bzip2(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_zstd(reader);
  archive_read_support_format_raw(reader);
  archive_read_support_format_empty(reader);
  if (archive_read_open_filename(reader, path == "-" ? nullptr : path.c_str(), block_bytes) != ARCHIVE_OK) {
    fail_to_unpack();
  }
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader, &entry);
  if (status != ARCHIVE_OK && status != ARCHIVE_EOF) fail_to_unpack();
  exhausted_ = status == ARCHIVE_EOF;
  if (peek().starts_with("\xFF\xFE") || peek().starts_with("\xFE\xFF")) {
    throw InputError(place_, "the file is UTF-16 text", "save it as UTF-8");
  }
}

void LineReader::fail_to_unpack() const {
  const char* cause = archive_error_string(archive_.get());
  throw InputError(place_, fmt::format("cannot read the file: {}", cause != nullptr ? cause : "its data is damaged"),
                   "check that you may read it and that it was copied whole");
}

bool LineReader::fill() {
  if (exhausted_) return false;
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  if (buffer_.size() - end_ < block_bytes) buffer_.resize(2 * buffer_.size());
  const la_ssize_t got = archive_read_data(archive_.get(), buffer_.data() + end_, buffer_.size() - end_);
  if (got < 0) fail_to_unpack();
  end_ += got;
  exhausted_ = got == 0;
  return !exhausted_;
}

std::optional<std::string_view> LineReader::next() {
  std::size_t length = unread().find('\n');
  while (length == std::string_view::npos) {
    if (unread().size() > max_line_bytes) {
      throw InputError({place_.file, place_.line + 1}, "the line is longer than 16 MiB", "check that this is text");
    }
    const bool more = fill();
    if (!more && unread().empty()) return std::nullopt;
    length = more ? unread().find('\n') : unread().size();
  }
  std::string_view line = unread().substr(0, length);
  begin_ = std::min(begin_ + length + 1, end_);
  ++place_.line;
  while (line.ends_with('\r')) line.remove_suffix(1);
  return without_mark(line);
}

std::string_view LineReader::peek() {
  while (unread().size() < block_bytes && fill()) {
  }
  return without_mark(unread());
}

std::string LineReader::rest() {
  while (fill()) {
  }
  std::string bytes(unread());
  begin_ = end_;
  return bytes;
}

bool LineReader::is_plain_file() const {
  std::error_code ignored;
  return archive_filter_code(archive_.get(), 0) == ARCHIVE_FILTER_NONE &&
         std::filesystem::is_regular_file(place_.file, ignored);
}

}  // namespace schedcast
