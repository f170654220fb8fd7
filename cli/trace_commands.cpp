// The commands that write a trace.
#include <ostream>

#include "cli/json_output.hpp"
#include "cli/shared_options.hpp"
#include "cli/text_output.hpp"
#include "sim/text/units.hpp"
#include "workloads/generate.hpp"

namespace schedcast::cli {
namespace {

constexpr Option output_option{"output,o", "OUT", "the file to write: .h5, .csv or .swf"};

int write_and_report(const Trace& trace, const Given& given, Console console) {
  const std::string path = given.text("output", "");
  std::vector<Note> notes = trace.notes;
  for (Note& lost : write_trace(trace, path)) notes.push_back(std::move(lost));
  double cpu_seconds = 0;
  for (std::size_t job = 0; job < trace.size(); ++job) cpu_seconds += trace.cpu_seconds(job);
  const auto jobs = static_cast<std::int64_t>(trace.size());
  console.out << (given.has("json") ? written_json(path, jobs, notes, cpu_seconds)
                                    : "Wrote " + count_of(jobs, "job") + " to " + path + "\n")
              << std::flush;
  console.err << notes_text(notes, cpu_seconds);
  return 0;
}

}  // namespace

int convert_command(const Arguments& arguments, Console console) {
  const Syntax syntax{.command = "simulate convert",
                      .usage = "simulate convert TRACE... -o OUT [options]",
                      .options = with_trace_options({output_option, json_option}),
                      .example = "simulate convert log.swf.gz -o jobs.h5",
                      .positional = "trace"};
  const std::optional<Given> given = Given::parse(syntax, arguments, console);
  if (!given) return 0;
  const Arguments& inputs = given->required("trace");
  check_trace_output(given->required("output").front());
  protect_inputs(given->text("output", ""), inputs);
  return write_and_report(load_trace(inputs, *given), *given, console);
}

int generate_command(const Arguments& arguments, Console console) {
  const Syntax syntax{.command = "simulate generate",
                      .usage = "simulate generate -o OUT [options]",
                      .options = {output_option,
                                  {"jobs", "N", "how many jobs (10000)"},
                                  {"users", "N", "how many users (60)"},
                                  {"nodes", "N", "the nodes of the machine that the jobs are sized for (30)"},
                                  {"cpus-per-node", "N", "(32)"},
                                  {"memory-per-node", "SIZE", "(256G)"},
                                  {"gpus-per-node", "N", "(4)"},
                                  {"load", "SHARE", "how much of the scarcest resource is asked for (0.8)"},
                                  {"gpu-users", "SHARE", "the share of users whose jobs use GPUs (0.25)"},
                                  seed_option,
                                  json_option},
                      .example = "simulate generate --jobs 100000 --nodes 200 --load 0.9 -o jobs.h5"};
  const std::optional<Given> given = Given::parse(syntax, arguments, console);
  if (!given) return 0;
  const auto between = [](double least, double most) {
    return [=](std::string_view text, std::string_view what) { return parse_number(text, what, least, most); };
  };
  const WorkloadShape usual;
  const WorkloadShape shape{
      .jobs = given->count("jobs", 1, 1'000'000'000, usual.jobs),
      .users = given->count("users", 1, 1'000'000, usual.users),
      .nodes = given->count("nodes", 1, max_nodes, usual.nodes),
      .cpus_per_node = given->count("cpus-per-node", 1, 1000, usual.cpus_per_node),
      .memory_mib_per_node = given->get("memory-per-node", parse_memory_mib, usual.memory_mib_per_node),
      .gpus_per_node = given->count("gpus-per-node", 0, max_gpus_per_node, usual.gpus_per_node),
      .load = given->get("load", between(0.01, 10), usual.load),
      .gpu_share = given->get("gpu-users", between(0, 1), usual.gpu_share),
      .seed = seed_of(*given)};
  check_trace_output(given->required("output").front());
  return write_and_report(generate(shape), *given, console);
}

}  // namespace schedcast::cli
