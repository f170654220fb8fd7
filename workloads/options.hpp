#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace schedcast {

// A request's native extras, under the scheduler's own long option names. As text they are "exclusive ntasks=4":
// sorted, so that equal requests have equal text, and with a backslash before a space or backslash in a value.
class Options {
 public:
  Options() = default;
  explicit Options(std::string_view text);

  void set(std::string_view name, std::string_view value = {}) { values_[std::string(name)] = value; }
  void erase(std::string_view name) { values_.erase(std::string(name)); }
  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const;
  [[nodiscard]] const std::map<std::string, std::string, std::less<>>& all() const { return values_; }

  [[nodiscard]] std::string text() const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace schedcast
