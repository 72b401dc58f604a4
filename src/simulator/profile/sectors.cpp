#include "src/simulator/profile/sectors.hpp"

#include <algorithm>

#include "src/simulator/turn.hpp"

namespace coopt::simulator {
namespace {

using reflect::ByteRange;

constexpr std::uint64_t kSectorBytes = 32, kWidestBytes = 16;

// How many aligned units of that size the ranges touch. They must be sorted.
std::uint64_t UnitsIn(std::span<const ByteRange> ranges, std::uint64_t unit) {
  std::uint64_t count = 0, counted_to = 0;
  for (const ByteRange& range : ranges) {
    const std::uint64_t end = std::max(counted_to, (range.end() + unit - 1) / unit);
    count += end - std::max(counted_to, range.offset / unit);
    counted_to = end;
  }
  return count;
}

}  // namespace

void SectorTally::Add(const Access& access, const Memory& memory) {
  const std::size_t first = of_workgroup_.size();
  for (const Piece& piece : access.pieces) {
    const std::uint64_t byte =
        memory.StorageOf(piece.address).origin + memory.ByteOf(piece.address);
    of_workgroup_.push_back(
        {(memory.WindowOf(piece.address).storage << Address::kOffsetBits) + byte, piece.size});
  }
  const auto ranges = std::span(of_workgroup_).subspan(first);
  std::ranges::sort(ranges, {}, &ByteRange::offset);
  sectors_ += UnitsIn(ranges, kSectorBytes);
  fewest_ += (UnitsIn(ranges, 1) + kSectorBytes - 1) / kSectorBytes;
  if (access.kind != Access::kPlain || access.pieces.size() != access.turn.active.size())
    of_workgroup_.resize(first);
}

void SectorTally::EndWorkgroup(std::uint32_t subgroup_size) {
  if (of_workgroup_.empty()) return;
  std::ranges::sort(of_workgroup_, {}, &ByteRange::offset);
  const std::uint64_t moved = of_workgroup_.size() * of_workgroup_[0].size;
  is_dense_ &= UnitsIn(of_workgroup_, kWidestBytes) * kWidestBytes == UnitsIn(of_workgroup_, 1);
  // An invocation that wants what others want too must still fetch it.
  wide_runs_ += (moved + kWidestBytes * subgroup_size - 1) / (kWidestBytes * subgroup_size);
  for (std::size_t first = 0; first < of_workgroup_.size(); first += subgroup_size) {
    sectors_in_order_ += UnitsIn(
        std::span(of_workgroup_)
            .subspan(first, std::min<std::size_t>(subgroup_size, of_workgroup_.size() - first)),
        kSectorBytes);
  }
  of_workgroup_.clear();
}

void SectorTally::Fill(AccessProfile& profile) const {
  profile.sectors = sectors_;
  profile.fewest_sectors = fewest_;
  if (wide_runs_ == 0) return;
  if (sectors_ > fewest_ && 4 * sectors_in_order_ <= 3 * sectors_) {
    profile.remedies.push_back({"let neighboring invocations take neighboring addresses",
                                Remedy::kSectors, sectors_, sectors_in_order_});
  }
  // With less than a full run to fill, wider accesses would only leave invocations idle.
  if (is_dense_ && profile.width < kWidestBytes &&
      wide_runs_ * kWidestBytes <= 2 * profile.runs * profile.width && wide_runs_ < profile.runs) {
    profile.needless_runs = profile.runs - wide_runs_;
    profile.remedies.push_back(
        {"move 16 bytes in each invocation, not " + std::to_string(profile.width), Remedy::kRuns,
         profile.runs, wide_runs_});
  }
}

}  // namespace coopt::simulator
