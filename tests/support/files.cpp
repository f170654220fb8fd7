#include "tests/support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "sim/text/line_reader.hpp"

namespace schedcast::test {

namespace fs = std::filesystem;

fs::path source_path(const fs::path& relative) { return SCHEDCAST_SOURCE_DIR / relative; }
fs::path shared_path(const fs::path& relative) { return source_path("../shared" / relative).lexically_normal(); }

std::string read_file(const fs::path& path) { return LineReader(path).rest(); }

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "schedcast-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::write(const fs::path& name, std::string_view content) const {
  fs::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name, std::ios::binary) << content;
  return path(name);
}

Printed simulate(const cli::Arguments& arguments) {
  std::ostringstream out;
  std::ostringstream err;
  const int status = cli::run(arguments, {out, err});
  return {status, out.str(), err.str()};
}

}  // namespace schedcast::test
