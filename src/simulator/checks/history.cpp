#include "src/simulator/checks/history.hpp"

#include <algorithm>

namespace coopt::simulator {
namespace {

// Whether the two differ at most in their lanes, bytes, step and time.
bool AreAlike(const Touch& a, const Touch& b) {
  return a.workgroup == b.workgroup && a.use.accessor.subgroup == b.use.accessor.subgroup &&
         a.use.writes == b.use.writes && a.use.sharing == b.use.sharing &&
         a.use.is_device_wide == b.use.is_device_wide &&
         a.use.accessor.is_matrix == b.use.accessor.is_matrix;
}

// Makes `touch` stand for `old` as well, if both are parts of one access.
void Absorb(Touch& touch, const Touch& old) {
  if (!AreAlike(touch, old) || touch.use.step != old.use.step || touch.time != old.time) return;
  if (touch.bytes == old.bytes) {
    touch.use.accessor.lanes |= old.use.accessor.lanes;
  } else if (touch.use.accessor.lanes == old.use.accessor.lanes) {
    touch.bytes |= old.bytes;
  }
}

// Takes from `old` all that could race with nothing that `touch` could not. Returns whether that
// is all of it.
bool Supersede(Touch& old, const Touch& touch, std::uint8_t new_bytes) {
  if (touch.use.writes && touch.use.sharing != Use::kAtomic) old.bytes &= ~new_bytes;
  if (AreAlike(old, touch) && (old.bytes & ~touch.bytes) == 0) {
    old.use.accessor.lanes -= touch.use.accessor.lanes;
  }
  return old.bytes == 0 || old.use.accessor.lanes.empty();
}

// Of the earlier workgroups' reads, and of their atomics, one for each byte is enough.
void ThinOutEarlierWorkgroups(std::vector<Touch>& history, std::uint32_t workgroup) {
  std::array<std::uint8_t, 4> covered{};
  for (Touch& old : history) {
    if (old.workgroup == workgroup) continue;
    std::uint8_t& bytes = covered[(old.use.writes ? 2 : 0) + (old.use.is_device_wide ? 1 : 0)];
    old.bytes &= ~bytes;
    bytes |= old.bytes;
  }
}

}  // namespace

std::optional<Race> Record(std::vector<Touch>& history, const Touch& touch, const Judge& judge) {
  if (!history.empty() && history.back().workgroup != touch.workgroup) {
    ThinOutEarlierWorkgroups(history, touch.workgroup);
  }
  std::optional<Race> race;
  Touch whole = touch;
  for (const Touch& old : history) {
    const bool may_race =
        !race && (old.use.writes || touch.use.writes) && (old.bytes & touch.bytes) != 0;
    const char* problem = may_race ? judge(old) : nullptr;
    if (problem != nullptr) race = {problem, old};
    Absorb(whole, old);
  }
  std::size_t kept = 0;
  for (Touch& old : history) {
    if (!Supersede(old, whole, touch.bytes)) history[kept++] = old;
  }
  history.resize(kept);
  history.push_back(whole);
  return race;
}

}  // namespace coopt::simulator
