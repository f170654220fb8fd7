#include "workloads/slurm/job_ids.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "sim/text/error.hpp"
#include "sim/text/units.hpp"

namespace schedcast {
namespace {

// The most that MaxArraySize allows.
constexpr std::uint32_t highest_task = 4'000'000;

std::optional<std::uint32_t> take_number(std::string_view& text, int base = 10) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

bool skip(std::string_view& text, char mark) {
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(1);
  return true;
}

bool add_range(std::string_view text, std::vector<std::uint32_t>& ids) {
  const auto first = take_number(text);
  const auto last = skip(text, '-') ? take_number(text) : first;
  const auto step = skip(text, ':') ? take_number(text) : 1U;
  if (!first || !last || !step || !text.empty() || *last < *first || *last > highest_task || *step == 0) return false;
  for (std::uint64_t id = *first; id <= *last; id += *step) ids.push_back(static_cast<std::uint32_t>(id));
  return ids.size() <= highest_task + 1;
}

bool add_mask(std::string_view digits, std::vector<std::uint32_t>& ids) {
  if (digits.size() > highest_task / 4 + 1) return false;
  for (std::uint32_t place = 0; place < digits.size(); ++place) {
    std::string_view digit = digits.substr(digits.size() - 1 - place, 1);
    const auto bits = take_number(digit, 16);
    if (!bits) return false;
    for (std::uint32_t bit = 0; bit < 4; ++bit) {
      if ((*bits >> bit & 1U) != 0) ids.push_back(4 * place + bit);
    }
  }
  return true;
}

void read_task_list(std::string_view list, SacctJobId& id) {
  const std::size_t dots = list.find("...");
  id.tasks_are_cut_short = dots != std::string_view::npos;
  // The last entry before the dots may have lost digits.
  id.tasks = parse_array_tasks(id.tasks_are_cut_short ? list.substr(0, list.rfind(',', dots)) : list);
  id.tasks.at_once = parse_array_limit(list);
}

}  // namespace

std::uint32_t parse_array_limit(std::string_view text) {
  const std::size_t percent = text.find('%');
  if (percent == std::string_view::npos) return 0;
  return static_cast<std::uint32_t>(parse_count(text.substr(percent + 1), "an array's limit"));
}

ArrayTasks parse_array_tasks(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  ArrayTasks tasks{.at_once = parse_array_limit(text)};
  const std::string_view list = text.substr(0, text.find('%'));
  const bool good =
      list.starts_with("0x")
          ? add_mask(list.substr(2), tasks.ids)
          : std::ranges::all_of(split(list, ","), [&](auto range) { return add_range(range, tasks.ids); });
  if (!good || tasks.ids.empty()) {
    throw ValueError(fmt::format("cannot read the array tasks {}", quote(text)),
                     fmt::format("write them as in 0-15:4,20%2, with numbers up to {}", highest_task));
  }
  std::ranges::sort(tasks.ids);
  tasks.ids.erase(std::unique(tasks.ids.begin(), tasks.ids.end()), tasks.ids.end());
  return tasks;
}

std::optional<SacctJobId> parse_job_id(std::string_view text) {
  std::string_view rest = text;
  const std::optional<std::uint32_t> job = take_number(rest);
  SacctJobId id{.job = job.value_or(0)};
  bool good = job.has_value();
  if (const std::size_t bracket = rest.find(']'); rest.starts_with("_[") && bracket != std::string_view::npos) {
    read_task_list(rest.substr(2, bracket - 2), id);
    rest.remove_prefix(bracket + 1);
  } else if (skip(rest, '_')) {
    const std::optional<std::uint32_t> task = take_number(rest);
    id.tasks.ids = {task.value_or(0)};
    good = good && task <= highest_task && task;
  } else if (skip(rest, '+')) {
    id.part = take_number(rest);
    good = good && id.part;
  }
  if (good && rest.starts_with('.') && rest.size() > 1) return std::nullopt;
  if (good && rest.empty()) return id;
  throw ValueError(fmt::format("JobID is {}", quote(text)), "give an id such as 12, 12_3, 12_[3-9] or 12+1");
}

}  // namespace schedcast
