#include "cli/shared_options.hpp"

#include <filesystem>

#include "sim/text/units.hpp"
#include "workloads/reshape.hpp"

namespace schedcast::cli {

std::uint64_t seed_of(const Given& given) { return given.count("seed", 0, 1'000'000'000'000'000, 1); }

std::vector<Option> with_trace_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"timezone", "ZONE", "the zone of times that name none, such as Europe/Paris (UTC)"},
                  {"columns", "A,B,C", "the columns of sacct output that has no header"},
                  {"drop", "KINDS", "leave out jobs of these kinds: never-ran, instant, no-limit"},
                  {"limits", "RULE", "time limits: asked (the default), raised to the run time, or exact"}});
  return options;
}

Calendar calendar_of(const Given& given) {
  return given.get("timezone", [](const std::string& zone, std::string_view) { return Calendar(zone); }, Calendar());
}

Trace load_trace(const Arguments& paths, const Given& given) {
  const Cleaning cleaning = parse_cleaning(given.text("drop", ""), given.text("limits", "asked"));
  ReadOptions options{.calendar = calendar_of(given)};
  const std::string columns = given.text("columns", "");
  for (const std::string_view name : split(columns, ", ")) options.columns.emplace_back(name);
  return clean(read_trace(paths, options), cleaning);
}

void protect_inputs(const std::string& output, const Arguments& inputs) {
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (std::filesystem::equivalent(output, input, ignored)) {
      throw InputError({output}, "the output would replace an input", "give it another name");
    }
  }
}

}  // namespace schedcast::cli
