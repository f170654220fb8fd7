#include "workloads/slurm/sbatch_line.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "sim/text/error.hpp"
#include "sim/text/units.hpp"
#include "workloads/slurm/sbatch_options.hpp"

namespace schedcast {
namespace {

using Words = std::span<const std::string_view>;

// Moves the word at the front of `text` into the result, without its quotes and backslashes.
std::string take_shell_word(std::string_view& text) {
  std::string word;
  char open_quote = 0;
  for (; !text.empty() && (open_quote != 0 || !absl::ascii_isspace(text.front())); text.remove_prefix(1)) {
    const char letter = text.front();
    const bool escapes = letter == '\\' && text.size() > 1 && open_quote != '\'' &&
                         (open_quote == 0 || std::string_view("\"\\$`\n").find(text[1]) != std::string_view::npos);
    if (escapes) {
      text.remove_prefix(1);
      if (text.front() != '\n') word += text.front();
    } else if (letter == open_quote) {
      open_quote = 0;
    } else if (open_quote == 0 && (letter == '"' || letter == '\'')) {
      open_quote = letter;
    } else {
      word += letter;
    }
  }
  if (open_quote != 0) throw ValueError(fmt::format("a quote is left open in {}", quote(word)), "close it");
  return word;
}

std::vector<std::string> shell_words(std::string_view text) {
  std::vector<std::string> words;
  for (text = trim(text); !text.empty() && !text.starts_with('#'); text = trim(text)) {
    if (text.starts_with("\\\n")) {
      text.remove_prefix(2);
    } else {
      words.push_back(take_shell_word(text));
    }
  }
  return words;
}

// sacct joins the arguments with single spaces, so two in a row enclose an empty one.
std::vector<std::string_view> recorded_words(std::string_view line) {
  std::vector<std::string_view> words;
  words.reserve(32);
  for (std::size_t begin = 0; begin < line.size();) {
    const std::size_t end = std::min(line.find(' ', begin), line.size());
    words.push_back(line.substr(begin, end - begin));
    begin = end + 1;
  }
  return words;
}

struct Leniency {
  bool unknown_options = false;
  bool lost_quotes = false;
  std::string_view job_name;
};

class OptionReader {
 public:
  OptionReader(Words words, const Leniency& leniency, SbatchLine& line)
      : words_(words), leniency_(leniency), line_(line) {}

  // Returns the first word that is no option, or an empty one.
  std::string_view read() {
    while (!words_.empty()) {
      const std::string_view word = take();
      if (word == ":" || word == "hetjob" || word == "packjob") {
        line_.heterogeneous = true;
      } else if (word == "--") {
        return words_.empty() ? std::string_view{} : take();
      } else if (word.starts_with("--")) {
        read_long(word);
      } else if (word.starts_with('-')) {
        read_letters(word);
      } else if (!word.empty()) {
        return word;
      }
    }
    return {};
  }

 private:
  std::string_view take() {
    const std::string_view word = words_.front();
    words_ = words_.subspan(1);
    return word;
  }

  void read_long(std::string_view word) {
    const std::size_t equals = word.find('=');
    const SbatchOption* option = find_sbatch_option(word.substr(2, equals - 2), line_.interactive);
    if (option == nullptr) return pass_over(word);
    if (equals == std::string_view::npos) return add(*option, std::nullopt);
    if (option->value == SbatchOption::Value::none) return pass_over(word);
    add(*option, word.substr(equals + 1));
  }

  void read_letters(std::string_view word) {
    for (std::size_t at = 1; at < word.size(); ++at) {
      const SbatchOption* option = find_sbatch_option(word[at], line_.interactive);
      if (option == nullptr) return pass_over(word);
      const bool has_value = option->value != SbatchOption::Value::none && at + 1 < word.size();
      if (has_value) return add(*option, word.substr(at + 1));
      add(*option, std::nullopt);
    }
  }

  void pass_over(std::string_view word) {
    if (!leniency_.unknown_options) refuse_sbatch_option(word, line_.interactive);
    line_.partly_read = true;
  }

  void add(const SbatchOption& option, std::optional<std::string_view> value) {
    if (!value && option.value == SbatchOption::Value::required) {
      if (words_.empty() && leniency_.unknown_options) return pass_over(option.name);
      if (words_.empty()) throw ValueError(fmt::format("--{} has no value", option.name), "give it one");
      value = take();
    }
    if (leniency_.lost_quotes && value) skip_rest_of_value(option, *value);
    if (option.bearing == SbatchOption::Bearing::none) return;
    line_.arguments.push_back(
        {option.name, std::string(value.value_or("")), option.bearing == SbatchOption::Bearing::request});
  }

  void skip_rest_of_value(const SbatchOption& option, std::string_view first_word) {
    if (option.name == "job-name" && leniency_.job_name.starts_with(first_word)) {
      const auto more_words = static_cast<std::size_t>(std::ranges::count(leniency_.job_name, ' '));
      words_ = words_.subspan(std::min(more_words, words_.size()));
    } else if (option.name == "wrap") {
      // In "--wrap=mpirun -n 4 ./solve" the options may be the command's or sbatch's.
      if (std::ranges::any_of(words_, [](auto word) { return word.starts_with('-'); })) line_.partly_read = true;
      words_ = {};
    }
  }

  Words words_;
  const Leniency& leniency_;
  SbatchLine& line_;
};

std::optional<SbatchLine> read_command(Words words, const Leniency& leniency) {
  if (words.empty()) return std::nullopt;
  const std::string_view program = words.front().substr(words.front().rfind('/') + 1);
  SbatchLine line{.interactive = program == "srun" || program == "salloc"};
  if (!line.interactive && program != "sbatch") return std::nullopt;
  line.arguments.reserve(words.size() / 2);
  const std::string_view command = OptionReader(words.subspan(1), leniency, line).read();
  if (!line.interactive) line.script = command;
  // Each part of a heterogeneous srun has a command of its own.
  if (line.interactive && std::ranges::find(words, ":") != words.end()) line.heterogeneous = true;
  return line;
}

}  // namespace

std::optional<std::string_view> SbatchLine::find(std::string_view name) const {
  const auto last = std::find_if(arguments.rbegin(), arguments.rend(), [&](auto& one) { return one.name == name; });
  return last == arguments.rend() ? std::nullopt : std::optional<std::string_view>(last->value);
}

void SbatchLine::add_directives(const SbatchLine& directives) {
  arguments.insert(arguments.begin(), directives.arguments.begin(), directives.arguments.end());
  heterogeneous = heterogeneous || directives.heterogeneous;
  partly_read = partly_read || directives.partly_read;
}

SbatchLine parse_typed_line(std::string_view line) {
  const std::vector<std::string> words = shell_words(line);
  const std::vector<std::string_view> views(words.begin(), words.end());
  if (std::optional<SbatchLine> parsed = read_command(views, {})) return std::move(*parsed);
  throw ValueError(fmt::format("cannot read the submit line {}", quote(line)),
                   "begin it with sbatch, srun or salloc; other schedulers' lines are not read yet");
}

SbatchLine parse_recorded_line(std::string_view line, std::string_view job_name) {
  const Leniency leniency{.unknown_options = true, .lost_quotes = true, .job_name = job_name};
  return read_command(recorded_words(line), leniency).value_or(SbatchLine{.partly_read = true});
}

bool read_directive(std::string_view line, bool accepted, SbatchLine& directives) {
  constexpr std::string_view mark = "#SBATCH";
  // sbatch also obeys these, and we do not.
  if (line.starts_with("#PBS") || line.starts_with("#BSUB")) directives.partly_read = true;
  if (!line.starts_with(mark)) return trim(line).empty() || trim(line).starts_with('#');

  const std::vector<std::string> words = shell_words(line.substr(mark.size()));
  const std::vector<std::string_view> views(words.begin(), words.end());
  const std::string_view stray = OptionReader(views, {.unknown_options = accepted}, directives).read();
  if (stray.empty()) return true;
  if (!accepted) throw ValueError(fmt::format("{} is no option", quote(stray)), "quote a value that has spaces");
  directives.partly_read = true;
  return true;
}

}  // namespace schedcast
