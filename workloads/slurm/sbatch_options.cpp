#include "workloads/slurm/sbatch_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "sim/text/error.hpp"
#include "sim/text/units.hpp"

namespace schedcast {
namespace {

using Bearing = SbatchOption::Bearing;

// Each is [LETTER:]NAME, then "=" if it needs a value or "?" if it may have one.
constexpr std::string_view request_options =
    "A:account= batch= bb= bbf= cluster-constraint= M:clusters= consolidate-segments C:constraint= contiguous "
    "S:core-spec= cores-per-socket= cpus-per-gpu= c:cpus-per-task= deadline= delay-boot= m:distribution= x:exclude= "
    "exclusive? extra= B:extra-node-info= G:gpus= gpus-per-node= gpus-per-socket= gpus-per-task= gres= gres-flags= "
    "hint= L:licenses= mcs-label= mem= mem-per-cpu= mem-per-gpu= mincpus= network= nice? no-requeue F:nodefile= "
    "w:nodelist= N:nodes= n:ntasks= ntasks-per-core= ntasks-per-gpu= ntasks-per-node= ntasks-per-socket= O:overcommit "
    "s:oversubscribe p:partition= prefer= priority= q:qos= reboot requeue reservation= resv-ports? segment= "
    "sockets-per-node= spread-job spread-segments switches= thread-spec= threads-per-core= t:time= time-min= tmp= "
    "tres-per-task= uid= use-min-nodes";
constexpr std::string_view job_options = "a:array= b:begin= d:dependency= H:hold J:job-name= wrap=";
constexpr std::string_view other_options =
    "acctg-freq= D:chdir= comment= container= container-id= cpu-freq= e:error= export= export-file= get-user-env? "
    "gid= gpu-bind= gpu-freq= h:help ignore-pbs i:input= kill-on-invalid-dep= mail-type= mail-user= mem-bind= "
    "k:no-kill? oom-kill-step? open-mode= o:output= parsable power= profile= propagate? Q:quiet signal= stepmgr "
    "test-only tres-bind= usage v:verbose V:version wait-all-nodes= wckey=";
constexpr std::string_view other_sbatch_options = "W:wait";
constexpr std::string_view interactive_request_options = "I:immediate?";
constexpr std::string_view other_interactive_options =
    "accel-bind= bcast? bcast-exclude= bell compress? cpu-bind= X:disable-status epilog= exact het-group= jobid= "
    "kill-command? K:kill-on-bad-exit? l:label mpi= msg-timeout= multi-prog Z:no-allocate no-bell no-shell overlap "
    "E:preserve-env prolog= pty? quit-on-interrupt r:relative= send-libs? slurmd-debug= task-epilog= task-prolog= "
    "T:threads= u:unbuffered W:wait= x11?";

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> synonyms{
    {{"tasks-per-node", "ntasks-per-node"}, {"cluster", "clusters"}, {"workdir", "chdir"}, {"cpu_bind", "cpu-bind"}}};

class OptionTable {
 public:
  explicit OptionTable(bool interactive) {
    add(request_options, Bearing::request);
    add(job_options, Bearing::job);
    add(other_options, Bearing::none);
    add(interactive ? other_interactive_options : other_sbatch_options, Bearing::none);
    if (interactive) add(interactive_request_options, Bearing::request);
    std::ranges::sort(by_name_, {}, &SbatchOption::name);
    for (const SbatchOption& option : by_name_) {
      if (option.letter != 0) by_letter_[static_cast<unsigned char>(option.letter)] = &option;
    }
  }

  [[nodiscard]] std::span<const SbatchOption> beginning_with(std::string_view text) const {
    const auto first = std::ranges::lower_bound(by_name_, text, {}, &SbatchOption::name);
    return {first, std::find_if(first, by_name_.end(), [&](const auto& next) { return !next.name.starts_with(text); })};
  }
  [[nodiscard]] const SbatchOption* with_letter(char letter) const {
    return by_letter_[static_cast<unsigned char>(letter)];
  }

 private:
  void add(std::string_view list, Bearing bearing) {
    for (std::string_view name : split(list, " ")) {
      SbatchOption option{.bearing = bearing};
      if (name[1] == ':') {
        option.letter = name.front();
        name.remove_prefix(2);
      }
      if (name.ends_with('=')) option.value = SbatchOption::Value::required;
      if (name.ends_with('?')) option.value = SbatchOption::Value::optional;
      option.name = name.substr(0, name.find_first_of("=?"));
      by_name_.push_back(option);
    }
  }

  std::vector<SbatchOption> by_name_;
  std::array<const SbatchOption*, 256> by_letter_{};
};

const OptionTable& table_of(bool interactive) {
  static const OptionTable sbatch(false);
  static const OptionTable srun_and_salloc(true);
  return interactive ? srun_and_salloc : sbatch;
}

std::vector<std::string_view> names_of(std::span<const SbatchOption> options) {
  std::vector<std::string_view> names;
  for (const SbatchOption& option : options) names.push_back(option.name);
  return names;
}

}  // namespace

const SbatchOption* find_sbatch_option(std::string_view name, bool interactive) {
  for (const auto& [synonym, usual] : synonyms) {
    if (name == synonym) name = usual;
  }
  const std::span<const SbatchOption> matches = table_of(interactive).beginning_with(name);
  return matches.size() == 1 || (!matches.empty() && matches.front().name == name) ? matches.data() : nullptr;
}

const SbatchOption* find_sbatch_option(char letter, bool interactive) {
  return table_of(interactive).with_letter(letter);
}

void refuse_sbatch_option(std::string_view word, bool interactive) {
  std::string_view meant;
  if (word.starts_with("--")) {
    const std::string_view name = word.substr(2, word.find('=') - 2);
    if (const auto matches = names_of(table_of(interactive).beginning_with(name)); matches.size() > 1) {
      throw ValueError(fmt::format("the option {} is ambiguous", quote(word)), suggest("", matches));
    }
    meant = near_match(name, names_of(table_of(interactive).beginning_with("")));
  }
  throw ValueError(fmt::format("unknown option {}", quote(word)),
                   meant.empty() ? "check it against the manual page; remove it if it is your site's own"
                                 : fmt::format("did you mean '--{}'?", meant));
}

}  // namespace schedcast
