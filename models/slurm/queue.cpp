#include "models/slurm/queue.hpp"

#include <algorithm>
#include <tuple>

namespace schedcast::slurm {
namespace {

constexpr auto comes_later = [](const auto& a, const auto& b) { return b < a; };

}  // namespace

void Queue::add(Slot slot, const Job& job) {
  if (index(slot) >= tickets_.size()) tickets_.resize(index(slot) + 1);
  const std::span<const Demand> demands = site_->demands_of(job.request);
  if (demands.empty()) return;
  // A requeued job is submitted anew.
  const Member member{++last_ticket_, whole_second(job.attempts > 0 ? job.eligible : job.submit),
                      whole_second(job.eligible), job.id, slot};
  tickets_[index(slot)] = member.ticket;
  ++jobs_;
  for (const Demand& demand : demands) lines_[line_for(demand, job.array, member)].members.push_back(member);
}

std::uint32_t Queue::line_for(const Demand& demand, GroupId array, const Member& member) {
  const auto [newest, is_first] = newest_line_.try_emplace({&demand, array});
  if (!is_first && site_->shortcuts && !site_->config.priority.increase_only) {
    const Member& last = lines_[newest->second].members.back();
    // Where the first tick lowers a job's priority, an older job can fall behind a newer one.
    const bool ages_alike = last.submit == member.submit && last.eligible == member.eligible;
    const bool stays_behind =
        ages_alike || (last.eligible <= member.eligible && demand.base_priority >= demand.first_base_priority);
    if (stays_behind && std::tie(last.submit, last.id) < std::tie(member.submit, member.id)) return newest->second;
  }
  if (unused_lines_.empty()) {
    unused_lines_.push_back(static_cast<std::uint32_t>(lines_.size()));
    lines_.emplace_back();
  }
  const std::uint32_t line = newest->second = unused_lines_.back();
  unused_lines_.pop_back();
  lines_[line].demand = &demand;
  lines_[line].array = array;
  heads_.push_back({.line = line, .member = unplaced});
  has_changed_ = true;
  return line;
}

void Queue::close(std::uint32_t line) {
  Line& closed = lines_[line];
  const auto newest = newest_line_.find({closed.demand, closed.array});
  if (newest != newest_line_.end() && newest->second == line) newest_line_.erase(newest);
  closed.members.clear();
  closed.first = closed.least_priority = 0;
  unused_lines_.push_back(line);
}

void Queue::remove(Slot slot) {
  if (std::exchange(tickets_[index(slot)], 0) == 0) return;
  --jobs_;
  has_changed_ = true;
}

bool Queue::has_job(std::uint32_t line) {
  Line& one = lines_[line];
  while (one.first < one.members.size() && !is_waiting(one.members[one.first])) ++one.first;
  return one.first < one.members.size();
}

Queue::Head Queue::head_of(std::uint32_t line, std::uint32_t member, Priorities& priorities) {
  Line& one = lines_[line];
  const Member& job = one.members[member];
  const Config& config = site_->config;
  std::uint32_t priority = priorities.of(*one.demand, config.priority.accrue_always ? job.submit : job.eligible);
  if (config.priority.increase_only) priority = one.least_priority = std::max(one.least_priority, priority);
  const auto tier = static_cast<std::uint64_t>(config.partitions[one.demand->partition].tier);
  return {tier << 32 | priority, job.submit, job.id, one.demand->partition, line, member};
}

void Queue::sort(Priorities& priorities) {
  const bool has_ticked =
      std::exchange(sorted_at_tick_, priorities.last_tick()) != priorities.last_tick() && priorities.vary();
  if (!has_ticked && !std::exchange(has_changed_, false)) return;
  // Lines that keep their first job stay in order, or nearly so after a tick; the others are merged in.
  moved_.clear();
  std::size_t kept = 0;
  for (const Head& head : heads_) {
    Line& line = lines_[head.line];
    if (!has_job(head.line)) {
      close(head.line);
    } else if (line.first == head.member) {
      heads_[kept++] = has_ticked ? head_of(head.line, line.first, priorities) : head;
    } else {
      if (line.first > line.members.size() / 2) {
        line.members.erase(line.members.begin(), line.members.begin() + std::exchange(line.first, 0));
      }
      moved_.push_back(head_of(head.line, line.first, priorities));
    }
  }
  heads_.resize(kept);
  if (has_ticked && !std::is_sorted(heads_.begin(), heads_.end())) std::sort(heads_.begin(), heads_.end());
  std::sort(moved_.begin(), moved_.end());
  heads_.resize(kept + moved_.size());
  for (std::size_t place = heads_.size(); !moved_.empty();) {
    const bool from_kept = kept > 0 && moved_.back() < heads_[kept - 1];
    heads_[--place] = from_kept ? heads_[--kept] : moved_.back();
    if (!from_kept) moved_.pop_back();
  }
}

void Queue::begin_walk(Priorities& priorities, Trail& trail) {
  sort(priorities);
  priorities_ = &priorities;
  trail_ = &trail;
  trail.clear();
  next_head_ = 0;
  followers_.clear();
}

std::optional<Queue::Entry> Queue::next() {
  for (bool line_goes_on = !trail_->empty() && !trail_->back().left_line;; line_goes_on = true) {
    if (line_goes_on) {
      const std::vector<Member>& members = lines_[last_.line].members;
      std::uint32_t follower = last_.member + 1;
      while (follower < members.size() && !is_waiting(members[follower])) ++follower;
      if (follower < members.size()) {
        followers_.push_back(head_of(last_.line, follower, *priorities_));
        std::push_heap(followers_.begin(), followers_.end(), comes_later);
      }
    }
    if (!followers_.empty() && (next_head_ == heads_.size() || followers_.front() < heads_[next_head_])) {
      std::pop_heap(followers_.begin(), followers_.end(), comes_later);
      last_ = followers_.back();
      followers_.pop_back();
    } else if (next_head_ < heads_.size()) {
      last_ = heads_[next_head_++];
    } else {
      return std::nullopt;
    }
    const Line& line = lines_[last_.line];
    const Member& member = line.members[last_.member];
    // It may have started in another partition during this walk.
    if (!is_waiting(member)) continue;
    trail_->push_back({member.ticket, last_.line, false});
    return Entry{member.slot, line.demand, line.array, static_cast<std::uint32_t>(last_.rank), member.eligible};
  }
}

bool Queue::retraces(Priorities& priorities, const Trail& trail) {
  begin_walk(priorities, second_trail_);
  return std::ranges::all_of(trail, [&](const Step& step) {
    if (!next() || second_trail_.back().ticket != step.ticket || second_trail_.back().line != step.line) return false;
    if (step.left_line) leave_line();
    return true;
  });
}

}  // namespace schedcast::slurm
