#pragma once

#include <cstdint>
#include <string>

namespace schedcast {

// Something that was dropped, repaired or guessed, with the jobs that it touched.
struct Note {
  // With jobs, it continues "12 jobs: ..."; with none it is a sentence by itself.
  std::string text;
  std::int64_t jobs = 0;
  double cpu_seconds = 0;
  std::string first;  // the first case: a file and line, or a job
};

}  // namespace schedcast
