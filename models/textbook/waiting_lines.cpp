#include "models/textbook/waiting_lines.hpp"

#include <algorithm>

namespace schedcast::textbook {

WaitingLines::Position WaitingLines::from(std::uint64_t rank) {
  return std::ranges::lower_bound(lines_, rank, {}, &Line::rank);
}

void WaitingLines::push(Slot job, const Demand& demand) {
  if (index(job) >= members_.size()) members_.resize(index(job) + 1);
  const std::uint32_t key = grouped_ ? demand.id : static_cast<std::uint32_t>(job);
  const auto [last, is_new] = last_of_line_.try_emplace(key, job);
  members_[index(job)] = {next_rank_, is_new ? nobody : last->second, nobody, key};
  if (is_new) {
    lines_.push_back({next_rank_, demand.shape->total.cpus, demand.limit, demand.shape, job, key});
  } else {
    members_[index(last->second)].behind = job;
    last->second = job;
  }
  ++next_rank_;
}

WaitingLines::Position WaitingLines::pop(const Position& line) {
  const Slot next = members_[index(line->first)].behind;
  if (next == nobody) {
    last_of_line_.erase(line->key);
    return lines_.erase(line);
  }
  Line moved = *line;
  moved.first = next;
  moved.rank = members_[index(next)].rank;
  members_[index(next)].before = nobody;
  auto place = line;
  for (auto later = line + 1; later != lines_.end() && later->rank < moved.rank; place = later++) *place = *later;
  *place = moved;
  return line;
}

void WaitingLines::erase(Slot job) {
  const Member member = members_[index(job)];
  if (member.before == nobody) {
    pop(from(member.rank));
    return;
  }
  members_[index(member.before)].behind = member.behind;
  (member.behind == nobody ? last_of_line_[member.key] : members_[index(member.behind)].before) = member.before;
}

}  // namespace schedcast::textbook
