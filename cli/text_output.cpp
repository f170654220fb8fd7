#include "cli/text_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "cli/text_table.hpp"
#include "sim/text/units.hpp"

namespace schedcast::cli {
namespace {

using Figure = std::optional<double>;
using Format = std::string (*)(double);

std::string as_count(double value) { return format_count(std::llround(value)); }
std::string as_percent(double share) { return fmt::format("{:.1f}%", 100 * share); }
std::string as_ratio(double value) { return value < 100 ? fmt::format("{:.1f}", value) : as_count(value); }
std::string show(Figure figure, Format format) { return figure ? format(*figure) : "-"; }

Figure part(const std::optional<Distribution>& values, double Distribution::* member) {
  return values ? Figure(*values.*member) : std::nullopt;
}

std::string change_of(Figure before, Figure after, Format format) {
  if (!before || !after || format(*before) == format(*after)) return "";
  if (format == as_percent) return fmt::format("{:+.1f} points", 100 * (*after - *before));
  if (format == as_count || *before == 0) return (*after > *before ? "+" : "") + format(*after - *before);
  const double percent = 100 * (*after / *before - 1);
  return fmt::format("{:+.{}f}%", percent, std::abs(percent) < 10 ? 1 : 0);
}

std::string describe(const Summary& summary) {
  std::string machine = summary.nodes > 0
                            ? fmt::format("{}, {} CPUs", count_of(summary.nodes, "node"), as_count(summary.cpus))
                            : fmt::format("one pool of {} CPUs", as_count(summary.cpus));
  if (summary.gpus > 0) machine += ", " + count_of(summary.gpus, "GPU");
  if (summary.policy == summary.scheduler) return fmt::format("{} on {}", summary.scheduler, machine);
  return fmt::format("{} ({} on {})", printable(summary.policy), summary.scheduler, machine);
}

std::string overview(const Summary& policy, const Summary* baseline) {
  std::vector<Row> rows;
  if (baseline != nullptr) rows.push_back({"", "Baseline", "Policy", "Change"});
  const auto add = [&](const char* label, Format format, const std::function<Figure(const Summary&)>& figure) {
    const Figure after = figure(policy);
    const Figure before = baseline != nullptr ? figure(*baseline) : std::nullopt;
    if (!after && !before) return;
    rows.push_back(baseline == nullptr
                       ? Row{label, show(after, format)}
                       : Row{label, show(before, format), show(after, format), change_of(before, after, format)});
  };
  const auto add_fate = [&](const char* label, Fate fate) {
    if (policy.count(fate) == 0 && (baseline == nullptr || baseline->count(fate) == 0)) return;
    add(label, as_count, [&](const Summary& s) { return static_cast<double>(s.count(fate)); });
  };
  add("Wait, mean", format_duration, [](const Summary& s) { return part(s.all.wait, &Distribution::mean); });
  add("  median", format_duration, [](const Summary& s) { return part(s.all.wait, &Distribution::median); });
  add("  p95", format_duration, [](const Summary& s) { return part(s.all.wait, &Distribution::p95); });
  add("  worst", format_duration, [](const Summary& s) { return part(s.all.wait, &Distribution::max); });
  add("Submit to end, mean", format_duration, [](const Summary& s) { return part(s.turnaround, &Distribution::mean); });
  add("Bounded slowdown, mean", as_ratio,
      [](const Summary& s) { return part(s.all.bounded_slowdown, &Distribution::mean); });
  add("CPUs in use", as_percent, [](const Summary& s) { return s.usage.cpu; });
  add("Memory in use", as_percent, [](const Summary& s) { return s.usage.memory; });
  add("GPUs in use", as_percent, [](const Summary& s) { return s.usage.gpu; });
  add("GPU-hours stranded", as_ratio,
      [](const Summary& s) { return s.usage.gpu ? Figure(s.usage.stranded_gpu_hours) : std::nullopt; });
  add("Jobs started", as_count, [](const Summary& s) { return static_cast<double>(s.all.started); });
  add_fate("  timed out", Fate::timeout);
  add_fate("  killed", Fate::killed);
  add_fate("Withdrawn while waiting", Fate::withdrawn);
  add_fate("Rejected", Fate::rejected);
  add_fate("Never started", Fate::never_started);
  return lay_out(rows);
}

// The busiest groups, each with "before -> after" where there is a baseline.
std::string group_table(const char* kind, const std::vector<GroupSummary>& groups,
                        const std::vector<GroupSummary>* before) {
  constexpr std::size_t most_shown = 10;
  if (groups.size() < 2) return "";
  std::vector<std::size_t> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  const auto size = [&](std::size_t i) {
    return std::max(groups[i].started, before != nullptr ? (*before)[i].started : 0);
  };
  std::ranges::stable_sort(order, std::greater<>{}, size);
  order.resize(std::min(order.size(), most_shown));

  std::vector<Row> rows{{kind, "Jobs", "Mean wait", "Median", "p95", "Worst", "Slowdown"}};
  for (const std::size_t i : order) {
    const auto cell = [&](Format format, const std::function<Figure(const GroupSummary&)>& figure) {
      const std::string now = show(figure(groups[i]), format);
      const std::string was = before != nullptr ? show(figure((*before)[i]), format) : now;
      return was == now ? now : fmt::format("{} -> {}", was, now);
    };
    Row row{groups[i].name.empty() ? "(none)" : printable(groups[i].name),
            cell(as_count, [](const GroupSummary& g) { return static_cast<double>(g.started); })};
    for (const auto member : {&Distribution::mean, &Distribution::median, &Distribution::p95, &Distribution::max}) {
      row.push_back(cell(format_duration, [&](const GroupSummary& g) { return part(g.wait, member); }));
    }
    row.push_back(cell(as_ratio, [](const GroupSummary& g) { return part(g.bounded_slowdown, &Distribution::mean); }));
    rows.push_back(std::move(row));
  }
  const std::size_t hidden = groups.size() - order.size();
  return "\n" + lay_out(rows) + (hidden > 0 ? fmt::format("and {} smaller ones, which --json lists\n", hidden) : "");
}

std::string queue_text(const Summary& summary) {
  if (!summary.queue_at) return "";
  std::vector<Row> rows{{"Job", "User", "Queue", "Since submit", "Reason"}};
  for (const QueuedJob& job : summary.queue) {
    rows.push_back({printable(job.label), printable(job.user), printable(job.queue), format_duration(job.since_submit),
                    std::string(job.reason->code)});
  }
  return fmt::format("\n{} waiting at {}\n{}", count_of(std::ssize(summary.queue), "job"),
                     format_instant(*summary.queue_at), summary.queue.empty() ? "" : lay_out(rows));
}

std::string casualties(const Summary& summary, std::string_view under) {
  std::string text;
  for (const Casualties& some : summary.casualties) {
    const std::string_view fate = some.fate == Fate::never_started ? "never started" : name_of(some.fate);
    text += fmt::format("{} {}{}, such as job {}: it {} ({})\n", count_of(some.jobs, "job"), fate, under,
                        printable(some.first_job), some.reason->meaning, some.reason->code);
  }
  return text.empty() ? text : "\n" + text;
}

std::string changes_text(const std::vector<SettingChange>& changes) {
  constexpr std::size_t most_shown = 12;
  std::string text;
  for (const SettingChange& change : std::span(changes).first(std::min(changes.size(), most_shown))) {
    text += printable(fmt::format("{:10}{} {} -> {}{}", text.empty() ? "Changes" : "", change.setting,
                                  change.before.value_or("unset"), change.after.value_or("unset"),
                                  change.modelled ? "" : " (waived: not modelled)")) +
            "\n";
  }
  if (changes.size() <= most_shown) return text;
  return text + fmt::format("{:10}and {} more, which --json lists\n", "", changes.size() - most_shown);
}

// A limit may stand on each of thousands of users, so only the first few of each name are shown.
std::string unmodelled_text(const std::vector<Unmodelled>& settings) {
  constexpr int most_alike = 3;
  if (settings.empty()) return "";
  std::string text = "\nSettings that affect scheduling and are not modelled\n";
  std::map<std::string, int> shown;
  std::int64_t hidden = 0;
  for (const Unmodelled& one : settings) {
    if (++shown[one.setting.substr(one.setting.rfind('.') + 1)] > most_alike) {
      ++hidden;
      continue;
    }
    const std::string_view equals = one.value.empty() ? "" : "=";
    text += printable(fmt::format("  {}: {}{}{}", one.where.text(), one.setting, equals, one.value)) + "\n";
  }
  return hidden == 0 ? text
                     : text + fmt::format("  and {} more like these, which --json lists\n", format_count(hidden));
}

}  // namespace

std::string replay_text(const std::string& source, const Summary& policy, const std::optional<Summary>& baseline,
                        const std::vector<SettingChange>& changes) {
  const Summary* before = baseline ? &*baseline : nullptr;
  std::string text = fmt::format("Trace     {}: {}, submitted over {}\n", printable(source),
                                 count_of(policy.read, "job"), format_duration(to_seconds(policy.submissions_span)));
  if (baseline) text += fmt::format("Baseline  {}\n", describe(*baseline));
  text += fmt::format("Policy    {}\n", describe(policy)) + changes_text(changes);
  // The list goes to standard error, but the figures must not be read without knowing of it.
  if (const auto count = std::ssize(policy.unmodelled); count > 0) {
    text += fmt::format("Left out  {} that the model lacks, such as {}\n", count_of(count, "setting"),
                        printable(policy.unmodelled.front().setting));
  }
  text += "\n" + overview(policy, before);
  text += group_table("Queue", policy.queues, baseline ? &baseline->queues : nullptr);
  text += group_table("Account", policy.accounts, baseline ? &baseline->accounts : nullptr);
  if (baseline) text += casualties(*baseline, " under the baseline");
  text += casualties(policy, baseline ? " under the policy" : "");
  text += queue_text(policy);
  if (baseline)
    text += "\nThis is one run of each. To see how much of a change is chance, try --jitter 60 with several seeds.\n";
  return text;
}

std::string notes_text(const std::vector<Note>& notes, double cpu_seconds) {
  std::string text;
  for (const Note& note : notes) {
    text += "  ";
    if (note.jobs > 0) {
      text += count_of(note.jobs, "job");
      text += cpu_seconds > 0 ? fmt::format(" ({} of the work): ", as_percent(note.cpu_seconds / cpu_seconds)) : ": ";
    }
    text += printable(note.text) + (note.first.empty() ? "\n" : fmt::format(" [first: {}]\n", printable(note.first)));
  }
  return text.empty() ? text : "\nNotes\n" + text;
}

std::string replay_notes(const Summary& policy, const std::optional<Summary>& baseline) {
  std::vector<Note> notes = policy.notes;
  for (Note note : baseline ? baseline->notes : std::vector<Note>{}) {
    if (std::ranges::find(policy.notes, note.text, &Note::text) != policy.notes.end()) continue;
    note.text += " (baseline only)";
    notes.push_back(std::move(note));
  }
  return notes_text(notes, policy.recorded_cpu_seconds) + unmodelled_text(policy.unmodelled);
}

}  // namespace schedcast::cli
