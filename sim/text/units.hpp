#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/resources.hpp"
#include "sim/time.hpp"

// Numbers, sizes and durations as text. Parsers throw ValueError; `what` names the value in the message.
namespace schedcast {

[[nodiscard]] std::string_view trim(std::string_view text);
// Splits at any of the separators, trims, and leaves out empty parts.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// A finite number that is the whole text, if it is one.
[[nodiscard]] std::optional<double> to_number(std::string_view text);
[[nodiscard]] double parse_number(std::string_view text, std::string_view what, double least, double most);
[[nodiscard]] std::int64_t parse_count(std::string_view text, std::string_view what, std::int64_t most = 1'000'000'000);
[[nodiscard]] MilliCpus parse_cpus(std::string_view text, std::string_view what);
[[nodiscard]] bool parse_switch(std::string_view text, std::string_view what);
// "256G", "1.5 TiB"; a bare number is MiB. Units are powers of 1024, and the result is rounded up.
[[nodiscard]] std::int64_t parse_memory_mib(std::string_view text, std::string_view what);
// Seconds, "1d 7h", "90m" or "[D-]H:MM:SS". "H:MM" is refused, since it might be "M:SS".
[[nodiscard]] Duration parse_duration(std::string_view text, std::string_view what);

// The two largest units: "1d 7h", "5m 3s".
[[nodiscard]] std::string format_duration(double seconds);
// "1,234,567".
[[nodiscard]] std::string format_count(std::int64_t count);
// "1 job", "1,200 jobs".
[[nodiscard]] std::string count_of(std::int64_t count, std::string_view noun);

}  // namespace schedcast
