#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/ids.hpp"
#include "sim/resources.hpp"
#include "sim/time.hpp"

namespace schedcast {

// A job's part of one node.
struct Share {
  NodeId node{};
  Resources amount;
  // A bit per GPU of the node. The engine names the lowest free ones when the job starts.
  std::uint64_t devices = 0;
};

enum class Phase : std::uint8_t { blocked, waiting, running, suspended, gone };

// A live job, as schedulers and observers see it.
struct Job {
  JobId id{};
  RequestId request{};
  GroupId array = GroupId::none;
  Phase phase = Phase::gone;
  std::uint32_t attempts = 0;
  Instant submit;
  Duration time_limit = century;
  // Of the latest attempt.
  Instant eligible = never;
  Instant start = never;
  Instant deadline = never;
  Instant end = never;  // once it has ended
  std::vector<Share> shares;
};

enum class Fate : std::uint8_t { completed, timeout, killed, withdrawn, rejected, never_started };

[[nodiscard]] constexpr bool started(Fate fate) { return fate <= Fate::killed; }

[[nodiscard]] constexpr std::string_view name_of(Fate fate) {
  constexpr std::array names{"completed", "timeout", "killed", "withdrawn", "rejected", "never_started"};
  return names[index(fate)];
}

}  // namespace schedcast
