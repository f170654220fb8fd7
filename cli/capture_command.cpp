#include <fmt/format.h>

#include <ostream>

#include "cli/json_output.hpp"
#include "cli/shared_options.hpp"
#include "cli/text_output.hpp"
#include "sim/text/units.hpp"
#include "workloads/capture/capture.hpp"

namespace schedcast::cli {
namespace {

std::string parse_past_day(std::string_view text, std::string_view what) {
  const Instant at = Calendar().parse(text, what).earlier;
  const Instant now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  if (to_number(text) || at > now || at < Instant{}) {
    throw ValueError(fmt::format("{} is {}", what, quote(text)), "give a day in the past, as in 2024-03-04");
  }
  const std::string stamp = format_instant(at);
  return stamp.substr(0, stamp.find('T'));
}

}  // namespace

int capture_command(const Arguments& arguments, Console console) {
  const Syntax syntax{.command = "simulate capture",
                      .usage = "simulate capture slurm DIR [options]",
                      .options = {{"from", "DATE", "the first day of the history (three whole months before this one)"},
                                  {"print", nullptr, "print the commands as a shell script, and run nothing"},
                                  json_option},
                      .example = "simulate capture slurm site --from 2024-03-01",
                      .positional = "scheduler"};
  const std::optional<Given> given = Given::parse(syntax, arguments, console);
  if (!given) return 0;
  const Arguments& words = given->required("scheduler");
  if (words.size() != 2) {
    throw InputError({"simulate capture"}, "it takes a scheduler and a folder",
                     fmt::format("try '{}'", syntax.example));
  }
  const Capture capture{words[0], words[1], given->get("from", parse_past_day, std::string())};
  if (given->has("print")) {
    const std::string script = capture_script(capture);
    console.out << (given->has("json") ? script_json(script) : script);
    return 0;
  }
  const Captured captured = run_capture(capture, [&](std::string_view step) { console.err << step << '\n'; });
  console.out << (given->has("json")
                      ? captured_json(capture.folder, captured)
                      : fmt::format("Wrote {0} to {1}. Replay them with\n"
                                    "  simulate --trace {1} --policy {1}\n",
                                    count_of(std::ssize(captured.files), "file"), printable(capture.folder)))
              << std::flush;
  console.err << notes_text(captured.notes, 0);
  return 0;
}

}  // namespace schedcast::cli
