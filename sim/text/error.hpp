#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace schedcast {

// A file and line, or an option such as "--set".
struct Location {
  std::string file;
  std::int64_t line = 0;

  [[nodiscard]] std::string text() const;
};

// Bad usage or input. Its message is "place: fault\n  mend".
class InputError : public std::runtime_error {
 public:
  InputError(const Location& place, std::string_view fault, std::string_view mend);
};

// A bad value, from code that does not know where the value stood. `located` turns it into an InputError.
class ValueError : public std::runtime_error {
 public:
  ValueError(const std::string& fault, const std::string& mend) : std::runtime_error(fault), mend_(mend) {}
  [[nodiscard]] std::string_view mend() const { return mend_.what(); }

 private:
  std::runtime_error mend_;  // copies without throwing
};

// `place` is a Location, or a function that gives one when it is needed.
template <class Place, class Work>
decltype(auto) located(const Place& place, Work work) {
  try {
    return work();
  } catch (const ValueError& error) {
    if constexpr (std::is_invocable_v<Place>) {
      throw InputError(place(), error.what(), error.mend());
    } else {
      throw InputError(place, error.what(), error.mend());
    }
  }
}

// Users' text with control characters replaced, so that it cannot steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);
// The same in quotes, cut if it is long.
[[nodiscard]] std::string quote(std::string_view text);

// The known word that `word` is probably a slip for, or an empty one.
[[nodiscard]] std::string_view near_match(std::string_view word, std::span<const std::string_view> known);
// "did you mean 'x'?" or "use one of: a, b, c".
[[nodiscard]] std::string suggest(std::string_view word, std::span<const std::string_view> known);

}  // namespace schedcast
