#include "sim/text/calendar.hpp"

#include <absl/time/civil_time.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>

#include "sim/text/error.hpp"
#include "sim/text/units.hpp"

namespace schedcast {

struct Calendar::Zone {
  absl::TimeZone rules;
};

namespace {

constexpr double last_second = 253'402'300'799;

// Reads by position. A trace has millions of times, and the library's parser takes a microsecond for each.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  int digits(std::size_t least, std::size_t most) {
    int value = 0;
    std::size_t count = 0;
    for (; count < std::min(most, text_.size()) && text_[count] >= '0' && text_[count] <= '9'; ++count) {
      value = value * 10 + (text_[count] - '0');
    }
    good_ = good_ && count >= least;
    text_.remove_prefix(count);
    return value;
  }
  bool skip(std::string_view any_of) {
    if (text_.empty() || std::ranges::find(any_of, text_.front()) == any_of.end()) return false;
    text_.remove_prefix(1);
    return true;
  }
  int digits_after(std::string_view any_of) {
    good_ = skip(any_of) && good_;
    return digits(1, 2);
  }
  Duration fraction() {
    Duration sum{};
    for (int weight = 100; !text_.empty() && text_.front() >= '0' && text_.front() <= '9'; weight /= 10) {
      sum += Duration{weight * digits(1, 1)};
    }
    return sum;
  }
  std::optional<Duration> offset() {
    skip(" ");
    if (text_ == "UTC") text_ = "Z";
    if (skip("Zz")) return Duration{};
    const bool west = text_.starts_with('-');
    if (!skip("+-")) return std::nullopt;
    const std::chrono::hours hours{digits(2, 2)};
    skip(":");
    const Duration ahead = hours + std::chrono::minutes{digits(0, 2)};
    return west ? -ahead : ahead;
  }
  [[nodiscard]] bool read_all() const { return good_ && text_.empty(); }

 private:
  std::string_view text_;
  bool good_ = true;
};

}  // namespace

Calendar::Calendar() = default;

Calendar::Calendar(const std::string& zone) {
  absl::TimeZone rules;
  if (zone.empty() || !absl::LoadTimeZone(zone, &rules)) {
    throw ValueError(fmt::format("there is no time zone {}", quote(zone)), "give a name such as UTC or Europe/Paris");
  }
  zone_ = std::make_shared<const Zone>(Zone{rules});
}

std::optional<Calendar::Reading> Calendar::read(std::string_view text) const {
  if (const std::optional<double> seconds = to_number(text)) {
    if (std::abs(*seconds) > last_second) return std::nullopt;
    const Instant at{from_seconds(*seconds)};
    return Reading{at, at};
  }
  Scanner scan(text);
  const int year = scan.digits(4, 4);
  const int month = scan.digits_after("-/");
  const int day = scan.digits_after("-/");
  const bool has_time = scan.skip("Tt ");
  const int hour = has_time ? scan.digits(1, 2) : 0;
  const int minute = has_time ? scan.digits_after(":") : 0;
  const int second = scan.skip(":") ? scan.digits(2, 2) : 0;
  const Duration fraction = scan.skip(".") ? scan.fraction() : Duration{};
  const std::optional<Duration> offset = scan.offset();
  const std::chrono::year_month_day date = std::chrono::year{year} / month / day;
  if (!scan.read_all() || !date.ok() || hour > 23 || minute > 59 || second > 60) return std::nullopt;

  if (offset || is_assumed()) {
    const Instant at = std::chrono::sys_days{date} + std::chrono::seconds{hour * 3600 + minute * 60 + second} +
                       fraction - offset.value_or(Duration{});
    return Reading{at, at, offset.has_value()};
  }
  const auto found = zone_->rules.At(absl::CivilSecond(year, month, day, hour, minute, second));
  const Instant earlier = Instant{Duration{absl::ToUnixMillis(found.pre)}} + fraction;
  return Reading{earlier, std::max(earlier, Instant{Duration{absl::ToUnixMillis(found.post)}} + fraction), false};
}

Calendar::Reading Calendar::parse(std::string_view text, std::string_view what) const {
  if (const std::optional<Reading> reading = read(text)) return *reading;
  throw ValueError(fmt::format("{} is {}", what, quote(text)),
                   "give a time as Unix seconds (not milliseconds), or year first, as in 2024-03-04T08:00:00Z");
}

std::chrono::sys_days Calendar::date_of(Instant at) const {
  if (is_assumed()) return std::chrono::floor<std::chrono::days>(at);
  const absl::CivilDay day = absl::ToCivilDay(absl::FromUnixMillis(at.time_since_epoch().count()), zone_->rules);
  return std::chrono::sys_days{std::chrono::days{day - absl::CivilDay(1970)}};
}

Instant Calendar::midnight_of(std::chrono::sys_days date) const {
  if (is_assumed()) return date;
  const absl::CivilDay day = absl::CivilDay(1970) + date.time_since_epoch().count();
  return Instant{Duration{absl::ToUnixMillis(absl::FromCivil(day, zone_->rules))}};
}

Instant instant_from_seconds(double seconds, std::string_view what) {
  if (std::abs(seconds) <= last_second) return Instant{from_seconds(seconds)};
  throw ValueError(fmt::format("{} is {}", what, seconds), "give a time in seconds (not milliseconds)");
}

std::string format_instant(Instant at) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixMillis(at.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

}  // namespace schedcast
