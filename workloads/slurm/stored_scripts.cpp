#include "workloads/slurm/stored_scripts.hpp"

#include <charconv>
#include <string>

#include "sim/text/line_reader.hpp"

namespace schedcast {

SbatchLine read_stored_script(std::string_view script) {
  SbatchLine directives;
  try {
    for (std::size_t end = 0; end != std::string_view::npos; script.remove_prefix(end + 1)) {
      end = script.find('\n');
      if (!read_directive(script.substr(0, end), true, directives)) break;
    }
  } catch (const ValueError&) {
    directives.partly_read = true;
  }
  return directives;
}

StoredScripts read_stored_scripts(const std::filesystem::path& path) {
  constexpr std::string_view title = "Batch Script for ";
  StoredScripts scripts;
  std::optional<std::uint32_t> job;
  std::string script;
  const auto keep_script = [&] {
    // Where it has none, sacct prints "NONE".
    if (job && script.starts_with("#!")) scripts.try_emplace(*job, read_stored_script(script));
    script.clear();
  };

  LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    std::uint32_t number = 0;
    if (line->starts_with(title) &&
        std::from_chars(line->begin() + title.size(), line->end(), number).ec == std::errc{}) {
      keep_script();
      job = number;
    } else if (!script.empty() || line->starts_with("#!")) {
      (script += *line) += '\n';
    }
  }
  keep_script();
  return scripts;
}

}  // namespace schedcast
