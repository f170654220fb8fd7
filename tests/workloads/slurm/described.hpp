#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "sim/text/error.hpp"
#include "workloads/formats.hpp"

// Jobs as short texts, so that a test states all that it expects in one line.
namespace schedcast::test {

inline std::size_t job_of(const Trace& trace, std::string_view label) {
  for (std::size_t job = 0; job < trace.size(); ++job) {
    if (trace.labels[job] == label) return job;
  }
  throw std::out_of_range(fmt::format("no job {}", label));
}

inline const Record& record_of(const Trace& trace, std::string_view label) {
  return trace.records[job_of(trace, label)];
}
inline const Request& request_of(const Trace& trace, std::string_view label) {
  return trace.request_of(job_of(trace, label));
}

// "8 CPUs, 2 nodes, 4096 MiB, 1 a100 GPUs; exclusive". What was not asked for is left out.
inline std::string asked(const Trace& trace, std::string_view label) {
  const Request& request = request_of(trace, label);
  std::string text = fmt::format("{} CPUs", request.cpus / one_cpu);
  if (request.nodes > 0) text += fmt::format(", {} nodes", request.nodes);
  if (request.memory_mib > 0) text += fmt::format(", {} MiB", request.memory_mib);
  const std::string_view type = trace.text(request.gpu_type);
  if (request.gpus > 0) text += fmt::format(", {} {}{}GPUs", request.gpus, type, type.empty() ? "" : " ");
  if (request.options != NameId::none) text += fmt::format("; {}", trace.text(request.options));
  return text;
}

// "completed, held 5, waited 60, ran 600", or "withdrawn, left after 90", in seconds.
inline std::string happened(const Trace& trace, std::string_view label) {
  const Record& record = record_of(trace, label);
  const Instant submit = trace.submissions[job_of(trace, label)].at;
  std::string text(name_of(record.state));
  if (record.eligible != never && record.eligible > submit)
    text += fmt::format(", held {}", (record.eligible - submit) / 1s);
  if (record.start != never) text += fmt::format(", waited {}", (record.start - record.eligible) / 1s);
  if (record.ran()) text += fmt::format(", ran {}", record.run_time / 1s);
  if (!record.ran() && record.end != never) text += fmt::format(", left after {}", (record.end - submit) / 1s);
  return text;
}

inline std::vector<std::string> labels_of(const Trace& trace) {
  std::vector<std::string> labels;
  labels.reserve(trace.size());
  for (std::size_t job = 0; job < trace.size(); ++job) labels.emplace_back(trace.labels[job]);
  return labels;
}

// The jobs counted by the note that has these words; -1 if there is no such note.
inline std::int64_t noted(const Trace& trace, std::string_view words) {
  for (const Note& note : trace.notes) {
    if (note.text.find(words) != std::string::npos) return note.jobs;
  }
  return -1;
}

inline std::string error_of(const std::string& path, const ReadOptions& options = {}) {
  try {
    return fmt::format("no error, but {} jobs", read_trace(path, options).size());
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace schedcast::test
