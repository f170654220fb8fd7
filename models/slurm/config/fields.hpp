#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/slurm/config/config.hpp"
#include "models/slurm/config/site.hpp"

namespace schedcast::slurm {

// How Slurm writes a kind of value, and how we show it.
template <class Value>
struct Format {
  Value (*parse)(std::string_view text, std::string_view what);
  std::string (*show)(const Value& value);
};

namespace as {
extern const Format<bool> yes_or_no;
extern const Format<std::int64_t> count;
extern const Format<std::optional<std::int64_t>> count_or_unlimited;
extern const Format<double> number;
extern const Format<std::int64_t> mib;
extern const Format<Duration> seconds;
extern const Format<std::optional<Duration>> seconds_or_off;  // -1 is off
// Slurm's forms of time, rounded up to whole minutes.
extern const Format<Duration> time;
extern const Format<std::optional<Duration>> time_or_unlimited;
extern const Format<std::vector<std::string>> names;
extern const Format<std::vector<std::string>> names_or_all;  // empty for ALL
}  // namespace as

template <class Value>
struct Choice {
  std::string_view word;
  Value value;
};

// Reads one section into a Config. To read a key is what makes it modelled; `finish` sorts out the others by the
// tables of passed_over.cpp. All go to Config::settings, by which two policies are compared.
class Fields {
 public:
  Fields(const Section& section, std::string object, std::span<const std::string> waived, Config& config);

  // Null if the key is not given.
  const Entry* take(std::string_view key);
  void show(std::string_view key, std::string value);

  // Leaves `target` as it is if the key is not given.
  template <class Value>
  void parse(std::string_view key, Value& target, const Format<Value>& format) {
    if (const Entry* entry = take(key)) target = located(entry->where, [&] { return format.parse(entry->value, key); });
  }
  template <class Value>
  void read(std::string_view key, Value& target, const Format<Value>& format) {
    parse(key, target, format);
    show(key, format.show(target));
  }
  bool flag(std::string_view key);
  // Of several words for one value, the first is shown.
  template <class Value>
  void choose(std::string_view key, Value& target, std::initializer_list<Choice<Value>> choices) {
    std::vector<std::string_view> words;
    for (const Choice<Value>& choice : choices) words.push_back(choice.word);
    if (const Entry* entry = take(key)) target = choices.begin()[position(*entry, words)].value;
    show(key, std::string(std::ranges::find(choices, target, &Choice<Value>::value)->word));
  }
  void read_weights(std::string_view key, TresWeights& weights);
  void read_job_defaults(JobDefaults& defaults);

  // `listed` says whether it has an effect worth a line in the result. Either way it may not be changed.
  void add_unmodelled(const Entry& entry, bool listed = true);
  void pass_over_as_moot(std::string_view key);
  void finish();

 private:
  static std::size_t position(const Entry& entry, std::span<const std::string_view> words);
  void read_memory_rule(std::string_view stem, MemoryRule& rule);
  void add_unknown(const Entry& entry);

  const Section& section_;
  std::string object_;
  std::span<const std::string> waived_;
  Config& config_;
  std::vector<bool> taken_;
  std::vector<std::string> known_;
};

}  // namespace schedcast::slurm
