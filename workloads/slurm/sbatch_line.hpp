#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The syntax of sbatch, srun and salloc lines and of #SBATCH directives. sbatch_job.hpp gives their meaning.
namespace schedcast {

struct SbatchArgument {
  std::string_view name;  // the option's long name
  std::string value;
  // Otherwise it belongs to the single job, as a name or a dependency does.
  bool shapes_request = false;
};

struct SbatchLine {
  // In order, without those that have no bearing on scheduling. The last of a name wins.
  std::vector<SbatchArgument> arguments;
  std::string script;        // empty if there is none, as with srun or --wrap
  bool interactive = false;  // srun or salloc
  bool heterogeneous = false;
  bool partly_read = false;

  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const;
  // Adds a script's directives, which lose against the line's own options.
  void add_directives(const SbatchLine& directives);
};

// A line as it is typed into a shell. Throws ValueError.
[[nodiscard]] SbatchLine parse_typed_line(std::string_view line);

// A line as sacct's SubmitLine has it. Its quotes are lost, so the job's name helps to find where a value ends. What
// cannot be read, such as a site's own option, sets `partly_read`.
[[nodiscard]] SbatchLine parse_recorded_line(std::string_view line, std::string_view job_name);

// Adds one line of a script to `directives`. Returns false at the first command, where sbatch stops looking. An
// option that is not known throws ValueError, or sets `partly_read` in a script that Slurm has `accepted`.
[[nodiscard]] bool read_directive(std::string_view line, bool accepted, SbatchLine& directives);

}  // namespace schedcast
