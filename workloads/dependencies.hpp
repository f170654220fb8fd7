#pragma once

#include <string_view>

#include "workloads/trace.hpp"

// A job's dependencies are text such as "afterok:12:13,afterany:14_2", where "," means all and "?" any one. The kinds
// are after (with "+MINUTES"), afterany, afterok, afternotok, aftercorr and singleton; a bare id means afterany.
namespace schedcast {

// Throws ValueError.
void check_dependencies(std::string_view text);

// Finds the arrays and the jobs that dependencies name, and fills in the trace's links. A job whose links explain its
// recorded eligible time is no longer held until then.
void link_jobs(Trace& trace);

}  // namespace schedcast
