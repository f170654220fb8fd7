#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/trace.hpp"

namespace schedcast {

// Notes that several readers share.
namespace notes {
inline constexpr std::string_view no_submit_time = "left out, since they have no submit time";
inline constexpr std::string_view no_cpus = "name no CPUs, and get one on each node";
inline constexpr std::string_view part_of_a_gpu = "ask for part of a GPU, which counts as a whole one";
inline constexpr std::string_view assumed_utc = "Times that name no zone were read as UTC; --timezone gives another.";
}  // namespace notes

// One job or array task, as a reader found it.
struct JobRow {
  std::string_view label;  // "12_3" is task 3 of array 12; an empty one is numbered
  RequestId request{};
  Instant submit;
  // The earliest start that was asked for; `never` for a job held for good. Without one, the job is held until its
  // recorded eligible time, unless dependencies or an array limit explain that time.
  std::optional<Instant> begin;
  Record record;
};

// Collects jobs in any order, from any number of files, and makes a Trace of them. Faults are ValueErrors.
class TraceBuilder {
 public:
  explicit TraceBuilder(std::string source);
  TraceBuilder(const TraceBuilder&) = delete;
  TraceBuilder& operator=(const TraceBuilder&) = delete;
  ~TraceBuilder();

  [[nodiscard]] NameId intern(std::string_view text);
  // The view lasts until the next text is interned.
  [[nodiscard]] std::string_view text(NameId name) const { return trace_.text(name); }
  // A time limit of 0 means none, as it does in every scheduler.
  [[nodiscard]] RequestId intern(Request request);
  void reserve(std::size_t more_jobs);
  // Fills in whichever of start, end and run time follows from the other two.
  void add(JobRow row);

  // Tells where the reader stands, for notes.
  void locate_with(std::function<std::string()> place) { place_ = std::move(place); }
  // Counts a guess or a repair for the job that is added next.
  void note(std::string_view text);
  // Counts a job that is left out.
  void drop(std::string_view text, double cpu_seconds = 0);
  // Adds a note on the file as a whole, or one that was counted elsewhere.
  void remark(const Note& note);
  void set_machine(std::optional<std::int64_t> cpus, std::optional<std::int64_t> nodes);

  // Sorts by submit time, then by the number that starts the job id, then as added. Throws InputError if empty.
  [[nodiscard]] Trace finish();

 private:
  struct Interned;

  [[nodiscard]] std::size_t find_note(std::string_view text);
  void repair(JobRow& row);

  Trace trace_;
  std::unique_ptr<Interned> interned_;
  std::function<std::string()> place_;
  std::vector<std::size_t> notes_of_next_job_;
};

}  // namespace schedcast
