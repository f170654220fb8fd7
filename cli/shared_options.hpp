#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/option_parser.hpp"
#include "workloads/formats.hpp"

// Options that several commands take.
namespace schedcast::cli {

inline constexpr Option json_option{"json", nullptr, "print the result as one JSON document"};
inline constexpr Option seed_option{"seed", "N", "the seed of all random draws (1)"};
[[nodiscard]] std::uint64_t seed_of(const Given& given);

// Adds those that say how a trace is read and cleaned.
[[nodiscard]] std::vector<Option> with_trace_options(std::vector<Option> options);
[[nodiscard]] Calendar calendar_of(const Given& given);
[[nodiscard]] Trace load_trace(const Arguments& paths, const Given& given);

// Throws InputError if writing `output` would replace one of the inputs.
void protect_inputs(const std::string& output, const Arguments& inputs);

}  // namespace schedcast::cli
