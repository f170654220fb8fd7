#include "sim/text/error.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace schedcast {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t swap = diagonal + (absl::ascii_tolower(letter) == absl::ascii_tolower(b[j]) ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({swap, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string Location::text() const { return line > 0 ? fmt::format("{}:{}", file, line) : file; }

InputError::InputError(const Location& place, std::string_view fault, std::string_view mend)
    : std::runtime_error(fmt::format("{}: {}\n  {}", place.text(), fault, mend)) {}

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, absl::ascii_iscntrl, '?');
  return shown;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("'{}{}'", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::string_view near_match(std::string_view word, std::span<const std::string_view> known) {
  std::string_view best;
  std::size_t least = word.size() / 3 + 1;
  for (const std::string_view candidate : known) {
    const std::size_t distance = edit_distance(word, candidate);
    if (distance >= least) continue;
    least = distance;
    best = candidate;
  }
  return best;
}

std::string suggest(std::string_view word, std::span<const std::string_view> known) {
  constexpr std::size_t most_listed = 24;
  if (const std::string_view match = near_match(word, known); !match.empty()) {
    return fmt::format("did you mean {}?", quote(match));
  }
  return printable(fmt::format("use one of: {}{}", fmt::join(known.first(std::min(known.size(), most_listed)), ", "),
                               known.size() > most_listed ? ", ..." : ""));
}

}  // namespace schedcast
