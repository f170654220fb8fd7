#include "workloads/slurm/request_recovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "workloads/slurm/request_peers.hpp"

namespace schedcast {
namespace {

constexpr std::string_view one_node_note =
    "ran on one node and are kept on one, though they may have been free to spread";
constexpr std::string_view spreading_note =
    "ran on one node but are left free to spread, as other jobs with the same request did";
constexpr std::string_view spread_note =
    "ran on more nodes than they asked for, and are taken as one-CPU tasks on any number of nodes";
constexpr std::string_view exact_nodes_note =
    "are kept on as many nodes as the record shows, with their CPUs spread evenly where that fits it";
constexpr std::string_view exclusive_note = "were given more CPUs than rounding explains, and are taken as --exclusive";
constexpr std::string_view one_thread_note =
    "were given twice the CPUs that they asked for, and are taken to use one thread of each core";
constexpr std::string_view memory_cap_note =
    "were given more CPUs than they asked for, which is put down to MaxMemPerCPU";
constexpr std::string_view per_node_note = "were given memory or GPUs for each node, and are taken to have asked so";
constexpr std::string_view overruled_note = "have options that disagree with their recorded totals; the record is used";

class Recovery {
 public:
  Recovery(RequestEvidence& evidence, const RequestPeers& peers) : evidence_(evidence), peers_(peers) {}

  void recover() {
    request_.add_up();
    const bool line_gives_shape = explains_totals();
    const Options as_given = options_;
    line_gives_shape ? keep_node_count() : guess_node_count();
    if (asked_.cpus > 0 && !record_lacks_cpus()) request_.impose_cpus(asked_.cpus);
    recover_gres();
    recover_memory();
    const auto was_removed = [&](const auto& option) { return !options_.has(option.first); };
    if (std::ranges::any_of(as_given.all(), was_removed)) guess(overruled_note);
    if (evidence_.options_are_complete && line_gives_shape) return;
    guess_from_surplus_cpus();
    if (!line_gives_shape) guess_even_spread();
    guess_amounts_per_node();
  }

 private:
  void guess(std::string_view note) { evidence_.guesses.push_back(note); }
  void set(std::string_view option, std::int64_t number) { options_.set(option, std::to_string(number)); }
  [[nodiscard]] bool has_any(std::initializer_list<std::string_view> names) const {
    return std::ranges::any_of(names, [&](std::string_view name) { return options_.has(name); });
  }

  // The record may lack these CPUs, since Slurm adds them only when it chooses nodes.
  [[nodiscard]] bool record_lacks_cpus() const {
    return has_any({"cpus-per-gpu", "ntasks-per-gpu", "mincpus"}) && asked_.cpus <= request_.cpus;
  }

  [[nodiscard]] bool explains_totals() const {
    const bool cpus_agree = asked_.cpus == 0 || asked_.cpus == request_.cpus || record_lacks_cpus();
    const bool count_is_open = request_.nodes == 0 || options_.has("nodes");
    const std::int64_t fewest = request_.fewest_nodes();
    const bool nodes_agree = asked_.nodes == 0 || asked_.nodes == fewest ||
                             (count_is_open && (evidence_.options_are_complete || asked_.nodes < fewest));
    return cpus_agree && nodes_agree && (count_is_open || given_.nodes == 0 || given_.nodes == fewest);
  }

  void leave_count_open(std::int64_t fewest) {
    request_.nodes = fewest;
    options_.set("nodes", fmt::format("{}-", fewest));
  }

  void keep_node_count() {
    if (request_.nodes > 0) return;
    // Slurm's own minimum leaves out --ntasks-per-node, and the recorded totals rest on it.
    const std::int64_t fewest = asked_.nodes > 0 ? asked_.nodes : request_.fewest_nodes();
    const bool is_one_task = fewest == 1 && given_.nodes <= 1 && request_.number("ntasks").value_or(1) == 1 &&
                             !has_any({"gpus", "ntasks-per-gpu"});
    request_.nodes = 1;
    if (!is_one_task) leave_count_open(fewest);
    request_.add_up();
  }

  void guess_node_count() {
    const std::int64_t fewest = asked_.nodes > 0 ? asked_.nodes : given_.nodes;
    const bool line_agrees = request_.nodes > 0 && (fewest == 0 || fewest == request_.nodes) &&
                             (options_.has("nodes") || given_.nodes == 0 || given_.nodes == request_.nodes);
    if (line_agrees || fewest == 0) return;
    request_.impose_nodes(fewest);
    if (given_.nodes > fewest) {
      leave_count_open(fewest);
      guess(spread_note);
    } else if (fewest > 1) {
      guess(exact_nodes_note);
    } else if (peers_.twins_spread(evidence_)) {
      leave_count_open(1);
      if (given_.nodes == 1) guess(spreading_note);
    } else if (given_.nodes == 0) {
      // With no allocation to show that it fits on one node, holding it to one could get it refused.
      leave_count_open(1);
    } else if (asked_.cpus > 1) {
      guess(one_node_note);
    }
  }

  void recover_gres() {
    // A site need not record GRES, so the record can add to the options but not take from them.
    if (asked_.gpus > 0) request_.impose_gpus(asked_.gpus);
    if (request_.gpu_type.empty()) name_gpu_type(asked_.typed_gpus, request_.gpu_type, options_);
    set_list("gres", asked_.other_gres, request_.fewest_nodes());
    set_list("licenses", asked_.licenses, 1);
  }

  void set_list(std::string_view option, std::span<const Gres> totals, std::int64_t shares) {
    if (totals.empty() || options_.has(option)) return;
    std::vector<std::string> items;
    for (const Gres& gres : totals) items.push_back(Gres{gres.name, gres.type, divide_up(gres.count, shares)}.text());
    options_.set(option, fmt::format("{}", fmt::join(items, ",")));
  }

  void recover_memory() {
    if (asked_.memory_mib == 0) return;
    // The total of these depends on the nodes, so the record cannot contradict them.
    if (options_.has("mem-per-gpu") || request_.number("mem") == 0) {
      if (request_.memory_mib == 0) request_.memory_mib = asked_.memory_mib;
      return;
    }
    const std::int64_t slack = asked_.memory_is_rounded ? asked_.memory_mib / 100 + 6 : 0;
    const bool agrees = request_.memory_mib > 0 && std::abs(request_.memory_mib - asked_.memory_mib) <= slack;
    // An amount for each CPU is recorded for too few of them, and the options say it better.
    const bool is_partial = asked_.cpus > 0 && asked_.cpus < request_.cpus && given_.memory_mib != asked_.memory_mib;
    if (!agrees && !is_partial) request_.impose_memory(asked_.memory_mib);
  }

  void guess_from_surplus_cpus() {
    const std::int64_t threads = peers_.threads(evidence_);
    // Each node has at least one task, and rounds its CPUs up to whole cores.
    const std::int64_t per_node =
        request_.number("ntasks-per-node").value_or(1) * request_.number("cpus-per-task").value_or(1);
    const std::int64_t full_nodes = options_.has("ntasks") ? 1 : given_.nodes;
    const std::int64_t needed = std::max({request_.cpus, given_.nodes, full_nodes * per_node});
    const bool is_explained = has_any({"exclusive", "threads-per-core", "ntasks-per-core", "hint", "core-spec"}) ||
                              (has_any({"mincpus", "cpus-per-gpu"}) && given_.nodes > request_.nodes);
    if (is_explained || given_.cpus <= needed + (threads - 1) * std::max<std::int64_t>(given_.nodes, 1)) return;
    if (peers_.cpus_were_added_for_memory(evidence_)) return guess(memory_cap_note);

    // Memory for each CPU counts a core's idle threads under --ntasks-per-core, but not under --threads-per-core.
    const bool memory_grew = given_.memory_mib > asked_.memory_mib;
    if (threads == 2 && given_.cpus == 2 * request_.cpus && !(memory_grew && options_.has("cpus-per-task"))) {
      set(memory_grew ? "ntasks-per-core" : "threads-per-core", 1);
      guess(one_thread_note);
    } else {
      options_.set("exclusive", "inferred");
      guess(exclusive_note);
    }
  }

  void guess_even_spread() {
    const std::int64_t nodes = request_.nodes;
    if (nodes < 2 || has_any({"nodes", "ntasks", "ntasks-per-node", "cpus-per-task", "exclusive"})) return;
    const bool fits_allocation = given_.cpus % (nodes * peers_.threads(evidence_)) == 0;
    if (request_.cpus % nodes == 0 && fits_allocation) set("ntasks-per-node", request_.cpus / nodes);
  }

  // A job that spread shows which amounts grew with its nodes.
  void guess_amounts_per_node() {
    if (asked_.nodes == 0 || given_.nodes <= asked_.nodes) return;
    const auto grew = [&](std::int64_t asked, std::int64_t given) {
      return asked > 0 && asked % asked_.nodes == 0 && given % given_.nodes == 0 &&
             given / given_.nodes == asked / asked_.nodes;
    };
    const bool memory = grew(asked_.memory_mib, given_.memory_mib) && !grew(asked_.cpus, given_.cpus) &&
                        !has_any({"mem", "mem-per-cpu", "mem-per-gpu"});
    const bool gpus = grew(asked_.gpus, given_.gpus) && !has_any({"gpus", "gpus-per-node", "gpus-per-task"});
    if (memory) set("mem", asked_.memory_mib / asked_.nodes);
    if (gpus) set("gpus-per-node", asked_.gpus / asked_.nodes);
    if (memory || gpus) guess(per_node_note);
  }

  RequestEvidence& evidence_;
  const RequestPeers& peers_;
  SlurmRequest& request_ = evidence_.request;
  Options& options_ = request_.options;
  const Tres& asked_ = evidence_.asked;
  const Tres& given_ = evidence_.given;
};

}  // namespace

void recover_requests(std::span<RequestEvidence> trace) {
  const RequestPeers peers(trace);
  for (RequestEvidence& evidence : trace) Recovery(evidence, peers).recover();
}

}  // namespace schedcast
