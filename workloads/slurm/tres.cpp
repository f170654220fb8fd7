#include "workloads/slurm/tres.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/text/error.hpp"
#include "sim/text/units.hpp"

namespace schedcast {
namespace {

constexpr double largest_count = 1e15;

// By itself sacct changes the unit only where that leaves a whole number or a half.
bool is_rounded(std::string_view size) {
  return size.find('.') != std::string_view::npos && size.find(".50") == std::string_view::npos;
}

std::optional<std::int64_t> scaled_count(std::string_view text) {
  const std::size_t power = text.empty() ? 0 : std::string_view("kmgtp").find(absl::ascii_tolower(text.back())) + 1;
  const std::optional<double> number = to_number(text.substr(0, text.size() - (power > 0 ? 1 : 0)));
  const double count = std::ldexp(number.value_or(-1), 10 * static_cast<int>(power));
  if (count < 0 || count > largest_count || (power == 0 && count != std::floor(count))) return std::nullopt;
  return std::llrint(count);
}

[[noreturn]] void refuse(std::string_view text, std::string_view what, const char* mend) {
  throw ValueError(fmt::format("{} has {}", what, quote(text)), mend);
}

std::int64_t any_scaled_count(std::string_view text, std::string_view what) {
  if (const auto count = scaled_count(text)) return *count;
  refuse(text, what, "give a whole number");
}

void add_gres(Tres& tres, std::string_view name, std::int64_t count) {
  const std::size_t colon = std::min(name.find(':'), name.size());
  const Gres gres{std::string(name.substr(0, colon)), std::string(name.substr(std::min(colon + 1, name.size()))),
                  count};
  // These two are measurements.
  if (count == 0 || gres.name == "gpumem" || gres.name == "gpuutil") return;
  if (gres.name != "gpu") {
    tres.other_gres.push_back(gres);
  } else if (gres.type.empty()) {
    tres.gpus = count;
  } else {
    tres.typed_gpus.push_back(gres);
  }
}

}  // namespace

std::string Gres::text() const { return fmt::format("{}{}{}:{}", name, type.empty() ? "" : ":", type, count); }

Gres parse_gres(std::string_view text, std::string_view what) {
  if (text.starts_with("gres/") || text.starts_with("gres:")) text.remove_prefix(5);
  std::vector<std::string_view> parts = split(text, ":");
  const std::optional<std::int64_t> count = parts.size() > 1 ? scaled_count(parts.back()) : std::nullopt;
  if (count) parts.pop_back();
  const bool has_bad_type = parts.size() == 2 && (!absl::ascii_isalnum(parts[1].front()) || to_number(parts[1]));
  if (parts.empty() || parts.size() > 2 || (has_bad_type && !count) || text.find('=') != std::string_view::npos) {
    refuse(text, what, "write NAME[:TYPE][:COUNT], as in gpu:a100:2");
  }
  return {std::string(parts[0]), std::string(parts.size() == 2 ? parts[1] : ""), count.value_or(1)};
}

void name_gpu_type(std::span<const Gres> gpus, std::string& gpu_type, Options& options) {
  std::vector<std::string> typed;
  bool differ = false;
  for (const Gres& gres : gpus) {
    if (gres.type.empty()) continue;
    differ = differ || (!typed.empty() && gres.type != gpu_type);
    gpu_type = gres.type;
    typed.push_back(gres.text());
  }
  if (!differ) return;
  gpu_type.clear();
  options.set("gpu-types", fmt::format("{}", fmt::join(typed, ",")));
}

void Tres::set_memory(std::string_view text, std::string_view what) {
  memory_mib = parse_memory_mib(text, what);
  memory_is_rounded = is_rounded(text);
}

Tres parse_tres(std::string_view text, std::string_view what) {
  Tres tres;
  for (const std::string_view item : split(text, ",")) {
    const std::size_t equals = item.rfind('=');
    if (equals == std::string_view::npos) refuse(item, what, "write NAME=COUNT, as in cpu=4,mem=8G");
    const std::string_view name = item.substr(0, equals);
    const std::string_view amount = item.substr(equals + 1);
    if (name == "cpu") tres.cpus = any_scaled_count(amount, what);
    if (name == "node") tres.nodes = parse_scaled_count(amount, what);
    if (name == "mem") tres.set_memory(amount, what);
    if (name.starts_with("gres/")) add_gres(tres, name.substr(5), any_scaled_count(amount, what));
    if (name.starts_with("license/")) {
      tres.licenses.push_back({.name = std::string(name.substr(8)), .count = any_scaled_count(amount, what)});
    }
  }
  std::int64_t typed = 0;
  for (const Gres& gres : tres.typed_gpus) typed = std::min<std::int64_t>(typed + gres.count, largest_count);
  tres.gpus = std::max(tres.gpus, typed);

  const std::vector<Gres> listed = tres.other_gres;
  std::erase_if(tres.other_gres, [&](const Gres& gres) {
    const auto is_typed_twin = [&](const Gres& other) { return other.name == gres.name && !other.type.empty(); };
    return gres.type.empty() && std::ranges::any_of(listed, is_typed_twin);
  });
  return tres;
}

std::int64_t parse_scaled_count(std::string_view text, std::string_view what) {
  const std::int64_t count = any_scaled_count(text, what);
  return is_rounded(text) && absl::ascii_isalpha(text.back()) ? 0 : count;
}

}  // namespace schedcast
