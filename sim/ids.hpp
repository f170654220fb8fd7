#pragma once

#include <cstddef>
#include <cstdint>

namespace schedcast {

// Dense indexes. A trace's own job id is only a label.
enum class JobId : std::uint32_t {};
enum class RequestId : std::uint32_t {};
enum class NodeId : std::uint32_t {};
// A live job's place in a run. It is used again once the job has left.
enum class Slot : std::uint32_t {};
// Interned text; `none` is the empty text.
enum class NameId : std::uint32_t { none };
// Jobs that are awaited or throttled as one: an array, or a single job.
enum class GroupId : std::uint32_t { none };
enum class TiesId : std::uint32_t { none };

template <class Id>
[[nodiscard]] constexpr std::size_t index(Id id) {
  return static_cast<std::size_t>(id);
}

template <class Id>
[[nodiscard]] constexpr Id to_id(std::size_t position) {
  return static_cast<Id>(position);
}

}  // namespace schedcast
