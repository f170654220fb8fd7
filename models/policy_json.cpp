#include "models/policy_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "sim/text/line_reader.hpp"

namespace schedcast {
namespace {

constexpr std::size_t max_depth = 16;

// Builds the tree from the parser's events, which is where lines can be told.
class TreeBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  TreeBuilder(std::string file, const std::string& text) : place_{std::move(file), 1}, text_(text), stream_(text) {}

  JsonValue build() {
    nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json, true, true);
    return std::move(open_.front().children.front());
  }

  bool null() override {
    throw InputError(here(), fmt::format("{} is null", quote(key_)), "give a value or remove it");
  }
  bool boolean(bool value) override { return add(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add(text); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(JsonValue::Kind::object); }
  bool start_array(std::size_t /*size*/) override { return open(JsonValue::Kind::list); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    if (!keys_.back().insert(name).second) {
      throw InputError(here(), fmt::format("the key {} stands twice", quote(name)), "keep one of them");
    }
    key_ = name;
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view message = error.what();
    const std::size_t detail = message.find(" - ");
    throw InputError(at(position),
                     fmt::format("this is not valid JSON: {}",
                                 printable(message.substr(detail == std::string_view::npos ? 0 : detail + 3, 200))),
                     "look for a missing or extra comma, double quote or bracket here or on the line above");
  }

 private:
  // The parser has read one character past a number, which may be the line's end.
  const Location& at(std::size_t position) {
    for (; counted_ + 1 < std::min(position, text_.size()); ++counted_) place_.line += text_[counted_] == '\n' ? 1 : 0;
    return place_;
  }
  const Location& here() { return at(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in)); }

  JsonValue make(JsonValue::Kind kind) {
    return {.kind = kind, .key = open_.back().kind == JsonValue::Kind::list ? open_.back().key : key_, .where = here()};
  }
  bool add(const std::string& text) {
    JsonValue value = make(JsonValue::Kind::scalar);
    value.text = text;
    open_.back().children.push_back(std::move(value));
    return true;
  }
  bool open(JsonValue::Kind kind) {
    if (open_.size() > max_depth) throw InputError(here(), "values are nested too deeply", "see docs/policies.md");
    open_.push_back(make(kind));
    keys_.emplace_back();
    return true;
  }
  bool close() {
    open_.end()[-2].children.push_back(std::move(open_.back()));
    open_.pop_back();
    keys_.pop_back();
    return true;
  }

  Location place_;
  const std::string& text_;
  std::istringstream stream_;
  std::size_t counted_ = 0;
  std::string key_;
  std::vector<JsonValue> open_{JsonValue{.kind = JsonValue::Kind::list, .key = "the policy"}};
  std::vector<std::set<std::string>> keys_;
};

}  // namespace

const std::string& JsonValue::scalar() const {
  if (kind == Kind::scalar) return text;
  throw InputError(where, fmt::format("{} is {}", quote(key), kind == Kind::list ? "a list" : "an object"),
                   "give a single number or text");
}

std::span<const JsonValue> JsonValue::members() const {
  if (kind == Kind::object) return children;
  throw InputError(where, fmt::format("{} is not an object", quote(key)), R"(write it as { "key": value, ... })");
}

std::span<const JsonValue> JsonValue::members(std::initializer_list<std::string_view> known) const {
  for (const JsonValue& member : members()) {
    if (std::ranges::find(known, member.key) != known.end()) continue;
    throw InputError(member.where, fmt::format("unknown key {}", quote(member.key)), suggest(member.key, known));
  }
  return children;
}

std::span<const JsonValue> JsonValue::entries() const {
  return kind == Kind::list ? std::span<const JsonValue>(children) : std::span<const JsonValue>(this, 1);
}

JsonValue read_json(const std::filesystem::path& path) {
  const std::string text = LineReader(path).rest();
  return TreeBuilder(path.string(), text).build();
}

}  // namespace schedcast
