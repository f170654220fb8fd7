#include "workloads/slurm/request_evidence.hpp"

#include <algorithm>

#include "sim/text/units.hpp"
#include "workloads/slurm/sbatch_job.hpp"
#include "workloads/slurm/slurm_time.hpp"

namespace schedcast {
namespace {

using enum SacctField;

constexpr std::string_view no_script_note =
    "have no stored script or no submit line; options that leave no mark on the record, such as --nice, may be lost";
constexpr std::string_view partly_read_note =
    "have a submit line or script that could not be read in full; the record stands in for the rest";
constexpr std::string_view allocation_note = "have no recorded request for CPUs, so they ask for those they were given";
constexpr std::string_view all_memory_note =
    "have a ReqMem of 0, read as all of a node's memory where Slurm schedules memory";
constexpr std::string_view rounded_memory_note = "have memory that sacct rounded; export with --noconvert";

std::int64_t count_in(const SacctRow& row, SacctField field, std::string_view what) {
  return row[field].empty() ? 0 : parse_scaled_count(row[field], what);
}

void read_line(const SbatchLine& line, RequestEvidence& evidence) {
  if (!evidence.options_are_complete) evidence.guesses.push_back(no_script_note);
  bool whole = !line.partly_read;
  try {
    if (!line.heterogeneous) evidence.request = request_of(line);
  } catch (const ValueError&) {
    // Slurm took the line, so the fault lies in its lost quotes or in a form that we do not know.
    whole = false;
  }
  if (!whole) evidence.guesses.push_back(partly_read_note);
  if (!whole || line.heterogeneous) evidence.options_are_complete = false;
}

void read_names(const SacctRow& row, SlurmRequest& request) {
  request.user = row[user];
  if (!row[account].empty()) request.account = row[account];
  // The record of a job that ran keeps only the partition that it ran in.
  const std::vector<std::string_view> listed = split(request.partition, ",");
  if (!row[partition].empty() && std::ranges::find(listed, row[partition]) == listed.end()) {
    request.partition = row[partition];
  }
  // The record shows preferred features as if they had been required.
  if (!row[constraints].empty() && !request.options.has("prefer")) request.features = row[constraints];
  if (!row[qos].empty()) request.options.set("qos", row[qos]);
  if (!row[reservation].empty()) request.options.set("reservation", row[reservation]);
  if (!row[licenses].empty()) request.options.set("licenses", row[licenses]);
}

void read_time_limit(const SacctRow& row, SlurmRequest& request) {
  const std::string_view text = row[time_limit].empty() ? row[time_limit_raw] : row[time_limit];
  if (text.empty() || text == "Partition_Limit" || text == "INVALID") return;
  // Backfill may have lowered the recorded limit of a job with --time-min.
  if (request.time_limit && request.options.has("time-min")) return;
  request.impose_time_limit(parse_slurm_duration(text, "Timelimit"));
}

// Before Slurm 21.08, ReqMem ends in "c" for each CPU or "n" for each node.
void read_memory(std::string_view text, RequestEvidence& evidence) {
  if (text.empty() || text.ends_with('?')) return;
  if (!text.ends_with('c') && !text.ends_with('n')) {
    if (evidence.asked.memory_mib == 0) evidence.asked.set_memory(text, "ReqMem");
    return;
  }
  Tres each;
  each.set_memory(text.substr(0, text.size() - 1), "ReqMem");
  // Some releases print an amount per CPU with its flag, bit 31, still set.
  constexpr std::int64_t per_cpu_flag = std::int64_t{1} << 31;
  const bool flagged = each.memory_mib >= per_cpu_flag;
  const std::int64_t mib = each.memory_mib - (flagged ? per_cpu_flag : 0);
  Options& options = evidence.request.options;
  if (options.has("mem-per-gpu")) return;
  options.erase("mem");
  options.erase("mem-per-cpu");
  options.set(mib > 0 && (flagged || text.ends_with('c')) ? "mem-per-cpu" : "mem", std::to_string(mib));
  if (mib == 0) evidence.guesses.push_back(all_memory_note);
  evidence.asked.memory_mib = 0;
  evidence.asked.memory_is_rounded = each.memory_is_rounded;
}

// ReqGRES, which Slurm had before 20.11, is for each node.
void read_gres(std::string_view list, RequestEvidence& evidence) {
  if (list.empty() || evidence.asked.gpus > 0 || evidence.request.gpus > 0) return;
  const SlurmRequest gres = request_of({.arguments = {{"gres", std::string(list), true}}});
  for (const auto& [name, value] : gres.options.all()) evidence.request.options.set(name, value);
  evidence.request.gpu_type = gres.gpu_type;
}

void read_amounts(const SacctRow& row, bool ran, RequestEvidence& evidence) {
  Tres& asked = evidence.asked = parse_tres(row[req_tres], "ReqTRES");
  Tres& given = evidence.given = parse_tres(row[alloc_tres], "AllocTRES");
  if (asked.cpus == 0) asked.cpus = count_in(row, req_cpus, "ReqCPUS");
  if (asked.nodes == 0) asked.nodes = count_in(row, req_nodes, "ReqNodes");
  if (given.cpus == 0) given.cpus = count_in(row, alloc_cpus, "NCPUS");
  if (given.nodes == 0) given.nodes = count_in(row, alloc_nodes, "NNodes");
  read_memory(row[req_mem], evidence);
  read_gres(row[req_gres], evidence);

  if (asked.cpus == 0 && !evidence.options_are_complete) {
    asked.cpus = given.cpus;
    if (ran || given.cpus == 0) evidence.guesses.push_back(given.cpus == 0 ? notes::no_cpus : allocation_note);
  }
  if (row[req_tres].empty() && !evidence.options_are_complete) {
    if (row[req_mem].empty() && evidence.request.memory_mib == 0) asked.memory_mib = given.memory_mib;
    if (row[req_gres].empty() && evidence.request.gpus == 0) asked.gpus = given.gpus;
    asked.other_gres = given.other_gres;
  }
  if (ran) return;
  // Until a job starts, NNodes is what it asks for.
  if (asked.nodes == 0) asked.nodes = given.nodes;
  given = {};
}

}  // namespace

RequestEvidence gather_evidence(const SacctRow& row, const SbatchLine& line, bool options_are_complete, bool ran) {
  RequestEvidence evidence{.options_are_complete = options_are_complete, .ran_in = std::string(row[partition])};
  read_line(line, evidence);
  read_names(row, evidence.request);
  read_time_limit(row, evidence.request);
  read_amounts(row, ran, evidence);
  if (evidence.asked.memory_is_rounded) evidence.guesses.push_back(rounded_memory_note);
  return evidence;
}

}  // namespace schedcast
