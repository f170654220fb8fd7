// The forms of Slurm's values.
#include <fmt/format.h>

#include "models/slurm/config/fields.hpp"
#include "sim/text/units.hpp"
#include "workloads/slurm/slurm_time.hpp"

namespace schedcast::slurm::as {
namespace {

using Text = std::string_view;
using Names = std::vector<std::string>;

constexpr std::int64_t largest_count = 4'294'967'295;

bool is_unlimited(Text text) { return is_one_of(text, "UNLIMITED INFINITE -1"); }

std::int64_t parse_whole(Text text, Text what) { return parse_count(text, what, largest_count); }

Duration parse_seconds(Text text, Text what) { return std::chrono::seconds{parse_count(text, what)}; }

std::optional<Duration> parse_time(Text text, Text what) {
  if (same_word(text, "NONE")) return std::nullopt;
  const std::optional<Duration> span = parse_slurm_duration(text, what);
  return span ? std::optional<Duration>(std::chrono::ceil<std::chrono::minutes>(*span)) : std::nullopt;
}

Duration parse_finite_time(Text text, Text what) {
  if (const std::optional<Duration> span = parse_time(text, what)) return *span;
  throw ValueError(fmt::format("{} is {}", what, quote(text)), "give a finite time, as minutes or as D-H:M:S");
}

// In full, so that no two durations look alike.
std::string show_duration(const Duration& span) {
  const Duration large = std::chrono::floor<std::chrono::hours>(span);
  if (large == 0s || large == span) return format_duration(to_seconds(span));
  return format_duration(to_seconds(large)) + " " + format_duration(to_seconds(span - large));
}

Names parse_names(Text text, Text /*what*/) {
  const std::vector<Text> parts = split(text, ",");
  return {parts.begin(), parts.end()};
}

std::string show_names(const Names& list, Text if_empty) {
  return list.empty() ? std::string(if_empty) : fmt::format("{}", fmt::join(list, ","));
}

}  // namespace

const Format<bool> yes_or_no{parse_switch, [](const bool& on) { return std::string(on ? "yes" : "no"); }};

const Format<std::int64_t> count{parse_whole, [](const std::int64_t& value) { return format_count(value); }};

const Format<std::optional<std::int64_t>> count_or_unlimited{
    [](Text text, Text what) { return is_unlimited(text) ? std::nullopt : std::optional(parse_whole(text, what)); },
    [](const std::optional<std::int64_t>& value) { return value ? format_count(*value) : "unlimited"; }};

const Format<double> number{[](Text text, Text what) { return parse_number(text, what, 0, largest_count); },
                            [](const double& value) { return fmt::format("{}", value); }};

const Format<std::int64_t> mib{
    [](Text text, Text what) { return is_unlimited(text) ? 0 : parse_memory_mib(text, what); },
    [](const std::int64_t& value) { return format_count(value) + " MiB"; }};

const Format<Duration> seconds{parse_seconds, show_duration};

const Format<std::optional<Duration>> seconds_or_off{
    [](Text text, Text what) { return text == "-1" ? std::nullopt : std::optional(parse_seconds(text, what)); },
    [](const std::optional<Duration>& span) { return span ? show_duration(*span) : "off"; }};

const Format<Duration> time{parse_finite_time, show_duration};

const Format<std::optional<Duration>> time_or_unlimited{
    parse_time, [](const std::optional<Duration>& span) { return span ? show_duration(*span) : "unlimited"; }};

const Format<Names> names{parse_names, [](const Names& list) { return show_names(list, "none"); }};

const Format<Names> names_or_all{
    [](Text text, Text what) { return same_word(text, "ALL") ? Names{} : parse_names(text, what); },
    [](const Names& list) { return show_names(list, "all"); }};

}  // namespace schedcast::slurm::as
