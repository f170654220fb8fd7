#include "models/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/slurm/config/read_config.hpp"
#include "models/slurm/slurm.hpp"
#include "models/textbook/textbook.hpp"

namespace schedcast {
namespace {

struct Kind {
  std::string_view name;
  Model (*bind)(const Policy& policy, const Trace& trace, const BindOptions& options);
  // Whether a path holds this scheduler's own configuration.
  bool (*recognises)(const std::filesystem::path& config) = nullptr;
};

constexpr std::array kinds{
    Kind{"fcfs", textbook::bind_fcfs},
    Kind{"easy", textbook::bind_easy},
    Kind{"conservative", textbook::bind_conservative},
    Kind{"slurm", slurm::bind_slurm, slurm::is_config},
};

const Kind& kind_of(const Policy& policy) {
  for (const Kind& kind : kinds) {
    const bool has_config = policy.config && kind.recognises != nullptr && kind.recognises(*policy.config);
    if (policy.scheduler.empty() ? has_config : policy.scheduler == kind.name) return kind;
  }
  if (!policy.scheduler.empty()) {
    throw InputError(policy.scheduler_where, fmt::format("unknown scheduler {}", quote(policy.scheduler)),
                     suggest(policy.scheduler, scheduler_names()));
  }
  if (policy.config) {
    throw InputError({policy.config->string()}, "this is neither a JSON policy nor a known scheduler's configuration",
                     "docs/policies.md says what --policy takes");
  }
  throw InputError(
      policy.scheduler_where, "the policy names no scheduler",
      fmt::format(R"(add "scheduler": with one of {}, or "extends" or "config")", fmt::join(scheduler_names(), ", ")));
}

}  // namespace

Model bind_policy(const Policy& policy, const Trace& trace, const BindOptions& options) {
  const Kind& kind = kind_of(policy);
  Model model = kind.bind(policy, trace, options);
  model.name = policy.name;
  model.scheduler_name = kind.name;
  return model;
}

std::span<const std::string_view> scheduler_names() {
  static constexpr auto names = [] {
    std::array<std::string_view, kinds.size()> all;
    std::ranges::transform(kinds, all.begin(), &Kind::name);
    return all;
  }();
  return names;
}

}  // namespace schedcast
