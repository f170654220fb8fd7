#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "sim/text/units.hpp"
#include "workloads/slurm/request_recovery.hpp"
#include "workloads/slurm/sacct_history.hpp"

namespace schedcast {
namespace {

using Sequel = SacctRecord::Sequel;

constexpr std::string_view heterogeneous_note =
    "are heterogeneous, and count as one job with their parts' resources summed";
constexpr std::string_view held_note = "are held until their recorded eligible time, whatever it was that held them";
constexpr std::string_view never_eligible_note = "never became eligible, and are held for good";
constexpr std::string_view resized_note = "were resized while they ran, and keep their first size";
constexpr std::string_view revoked_note = "left out, since they ran on another cluster of the federation";
constexpr std::string_view cut_cells_note =
    "have cells that sacct cut short, so their GPUs, nodes or options may be missing; export with -P";
constexpr std::string_view short_row_note = "lack the last of the named columns, which is taken as empty";
constexpr std::string_view split_note =
    "have the delimiter within a cell, and it is a guess which; export with another";
constexpr std::string_view cut_tasks_note =
    "belong to an array with more tasks than sacct listed; export with SLURM_BITSTR_LEN=0";
constexpr std::string_view repeated_hour_note = "have a time in the hour that is repeated when clocks go back";
constexpr std::string_view disagree_note =
    "have an Elapsed that is not End less Start, and run for Elapsed; if clocks changed, give --timezone";

// A row that is opened later than this after another closed belongs to a new job with the same id.
constexpr Duration longest_requeue = 24h;
// The parts of a heterogeneous job are recorded one after another.
constexpr Duration longest_submission = 5s;

auto finality(const SacctRecord& row) { return std::tuple(row.record.end != never, row.record.run_time); }

// "RUN+PAUSE" for each attempt before the last, and that last one with any resized stretches added to it.
template <class Row>
std::pair<std::string, Record> join_attempts(std::span<const Row> rows) {
  std::string earlier;
  Record attempt = rows.front().record;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const Record& next = rows[i].record;
    if (rows[i - 1].sequel == Sequel::resize && attempt.ran()) {
      attempt.run_time += std::max(next.run_time, 0ms);
      attempt.end = next.end;
      attempt.state = next.state;
      continue;
    }
    if (attempt.ran()) {
      const Instant ended = std::min(attempt.end, rows[i].submit);
      const Duration pause = std::max(next.eligible == never ? rows[i].submit : next.eligible, ended) - ended;
      earlier += fmt::format("{}{}+{}", earlier.empty() ? "" : " ", attempt.run_time / 1s, pause / 1s);
    }
    attempt = next;
  }
  return {earlier, attempt};
}

}  // namespace

Location SacctHistory::place_of(const Entry& entry) const {
  if (entry.line > 0) return {files_[entry.file], entry.line};
  return {fmt::format("{}, job {}", files_[entry.file], entry.job)};
}

// Of the rows that overlapping exports give for one attempt, the one that knows most is kept.
void SacctHistory::remove_repeats() {
  // An export may lack the column Cluster, so that name tells jobs apart only if there are several.
  absl::flat_hash_set<NameId> clusters;
  for (const Entry& entry : entries_) {
    if (entry.cluster != NameId::none) clusters.insert(entry.cluster);
  }
  if (clusters.size() > 1) {
    builder_.remark(
        {.text = fmt::format("The export mixes the jobs of {} clusters; sacct -M picks one.", clusters.size())});
  } else {
    for (Entry& entry : entries_) entry.cluster = NameId::none;
  }

  const auto key = [](const Entry& e) { return std::tuple(e.cluster, e.job, e.task, e.submit, e.part); };
  if (!std::ranges::is_sorted(entries_, {}, key)) std::ranges::stable_sort(entries_, {}, key);
  std::size_t kept = 0;
  for (const Entry& entry : entries_) {
    if (kept == 0 || key(entries_[kept - 1]) != key(entry)) {
      entries_[kept++] = entry;
    } else if (finality(entry) > finality(entries_[kept - 1])) {
      entries_[kept - 1] = entry;
    }
  }
  if (const auto repeats = static_cast<std::int64_t>(entries_.size() - kept); repeats > 0) {
    builder_.remark(
        {.text = fmt::format("Merged {} with others for the same job.", count_of(repeats, "repeated row"))});
  }
  entries_.resize(kept);
}

void SacctHistory::add_part(Entry& whole, const Entry& part) {
  RequestEvidence sum = evidence_[whole.evidence];
  SlurmRequest& total = sum.request;
  const SlurmRequest& more = evidence_[part.evidence].request;
  total.nodes += more.nodes;
  total.cpus += more.cpus;
  total.memory_mib += more.memory_mib;
  total.gpus += more.gpus;
  if (total.gpu_type.empty()) total.gpu_type = more.gpu_type;
  if (total.features != more.features) total.features.clear();
  Options shared;
  for (const auto& [name, value] : total.options.all()) {
    if (more.options.find(name) == value) shared.set(name, value);
  }
  total.options = shared;
  if (shared.has("nodes")) total.options.set("nodes", fmt::format("{}-", total.nodes));
  sum.guesses = {heterogeneous_note};
  whole.evidence = static_cast<std::uint32_t>(evidence_.size());
  evidence_.push_back(std::move(sum));
  if (part.record.hosts == NameId::none) return;
  whole.record.hosts =
      builder_.intern(fmt::format("{},{}", builder_.text(whole.record.hosts), builder_.text(part.record.hosts)));
}

void SacctHistory::join_heterogeneous_parts() {
  std::size_t kept = 0;
  for (const Entry& entry : entries_) {
    Entry* whole = kept == 0 ? nullptr : &entries_[kept - 1];
    if (whole != nullptr && entry.part != no_number && whole->part < entry.part && whole->job == entry.job &&
        whole->cluster == entry.cluster && entry.submit - whole->submit <= longest_submission) {
      add_part(*whole, entry);
    } else {
      entries_[kept++] = entry;
    }
  }
  entries_.resize(kept);
}

bool SacctHistory::continues(const Entry& earlier, const Entry& later) const {
  if (earlier.cluster != later.cluster || earlier.job != later.job || earlier.task != later.task) return false;
  if (later.submit == never || evidence_[earlier.evidence].request.user != evidence_[later.evidence].request.user) {
    return false;
  }
  // An older export shows the attempt before it closed.
  if (earlier.record.state == RecordedState::pending || earlier.record.state == RecordedState::running) return true;
  if (earlier.record.end == never) return earlier.sequel != Sequel::none;
  return later.submit - earlier.record.end <= (earlier.sequel == Sequel::none ? 1s : longest_requeue);
}

void SacctHistory::note_row(const Entry& entry) {
  if (entry.flaws.lacks_last_cell) builder_.note(short_row_note);
  if (entry.flaws.has_cut_cells) builder_.note(cut_cells_note);
  if (entry.flaws.split_is_guessed) builder_.note(split_note);
  if (entry.tasks_are_cut_short) builder_.note(cut_tasks_note);
  if (entry.in_repeated_hour) builder_.note(repeated_hour_note);
  if (entry.times_disagree) builder_.note(disagree_note);
  if (entry.sequel == Sequel::resize) builder_.note(resized_note);
}

void SacctHistory::add_job(std::span<const Entry> rows, RequestId request, bool array_is_throttled) {
  const Entry& first = rows.front();
  if (first.submit == never) return builder_.drop(notes::no_submit_time);
  if (rows.back().sequel == Sequel::other_cluster) return builder_.drop(revoked_note);
  for (const Entry& row : rows) note_row(row);

  const std::string label =
      first.task == no_number ? std::to_string(first.job) : fmt::format("{}_{}", first.job, first.task);
  const auto [earlier_attempts, last_attempt] = join_attempts(rows);
  JobRow job{.label = label, .request = request, .submit = first.submit, .record = last_attempt};
  job.record.earlier_attempts = builder_.intern(earlier_attempts);

  const bool links_explain_wait =
      !first.asked_to_wait && (array_is_throttled || job.record.dependencies != NameId::none);
  if (!links_explain_wait && first.never_eligible && rows.size() == 1 && job.record.state != RecordedState::rejected) {
    job.begin = never;
    builder_.note(never_eligible_note);
  } else if (!links_explain_wait && first.record.eligible != never && first.record.eligible > first.submit) {
    if (first.asked_to_wait || rows.size() > 1) job.begin = std::min(first.record.eligible, first.record.start);
    builder_.note(held_note);
  }
  builder_.add(job);
}

void SacctHistory::finish() {
  if (steps_ > 0)
    builder_.remark({.text = fmt::format("Passed over {}, which ran within jobs.", count_of(steps_, "step"))});
  if (entries_.empty()) return;
  if (std::ranges::any_of(entries_, &Entry::zone_is_assumed))
    builder_.remark({.text = std::string(notes::assumed_utc)});
  remove_repeats();
  absl::flat_hash_set<std::uint32_t> throttled_arrays;
  for (const Entry& entry : entries_) {
    ++evidence_[entry.evidence].jobs;
    if (entry.record.array_limit > 0 && entry.task != no_number) throttled_arrays.insert(entry.job);
  }
  located(Location{files_.front()}, [&] { recover_requests(evidence_); });
  join_heterogeneous_parts();

  std::vector<std::optional<RequestId>> requests(evidence_.size());
  builder_.reserve(entries_.size());
  std::size_t first = 0;
  builder_.locate_with([&] { return place_of(entries_[first]).text(); });
  for (std::size_t next = 1; first < entries_.size(); first = next++) {
    while (next < entries_.size() && continues(entries_[next - 1], entries_[next])) ++next;
    const auto rows = std::span<const Entry>(entries_).subspan(first, next - first);
    // A limit may have been raised between attempts, and the last attempt needs it.
    const std::uint32_t shown = (rows.front().sequel == Sequel::resize ? rows.front() : rows.back()).evidence;
    located([&] { return place_of(rows.front()); },
            [&] {
              if (!requests[shown]) requests[shown] = builder_.intern(evidence_[shown].request.intern(builder_));
              for (const std::string_view guess : evidence_[shown].guesses) builder_.note(guess);
              add_job(rows, *requests[shown], throttled_arrays.contains(rows.front().job));
            });
  }
  builder_.locate_with(nullptr);
}

}  // namespace schedcast
