#pragma once

#include <chrono>
#include <iosfwd>
#include <string>

namespace schedcast::cli {

// Appears on a terminal once work has taken half a second, and is wiped when it goes out of scope.
class ProgressBar {
 public:
  ProgressBar(std::ostream& stream, std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(double done);

 private:
  using Clock = std::chrono::steady_clock;

  std::ostream& stream_;
  std::string label_;
  bool on_terminal_;
  bool shown_ = false;
  Clock::time_point began_ = Clock::now();
  Clock::time_point next_draw_ = began_ + std::chrono::milliseconds{500};
};

}  // namespace schedcast::cli
