#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "workloads/slurm/request_evidence.hpp"
#include "workloads/slurm/sacct_record.hpp"
#include "workloads/slurm/stored_scripts.hpp"
#include "workloads/trace_builder.hpp"

namespace schedcast {

// Collects sacct's rows, from any number of exports, and makes jobs of them.
class SacctHistory {
 public:
  struct Source {
    std::string file;
    Calendar calendar;
    StoredScripts scripts;
  };

  explicit SacctHistory(TraceBuilder& builder) : builder_(builder) {}

  // Comes before each file's rows.
  void begin(Source source);
  // Throws ValueError.
  void add(const SacctRow& row);
  // Hands the jobs to the builder. Throws InputError.
  void finish();

 private:
  static constexpr std::uint32_t no_number = UINT32_MAX;

  // A row, or one task of a row that stands for many.
  struct Entry : SacctRecord {
    NameId cluster = NameId::none;
    std::uint32_t job = 0;
    std::uint32_t task = no_number;
    std::uint32_t part = no_number;
    std::uint32_t evidence = 0;
    std::uint32_t file = 0;
    std::int64_t line = 0;
    bool asked_to_wait = false;  // by --hold or --begin
    RowFlaws flaws;
    bool tasks_are_cut_short = false;
  };

  // Reading rows, in sacct_history.cpp.
  void check_columns(const SacctRow& row);
  void read_request(const SacctRow& row, Entry& entry);
  [[nodiscard]] std::uint32_t find_evidence(const SacctRow& row, const SbatchLine& line, bool complete, bool ran);

  // Making jobs, in sacct_jobs.cpp.
  void remove_repeats();
  void join_heterogeneous_parts();
  void add_part(Entry& whole, const Entry& part);
  [[nodiscard]] bool continues(const Entry& earlier, const Entry& later) const;
  void add_job(std::span<const Entry> rows, RequestId request, bool array_is_throttled);
  void note_row(const Entry& entry);
  [[nodiscard]] Location place_of(const Entry& entry) const;

  TraceBuilder& builder_;
  Source source_;
  bool columns_are_checked_ = false;
  std::vector<std::string> files_;
  std::vector<Entry> entries_;
  std::vector<RequestEvidence> evidence_;
  absl::flat_hash_map<std::string, std::uint32_t> evidence_by_text_;
  std::string evidence_text_;
  std::int64_t steps_ = 0;
  std::size_t listed_tasks_ = 0;
};

}  // namespace schedcast
