#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"
#include "sim/text/error.hpp"

namespace schedcast::cli {

struct Option {
  const char* name;   // "output,o"
  const char* value;  // its placeholder in the help; null for a switch
  const char* help;
  bool repeats = false;
};

struct Syntax {
  std::string_view command;
  std::string_view usage;
  std::vector<Option> options;
  std::string_view example;
  // The option that takes the arguments which stand alone.
  const char* positional = nullptr;
};

// A command's options. Faults are InputErrors that name the option.
class Given {
 public:
  // Prints the help, and returns nothing, if that is what was asked for.
  [[nodiscard]] static std::optional<Given> parse(const Syntax& syntax, const Arguments& arguments, Console console);

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] const Arguments& required(const std::string& name) const;
  [[nodiscard]] Arguments all(const std::string& name) const { return has(name) ? values_.at(name) : Arguments{}; }
  [[nodiscard]] std::string text(const std::string& name, const std::string& otherwise) const {
    return has(name) ? values_.at(name).front() : otherwise;
  }

  // Calls read(text, what) on the option's value.
  template <class Read, class Value>
  [[nodiscard]] Value get(const std::string& name, Read read, Value otherwise) const {
    if (!has(name)) return otherwise;
    return located(Location{"--" + name}, [&] { return static_cast<Value>(read(text(name, ""), "the value")); });
  }
  [[nodiscard]] std::int64_t count(const std::string& name, std::int64_t least, std::int64_t most,
                                   std::int64_t otherwise) const;

 private:
  std::string command_;
  std::string example_;
  std::map<std::string, Arguments> values_;
};

}  // namespace schedcast::cli
