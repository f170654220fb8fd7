#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "models/slurm/config/config.hpp"

// A run of a real Slurm, as tests/rigs/slurm records it.
namespace schedcast::agreement {

// A line of the controller's log.
struct Event {
  enum class Kind : std::uint8_t { submitted, started_by_main, started_by_backfill, ended };

  Instant at;
  Kind kind;
  std::size_t job;
  std::int64_t priority = 0;  // at submission
};

// The rows of a listing, each by column name.
using Listing = std::vector<std::map<std::string, std::string>>;

struct Listings {
  Instant at;
  Listing squeue;
  Listing sprio;
  Listing sshare;
};

struct Recording {
  explicit Recording(const std::filesystem::path& case_folder);

  std::filesystem::path folder;
  Trace trace;
  slurm::Config config;
  std::map<std::string, std::size_t, std::less<>> job_by_label;
  Instant first_tick;  // of the priority calculation
  std::vector<Event> events;
  std::vector<Listings> snapshots;
};

// The one file of the folder with that name, compressed or not.
std::filesystem::path file_in(const std::filesystem::path& folder, const std::string& name);

}  // namespace schedcast::agreement
