#include "src/simulator/checks/handovers.hpp"

#include <algorithm>
#include <utility>

namespace coopt::simulator {
namespace {

bool ReachesDevice(Semantics semantics, spv::MemorySemanticsMask direction) {
  return (semantics.scope == spv::Scope::Device || semantics.scope == spv::Scope::QueueFamily) &&
         semantics.Has(direction | spv::MemorySemanticsMask::AcquireRelease |
                       spv::MemorySemanticsMask::SequentiallyConsistent) &&
         semantics.Has(spv::MemorySemanticsMask::UniformMemory);
}

}  // namespace

void Handovers::BeginWorkgroup(std::uint32_t workgroup) {
  workgroup_ = workgroup;
  released_ = 0;
  for (auto* list : {&received_, &acquired_, &passed_on_, &unexplored_}) list->clear();
  explored_.clear();
  covered_.clear();
}

void Handovers::Release(Semantics semantics, Time now) {
  if (!ReachesDevice(semantics, spv::MemorySemanticsMask::Release)) return;
  released_ = now;
  // One link stands for all that it has acquired so far.
  if (acquired_.empty()) return;
  acquired_.insert(acquired_.end(), passed_on_.begin(), passed_on_.end());
  links_.push_back({workgroup_, 0, std::exchange(acquired_, {})});
  passed_on_ = {links_.size() - 1};
}

void Handovers::Acquire(Semantics semantics) {
  if (!ReachesDevice(semantics, spv::MemorySemanticsMask::Acquire)) return;
  for (auto* list : {&acquired_, &unexplored_})
    list->insert(list->end(), received_.begin(), received_.end());
  received_.clear();
}

void Handovers::Send(std::uint64_t word, bool continues_sequence) {
  if (!continues_sequence) latest_.erase(word);
  if (released_ == 0) return;
  Link link = {workgroup_, released_, passed_on_};
  if (latest_.contains(word)) link.earlier.push_back(latest_.at(word));
  latest_[word] = links_.size();
  links_.push_back(std::move(link));
}

void Handovers::Receive(std::uint64_t word) {
  const auto link = latest_.find(word);
  if (link != latest_.end() && (received_.empty() || received_.back() != link->second))
    received_.push_back(link->second);
}

bool Handovers::Covers(std::uint32_t workgroup, Time time) {
  while (!unexplored_.empty()) {
    const std::size_t index = unexplored_.back();
    unexplored_.pop_back();
    if (!explored_.insert(index).second) continue;
    const Link& link = links_[index];
    covered_[link.workgroup] = std::max(covered_[link.workgroup], link.released);
    unexplored_.insert(unexplored_.end(), link.earlier.begin(), link.earlier.end());
  }
  return covered_.contains(workgroup) && covered_.at(workgroup) >= time;
}

}  // namespace coopt::simulator
