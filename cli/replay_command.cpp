#include <optional>
#include <ostream>

#include "cli/json_output.hpp"
#include "cli/progress_bar.hpp"
#include "cli/shared_options.hpp"
#include "cli/text_output.hpp"
#include "sim/text/units.hpp"
#include "studies/summary.hpp"

namespace schedcast::cli {
namespace {

Syntax syntax() {
  return {.command = "simulate",
          .usage =
              "simulate --trace T --policy P [options]   replay a trace under a policy\n"
              "       simulate capture slurm DIR                 save a live cluster's configuration and history\n"
              "       simulate convert T... -o OUT               change a trace's format\n"
              "       simulate generate -o OUT                   make up a workload\n"
              "       simulate COMMAND --help | --version",
          .options = with_trace_options({
              {"trace", "FILE", "the jobs, in any format of docs/traces.md; several files are merged", true},
              {"policy", "P", "a built-in name (fcfs, easy, conservative, slurm), a JSON file or a scheduler's files"},
              {"accounts", "FILE", "a dump, listing or script of sacctmgr, for a Slurm policy and its baseline", true},
              {"baseline", "P", "a policy to compare with; 'extends' and --set imply the unchanged one"},
              {"no-baseline", nullptr, "replay the policy alone"},
              {"set", "KEY=VALUE", "change a setting of the policy, but not of the baseline", true},
              {"waive", "NAME", "allow a change to this unknown or unmodelled setting, and ignore it", true},
              {"cpus", "N", "the machine's size, for a policy without nodes"},
              {"jobs", "OUT", "write a row for each job, as .csv or .h5"},
              {"queue-at", "TIME", "list the jobs that wait at this time, each with the scheduler's reason"},
              json_option,
              {"jitter", "SECONDS", "delay each submission by a random time up to this"},
              seed_option,
          }),
          .example = "simulate --trace jobs.h5 --policy overcommit.json"};
}

std::optional<std::string> baseline_name(const Given& given, const Policy& unchanged) {
  if (given.has("baseline") && given.has("no-baseline")) {
    throw InputError({"--no-baseline"}, "a --baseline is given too", "remove one of the two");
  }
  if (given.has("no-baseline")) return std::nullopt;
  if (given.has("baseline")) return given.text("baseline", "");
  return given.has("set") ? unchanged.name : unchanged.extends;
}

Summary study(const Trace& trace, const Model& model, ReplayOptions options, const std::string& jobs_path,
              Console console) {
  ProgressBar bar(console.err, printable(model.name).substr(0, 24));
  options.progress = [&](double done) { bar.update(done); };
  options.keep_grants = !jobs_path.empty();
  const Schedule schedule = replay(trace, model, options);
  if (!jobs_path.empty()) write_table(schedule_table(trace, model, schedule), jobs_path);
  return summarize(trace, model, schedule);
}

}  // namespace

int replay_command(const Arguments& arguments, Console console) {
  const std::optional<Given> given = Given::parse(syntax(), arguments, console);
  if (!given) return 0;
  const Arguments& traces = given->required("trace");
  BindOptions binding{.calendar = calendar_of(*given), .waived = given->all("waive")};
  for (const std::string& path : given->all("accounts")) binding.accounts.emplace_back(path);
  if (given->has("cpus")) binding.cpus = given->count("cpus", 1, 1'000'000'000, 0);
  const auto read_time = [&](std::string_view text, std::string_view what) {
    return binding.calendar.parse(text, what).earlier;
  };
  const ReplayOptions options{.jitter = given->get("jitter", parse_duration, 0ms),
                              .seed = seed_of(*given),
                              .queue_at = given->get("queue-at", read_time, std::optional<Instant>())};

  // All that can be wrong is found before any long work.
  const Policy unchanged = load_policy(given->required("policy").front(), binding.calendar);
  Policy policy = unchanged;
  for (const std::string& assignment : given->all("set")) apply_setting(policy, assignment);
  std::optional<Policy> baseline;
  if (const std::optional<std::string> name = baseline_name(*given, unchanged)) {
    baseline = name == unchanged.name ? unchanged : load_policy(*name, binding.calendar);
  }
  const std::string jobs_path = given->text("jobs", "");
  if (given->has("jobs")) {
    check_table_output(jobs_path);
    protect_inputs(jobs_path, traces);
    for (const NodeChange& change : policy.nodes) protect_inputs(jobs_path, {change.where.file});
  }
  const Trace trace = load_trace(traces, *given);
  if (baseline) binding.baseline = &*baseline;
  const Model model = bind_policy(policy, trace, binding);
  const std::optional<Model> base = baseline ? std::optional(bind_policy(*baseline, trace, binding)) : std::nullopt;
  if (given->has("accounts") && model.settings.empty() && (!base || base->settings.empty())) {
    throw InputError({"--accounts"}, model.scheduler_name + " has no accounts", "remove it, or use a Slurm policy");
  }
  std::vector<SettingChange> changes;
  if (base && base->scheduler_name == model.scheduler_name) {
    changes = changed_settings(base->settings, model.settings, binding.waived);
  }

  std::optional<Summary> before;
  if (base) before = study(trace, *base, options, "", console);
  const Summary after = study(trace, model, options, jobs_path, console);

  console.out << (given->has("json") ? replay_json(after, before, changes)
                                     : replay_text(trace.source, after, before, changes))
              << std::flush;
  console.err << replay_notes(after, before);
  return 0;
}

}  // namespace schedcast::cli
