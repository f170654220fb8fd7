#include "workloads/dependencies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <utility>

#include "sim/text/error.hpp"
#include "sim/text/units.hpp"

namespace schedcast {
namespace {

enum class Kind : std::uint8_t { after, afterany, afterok, afternotok, aftercorr, singleton };
constexpr std::array<std::string_view, 6> kind_names{"after",      "afterany",  "afterok",
                                                     "afternotok", "aftercorr", "singleton"};
constexpr std::array conditions{Condition::started, Condition::ended,     Condition::succeeded,
                                Condition::failed,  Condition::succeeded, Condition::ended};

constexpr std::string_view missing_dependency_note =
    "depend on a job that is not in the trace; their recorded eligible time, if any, stands in for it";

struct Clause {
  Kind kind;
  std::string_view label;
  Duration delay{};
};

std::vector<Clause> parse(std::string_view text) {
  if (text.find(',') != std::string_view::npos && text.find('?') != std::string_view::npos) {
    throw ValueError(fmt::format("the dependencies {} mix ',' and '?'", quote(text)), "use only one of the two");
  }
  std::vector<Clause> clauses;
  for (const std::string_view part : split(text, ",? ")) {
    const std::vector<std::string_view> words = split(part, ":");
    const auto* named = std::ranges::find(kind_names, words.empty() ? part : words.front());
    const auto kind = to_id<Kind>(named - kind_names.begin());
    if (named == kind_names.end() && words.size() == 1) {
      clauses.push_back({Kind::afterany, words.front()});
    } else if (named == kind_names.end() || (kind == Kind::singleton) != (words.size() == 1)) {
      throw ValueError(fmt::format("cannot read the dependency {}", quote(part)),
                       fmt::format("write KIND:JOB_ID, where KIND is one of {}", fmt::join(kind_names, ", ")));
    } else if (kind == Kind::singleton) {
      clauses.push_back({kind});
    }
    for (std::size_t i = 1; i < words.size(); ++i) {
      const std::size_t plus = kind == Kind::after ? words[i].find('+') : std::string_view::npos;
      const std::int64_t minutes =
          plus == std::string_view::npos ? 0 : parse_count(words[i].substr(plus + 1), "a delay", 1'000'000);
      clauses.push_back({kind, words[i].substr(0, plus), std::chrono::minutes{minutes}});
    }
  }
  return clauses;
}

bool is_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

// "12" of "12_3". Other labels with a "_" count as tasks only where they have an array limit.
std::string_view array_label(const Trace& trace, std::size_t job) {
  const std::string_view label = trace.labels[job];
  const std::size_t bar = label.rfind('_');
  if (bar == std::string_view::npos || !is_number(label.substr(bar + 1))) return {};
  const std::string_view stem = label.substr(0, bar);
  return is_number(stem) || trace.records[job].array_limit > 0 ? stem : std::string_view{};
}

class Linker {
 public:
  explicit Linker(Trace& trace) : trace_(trace), links_(trace.links) {}

  void link() {
    bool any_dependencies = false;
    for (std::size_t job = 0; job < trace_.size(); ++job) {
      any_dependencies = any_dependencies || trace_.records[job].dependencies != NameId::none;
      if (const std::string_view array = array_label(trace_, job); !array.empty()) join_array(job, array);
    }
    if (any_dependencies) link_dependencies();
    for (Submission& submission : trace_.submissions) {
      if (submission.ties != TiesId::none) finish(submission);
    }
    if (missing_.jobs > 0) trace_.notes.push_back(missing_);
  }

 private:
  Ties& ties_of(std::size_t job) {
    TiesId& id = trace_.submissions[job].ties;
    if (id == TiesId::none) {
      id = to_id<TiesId>(links_.ties.size());
      links_.ties.emplace_back();
    }
    return links_.ties[index(id)];
  }

  GroupId& ensure_group(GroupId& id) {
    if (id == GroupId::none) {
      id = to_id<GroupId>(links_.groups.size());
      links_.groups.emplace_back();
    }
    return id;
  }

  void join_array(std::size_t job, std::string_view array) {
    const GroupId id = ensure_group(arrays_[array]);
    ties_of(job).array = id;
    Group& group = links_.groups[index(id)];
    group.at_once = std::max(group.at_once, trace_.records[job].array_limit);
  }

  void link_dependencies() {
    // Ids can be used again, so a label means its latest job so far; failing that, its first.
    for (std::size_t job = 0; job < trace_.size(); ++job) by_label_.try_emplace(trace_.labels[job], job);
    for (std::size_t job = 0; job < trace_.size(); ++job) {
      const Record& record = trace_.records[job];
      const std::string_view text = trace_.text(record.dependencies);
      const bool any_suffices = text.find('?') != std::string_view::npos;
      std::vector<std::size_t>& namesakes = by_name_[{trace_.request_of(job).user, record.name}];
      for (const Clause& clause : parse(text)) {
        if (clause.kind == Kind::singleton) {
          follow_namesakes(job, namesakes, any_suffices);
        } else if (const GroupId target = find_target(clause, job); target != GroupId::none) {
          ties_of(job).dependencies.push_back({conditions[index(clause.kind)], target, clause.delay});
        }
      }
      if (any_suffices) ties_of(job).any_suffices = true;
      by_label_[trace_.labels[job]] = job;
      namesakes.push_back(job);
    }
  }

  // A singleton waits for every earlier namesake. One that runs outlasts those, so it stands for them from then on.
  void follow_namesakes(std::size_t job, std::vector<std::size_t>& namesakes, bool any_suffices) {
    // Among alternatives, where "all of them" cannot be said, the latest has to do.
    const std::size_t count = any_suffices ? std::min<std::size_t>(1, namesakes.size()) : namesakes.size();
    for (const std::size_t earlier : std::span(namesakes).last(count)) {
      const GroupId target = ensure_group(ties_of(earlier).self);
      ties_of(job).dependencies.push_back({Condition::ended, target});
    }
    // The bound keeps a long chain of withdrawn jobs from costing its square.
    constexpr std::size_t most_kept = 64;
    if (trace_.records[job].ran() && !any_suffices) namesakes.clear();
    if (namesakes.size() > most_kept && !trace_.records[namesakes.back()].ran()) namesakes.pop_back();
  }

  GroupId find_target(const Clause& clause, std::size_t job) {
    std::string label(clause.label);
    if (const std::string_view array = array_label(trace_, job); clause.kind == Kind::aftercorr && !array.empty()) {
      const std::string task = label + std::string(trace_.labels[job].substr(array.size()));
      if (by_label_.contains(task)) label = task;
    }
    if (const auto array = arrays_.find(label); array != arrays_.end()) return array->second;
    if (const auto one = by_label_.find(label); one != by_label_.end()) return ensure_group(ties_of(one->second).self);
    if (unexplained_.empty() || unexplained_.back() != job) {
      unexplained_.push_back(job);
      missing_.cpu_seconds += trace_.cpu_seconds(job);
      if (missing_.jobs++ == 0) missing_.first = fmt::format("job {}", trace_.labels[job]);
    }
    return GroupId::none;
  }

  void finish(Submission& submission) {
    const Ties& ties = links_.ties[index(submission.ties)];
    for (const GroupId id : {ties.self, ties.array}) {
      if (id == GroupId::none) continue;
      ++links_.groups[index(id)].members;
      ++links_.groups[index(id)].mentions;
    }
    for (const Dependency& dependency : ties.dependencies) ++links_.groups[index(dependency.on)].mentions;
    const std::size_t job = index(submission.job);
    const bool explained = (!ties.dependencies.empty() || links_.groups[index(ties.array)].at_once > 0) &&
                           !std::ranges::binary_search(unexplained_, job);
    if (explained && !trace_.records[job].has_begin) submission.not_before = submission.at;
  }

  Trace& trace_;
  Links& links_;
  std::unordered_map<std::string_view, GroupId> arrays_;
  std::unordered_map<std::string_view, std::size_t> by_label_;
  std::map<std::pair<NameId, NameId>, std::vector<std::size_t>> by_name_;
  std::vector<std::size_t> unexplained_;
  Note missing_{.text = std::string(missing_dependency_note)};
};

}  // namespace

void check_dependencies(std::string_view text) { std::ignore = parse(text); }

void link_jobs(Trace& trace) {
  // Counted anew, since the trace may be a converted or merged one.
  std::erase_if(trace.notes, [](const Note& note) { return note.text == missing_dependency_note; });
  Linker(trace).link();
}

}  // namespace schedcast
