#include "sim/gates.hpp"

#include <algorithm>

namespace schedcast {

Gates::Verdict Gates::judge(const Dependency& dependency, const Links& links) const {
  const auto found = groups_.find(dependency.on);
  if (found == groups_.end()) return {};
  const Progress& group = found->second;
  const std::uint32_t members = links.groups[index(dependency.on)].members;
  if (dependency.condition == Condition::started) {
    return {.met_at = group.started == members ? group.last_start + dependency.delay : never};
  }
  if (group.ended < members) return {};
  const bool wrong_way = (dependency.condition == Condition::succeeded && group.failed > 0) ||
                         (dependency.condition == Condition::failed && group.failed == 0);
  return {.met_at = wrong_way ? never : group.last_end + dependency.delay, .hopeless = wrong_way};
}

Gates::Verdict Gates::judge(const Ties& ties, const Links& links) const {
  const bool any = ties.any_suffices && !ties.dependencies.empty();
  Verdict all{.met_at = any ? never : Instant::min(), .hopeless = any};
  for (const Dependency& dependency : ties.dependencies) {
    const Verdict one = judge(dependency, links);
    all.met_at = any ? std::min(all.met_at, one.met_at) : std::max(all.met_at, one.met_at);
    all.hopeless = any ? all.hopeless && one.hopeless : all.hopeless || one.hopeless;
  }
  return all;
}

Instant Gates::dependencies_met_at(const Ties& ties, const Links& links, Waiter waiter) {
  for (const Dependency& dependency : ties.dependencies) {
    const Verdict verdict = judge(dependency, links);
    if (verdict.met_at != never || verdict.hopeless) continue;
    groups_[dependency.on].dependents.insert(waiter);
    // One open dependency is enough to wait on, which spares a job with many of them a wake-up for each.
    if (!ties.any_suffices) return never;
  }
  return judge(ties, links).met_at;
}

bool Gates::take_place(const Ties& ties, const Links& links, Waiter waiter) {
  const std::uint32_t at_once = links.groups[index(ties.array)].at_once;
  if (at_once == 0) return true;
  Progress& array = groups_[ties.array];
  if (array.placed.contains(waiter)) return true;
  const bool room = array.placed.size() < at_once;
  (room ? array.placed : array.throttled).insert(waiter);
  return room;
}

void Gates::force_place(const Ties& ties, const Links& links, Waiter waiter) {
  if (links.groups[index(ties.array)].at_once > 0) groups_[ties.array].placed.insert(waiter);
}

const Reason* Gates::why_closed(const Ties& ties, const Links& links, Waiter waiter, Instant now) const {
  const Verdict verdict = judge(ties, links);
  if (verdict.hopeless) return &reasons::dependency_never_satisfied;
  if (verdict.met_at > now) return &reasons::dependency;
  const auto array = groups_.find(ties.array);
  return array != groups_.end() && array->second.throttled.contains(waiter) ? &reasons::array_limit : nullptr;
}

void Gates::started(const Ties& ties, const Links& links, Instant now) {
  for (const GroupId id : {ties.self, ties.array}) {
    if (id == GroupId::none) continue;
    Progress& group = groups_[id];
    group.last_start = now;
    if (++group.started == links.groups[index(id)].members) wake_dependents(group);
  }
}

void Gates::left(const Ties& ties, const Links& links, Waiter waiter, bool had_started, bool succeeded, Instant now) {
  // Jobs that wait for this one to start must not wait for ever.
  if (!had_started) started(ties, links, now);
  for (const GroupId id : {ties.self, ties.array}) {
    if (id == GroupId::none) continue;
    Progress& group = groups_[id];
    group.last_end = now;
    group.failed += succeeded ? 0 : 1;
    if (++group.ended == links.groups[index(id)].members) wake_dependents(group);
    group.throttled.erase(waiter);
    group.placed.erase(waiter);
    if (!group.throttled.empty() && group.placed.size() < links.groups[index(id)].at_once) {
      woken_.push_back(*group.throttled.begin());
      group.placed.insert(group.throttled.extract(group.throttled.begin()));
    }
    forget(id, links);
  }
  for (const Dependency& dependency : ties.dependencies) {
    groups_[dependency.on].dependents.erase(waiter);
    forget(dependency.on, links);
  }
}

void Gates::wake_dependents(Progress& group) {
  woken_.insert(woken_.end(), group.dependents.begin(), group.dependents.end());
  group.dependents.clear();
}

void Gates::forget(GroupId group, const Links& links) {
  if (++groups_[group].mentions_gone == links.groups[index(group)].mentions) groups_.erase(group);
}

}  // namespace schedcast
