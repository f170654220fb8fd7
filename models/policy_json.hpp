#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/text/error.hpp"

namespace schedcast {

// A value of a JSON file that knows where it stands. Asking for the wrong kind throws InputError.
struct JsonValue {
  enum class Kind : std::uint8_t { scalar, list, object };

  Kind kind = Kind::scalar;
  std::string key;   // in the object that holds it, or the list's key
  std::string text;  // of a string, number or switch
  std::vector<JsonValue> children;
  Location where;

  [[nodiscard]] const std::string& scalar() const;
  [[nodiscard]] std::span<const JsonValue> members() const;
  // The same, refusing any other key.
  [[nodiscard]] std::span<const JsonValue> members(std::initializer_list<std::string_view> known) const;
  // A list's entries; any other value stands for a list of itself.
  [[nodiscard]] std::span<const JsonValue> entries() const;

  // Calls parse(text, key), and gives its ValueError this place.
  template <class Parse>
  [[nodiscard]] auto as(Parse parse) const {
    return located(where, [&] { return parse(scalar(), key); });
  }
};

// Comments are allowed; a key that stands twice is not.
[[nodiscard]] JsonValue read_json(const std::filesystem::path& path);

}  // namespace schedcast
