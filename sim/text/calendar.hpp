#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "sim/time.hpp"

namespace schedcast {

// Reads dates and times. Those that name no zone are taken in the calendar's.
class Calendar {
 public:
  // A local time stands for two instants in the hour that is repeated when clocks go back.
  struct Reading {
    Instant earlier;
    Instant later;
    bool named_its_zone = true;
  };

  // UTC, for want of a better guess.
  Calendar();
  // A name such as "Europe/Paris". Throws ValueError.
  explicit Calendar(const std::string& zone);

  // Unix seconds, or "2024-03-04[T08:00[:00[.250]]][Z|+01:00]"; a space may stand for the T, and / for -.
  [[nodiscard]] std::optional<Reading> read(std::string_view text) const;
  // The same, with a ValueError that names `what`.
  [[nodiscard]] Reading parse(std::string_view text, std::string_view what) const;

  // The local date at an instant, and when a local date begins.
  [[nodiscard]] std::chrono::sys_days date_of(Instant at) const;
  [[nodiscard]] Instant midnight_of(std::chrono::sys_days date) const;

  [[nodiscard]] bool is_assumed() const { return zone_ == nullptr; }

 private:
  struct Zone;
  std::shared_ptr<const Zone> zone_;
};

// Unix seconds from year 0 to 9999. Throws ValueError; a time in milliseconds lands outside.
[[nodiscard]] Instant instant_from_seconds(double seconds, std::string_view what);

// "2024-03-04T08:00:00Z".
[[nodiscard]] std::string format_instant(Instant at);

}  // namespace schedcast
