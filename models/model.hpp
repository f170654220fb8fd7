#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/policy.hpp"
#include "models/settings.hpp"
#include "sim/scheduler.hpp"
#include "workloads/trace.hpp"

namespace schedcast {

// A setting that affects scheduling and that the model leaves out.
struct Unmodelled {
  std::string setting;  // its name
  std::string value;
  Location where;
};

// A policy bound to a trace's requests. It is immutable, and each run takes a copy of the scheduler.
struct Model {
  std::string name;
  std::string scheduler_name;
  std::shared_ptr<const Cluster> cluster;
  std::shared_ptr<const Scheduler> scheduler;
  std::vector<SettingValue> settings;  // by which two policies are compared
  std::vector<Unmodelled> unmodelled;
  std::vector<Note> notes;
};

struct BindOptions {
  // The machine's size, for a policy that has no nodes.
  std::optional<std::int64_t> cpus;
  Calendar calendar;
  // Off, the models do all the work that they can prove needless. The schedule is the same.
  bool shortcuts = true;
  // Files of accounts, for a configuration that keeps them elsewhere.
  std::vector<std::filesystem::path> accounts;
  // Unknown or unmodelled settings that may be changed all the same.
  std::vector<std::string> waived;
  // The policy that the trace is taken to have run under, if that is another one.
  const Policy* baseline = nullptr;
};

// Throws InputError.
[[nodiscard]] Model bind_policy(const Policy& policy, const Trace& trace, const BindOptions& options = {});

[[nodiscard]] std::span<const std::string_view> scheduler_names();

// A note on the jobs for which `applies(job)` holds. It is added only if there are any.
template <class Applies>
void note_jobs(std::vector<Note>& notes, const Trace& trace, std::string_view text, Applies applies) {
  Note note{.text = std::string(text)};
  for (std::size_t job = 0; job < trace.size(); ++job) {
    if (!applies(job)) continue;
    note.cpu_seconds += trace.cpu_seconds(job);
    if (note.jobs++ == 0) note.first = "job " + std::string(trace.labels[job]);
  }
  if (note.jobs > 0) notes.push_back(std::move(note));
}

// The same, for a test of the request alone.
template <class Applies>
void note_requests_that(std::vector<Note>& notes, const Trace& trace, std::string_view text, Applies applies) {
  if (std::ranges::none_of(trace.requests.all, applies)) return;
  note_jobs(notes, trace, text, [&](std::size_t job) { return applies(trace.request_of(job)); });
}

}  // namespace schedcast
