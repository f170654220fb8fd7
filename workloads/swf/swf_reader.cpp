#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include "sim/text/units.hpp"
#include "workloads/swf/swf.hpp"

namespace schedcast {
namespace {

enum Field : std::uint8_t {
  job_number,
  submit_time,
  wait_time,
  run_time,
  allocated_cpus,
  requested_cpus = 7,
  requested_time,
  requested_memory,
  status,
  user,
  group,
  executable,
  queue,
  partition,
  preceding_job,
  field_count = 18,
};
using Fields = std::array<double, field_count>;

bool is_space(char letter) { return letter == ' ' || letter == '\t'; }

// Reads the 18 numbers and leaves the rest in `line`. Returns how many there were.
std::size_t take_fields(std::string_view& line, Fields& fields) {
  const char* at = line.data();
  const char* const end = at + line.size();
  std::size_t count = 0;
  for (; count < fields.size(); ++count) {
    while (at != end && is_space(*at)) ++at;
    if (end - at >= 3 && std::memcmp(at, "-1 ", 3) == 0) {
      fields[count] = -1;
      at += 3;
      continue;
    }
    const char* const begin = at;
    const bool negative = at != end && *at == '-';
    at += negative ? 1 : 0;
    // Nearly every field is a short whole number, which this loop reads several times faster than from_chars.
    std::uint64_t whole = 0;
    for (; at != end && static_cast<unsigned char>(*at - '0') < 10; ++at) whole = whole * 10 + (*at - '0');
    const auto digits = at - begin - (negative ? 1 : 0);
    if ((at == end || is_space(*at)) && digits > 0 && digits < 16) {
      fields[count] = static_cast<double>(static_cast<std::int64_t>(negative ? 0 - whole : whole));
      continue;
    }
    at = std::find_if(at, end, is_space);
    const std::optional<double> number = to_number({begin, at});
    if (!number) {
      at = begin;
      break;
    }
    fields[count] = *number;
  }
  line = {at, end};
  return count;
}

bool is_comment(std::string_view line) { return line.empty() || line.front() == ';' || line.front() == '#'; }

void check_ending(std::string_view text) {
  if (text.find('\r') == std::string_view::npos) return;
  throw ValueError("the lines end in a bare carriage return", "save the file with LF or CRLF endings");
}

[[noreturn]] void refuse(double value, double most, std::string_view what) {
  throw ValueError(fmt::format("{} is {}", what, value), fmt::format("give at most {}, or -1 if it is unknown", most));
}

double at_most(double value, double most, std::string_view what) {
  if (value > most) refuse(value, most, what);
  return value;
}

Duration to_duration(double seconds, std::string_view what) {
  return from_seconds(at_most(seconds, to_seconds(century), what));
}

class SwfReader {
 public:
  explicit SwfReader(TraceBuilder& builder) : builder_(builder) {}

  void read_line(std::string_view line) {
    line = trim(line);
    if (is_comment(line)) {
      read_header(line);
      return;
    }
    const std::size_t count = take_fields(line, fields_);
    if (count == field_count) {
      read_job(trim(line));
    } else if (count > 0 || any_job_) {
      check_ending(line);
      throw ValueError(line.empty() ? fmt::format("the line has {} fields", count)
                                    : fmt::format("field {} is {}", count + 1, quote(split(line, " \t").front())),
                       "a job in SWF is 18 numbers, with -1 for unknown ones; check that the file is whole");
    }
  }

  void finish() { builder_.set_machine(cpus_ ? cpus_ : nodes_, nodes_); }

 private:
  void read_header(std::string_view line) {
    check_ending(line);
    const std::vector<std::string_view> words = split(line, "; \t:");
    const std::optional<double> number = words.size() > 1 ? to_number(words[1]) : std::nullopt;
    if (!number || *number < 0) return;
    if (words[0] == "UnixStartTime") origin_ = *number;
    if (words[0] == "MaxProcs" && *number > 0) cpus_ = parse_count(words[1], "MaxProcs");
    if (words[0] == "MaxNodes" && *number > 0) nodes_ = parse_count(words[1], "MaxNodes");
  }

  // Users, groups and queues are small numbers, so most need no hashing.
  NameId name(Field field) {
    const double number = fields_[field];
    if (number < 0) return NameId::none;
    const auto whole = static_cast<std::size_t>(at_most(number, 1e15, "a name's number"));
    if (whole >= small_names_.size()) return builder_.intern(fmt::format_int(whole).c_str());
    NameId& known = small_names_[whole];
    return known != NameId::none ? known : known = builder_.intern(fmt::format_int(whole).c_str());
  }

  Request read_request(double cpus, std::string_view extras) {
    Request request{.user = name(user),
                    .account = name(group),
                    .queue = name(fields_[queue] >= 0 ? queue : partition),
                    .cpus = std::llrint(at_most(cpus, 1e9, "the number of processors") * one_cpu)};
    if (fields_[requested_time] > 0) request.time_limit = to_duration(fields_[requested_time], "the requested time");
    double memory_kib = fields_[requested_memory] * cpus;
    // Alea's logs add "{nodes} queue request", and give the job's memory in bytes.
    if (extras.starts_with('{')) {
      const std::vector<std::string_view> words = split(extras, " \t");
      if (words.size() > 1) request.queue = builder_.intern(words[1]);
      memory_kib = fields_[requested_memory] / 1024;
      builder_.note("have Alea's extra fields, so their requested memory is read as bytes for the whole job");
    }
    if (memory_kib > 0) {
      request.memory_mib = std::llrint(std::ceil(at_most(memory_kib, 1e15, "the requested memory in KiB") / 1024));
    }
    return request;
  }

  Record read_record(Instant submit) {
    Record record{.name = name(executable)};
    const Instant left_queue = fields_[wait_time] >= 0 ? submit + to_duration(fields_[wait_time], "the wait") : never;
    if (fields_[run_time] < 0) {
      record.end = left_queue;
      return record;
    }
    record.start = left_queue;
    record.run_time = to_duration(fields_[run_time], "the run time");
    if (fields_[status] == 0) record.state = RecordedState::failed;
    if (fields_[status] == 1) record.state = RecordedState::completed;
    if (fields_[status] == 5) record.state = RecordedState::killed;
    return record;
  }

  void read_job(std::string_view extras) {
    any_job_ = true;
    if (!extras.empty()) check_ending(extras);
    const bool asked = fields_[requested_cpus] > 0;
    const double cpus = fields_[asked ? requested_cpus : allocated_cpus];
    if (fields_[submit_time] < 0 || cpus < 0.001) {
      builder_.drop(fields_[submit_time] < 0 ? notes::no_submit_time : "left out, since they have no size",
                    std::max(cpus, 0.0) * std::max(fields_[run_time], 0.0));
      return;
    }
    if (!asked) builder_.note("have no requested size, so their allocated size is used");
    if (asked && fields_[allocated_cpus] > 0 && fields_[allocated_cpus] != cpus) {
      builder_.note("were allocated another size than they requested; the request is used");
    }
    if (fields_[preceding_job] > 0) builder_.note("name a preceding job, which does not delay them here");
    const Instant submit = instant_from_seconds(origin_ + fields_[submit_time], "the submit time");
    const fmt::format_int label(std::llrint(fields_[job_number]));
    builder_.add({.label = {label.data(), label.size()},
                  .request = builder_.intern(read_request(cpus, extras)),
                  .submit = submit,
                  .record = read_record(submit)});
  }

  TraceBuilder& builder_;
  Fields fields_{};
  std::array<NameId, 4096> small_names_{};
  double origin_ = 0;
  std::optional<std::int64_t> cpus_;
  std::optional<std::int64_t> nodes_;
  bool any_job_ = false;
};

}  // namespace

bool is_swf(std::string_view beginning) {
  constexpr int max_title_lines = 5;
  Fields fields{};
  int other_lines = 0;
  bool has_header = false;
  for (std::string_view line : split(beginning, "\n")) {
    has_header = has_header || (line.starts_with(';') && line.find("MaxProcs:") != std::string_view::npos);
    if (is_comment(line)) continue;
    if (take_fields(line, fields) > requested_time) return true;
    if (++other_lines > max_title_lines) break;
  }
  return has_header;
}

void read_swf(LineReader& lines, const ReadOptions& /*options*/, TraceBuilder& builder) {
  constexpr std::size_t short_line_bytes = 48;
  if (lines.is_plain_file()) builder.reserve(std::filesystem::file_size(lines.location().file) / short_line_bytes);
  SwfReader reader(builder);
  while (const std::optional<std::string_view> line = lines.next()) reader.read_line(*line);
  reader.finish();
}

}  // namespace schedcast
