#pragma once

#include <string_view>

namespace schedcast {

// Why a job waits, was refused or was ended. Each is a constant, passed by address; a model adds its own.
struct Reason {
  std::string_view code;
  std::string_view meaning;
};

namespace reasons {
inline constexpr Reason held{"held", "is on hold"};
inline constexpr Reason begin_time{"begin_time", "may not start yet"};
inline constexpr Reason dependency{"dependency", "waits for another job"};
inline constexpr Reason dependency_never_satisfied{"dependency_never_satisfied",
                                                   "depends on a job that ended the wrong way"};
inline constexpr Reason array_limit{"array_limit", "waits for other tasks of its array"};
inline constexpr Reason node_failure{"node_failure", "ran on a node that went down"};
inline constexpr Reason withdrawn{"withdrawn", "was withdrawn by its owner"};
}  // namespace reasons

}  // namespace schedcast
