#include "cli/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <utility>

#include "sim/text/units.hpp"

namespace schedcast::cli {

ProgressBar::ProgressBar(std::ostream& stream, std::string label)
    : stream_(stream), label_(std::move(label)), on_terminal_(&stream == &std::cerr && isatty(STDERR_FILENO) == 1) {}

ProgressBar::~ProgressBar() {
  if (shown_) stream_ << "\r\033[K" << std::flush;
}

void ProgressBar::update(double done) {
  constexpr int width = 30;
  if (!on_terminal_ || Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + 100ms;
  shown_ = true;
  const double elapsed = std::chrono::duration<double>(Clock::now() - began_).count();
  stream_ << fmt::format("\r{} [{:<{}}] {:3.0f}%, {} left\033[K", label_,
                         std::string(static_cast<std::size_t>(done * width), '#'), width, 100 * done,
                         format_duration(elapsed * (1 - done) / done))
          << std::flush;
}

}  // namespace schedcast::cli
