#include "src/simulator/profile/padding.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace coopt::simulator {
namespace {

struct Padding {
  std::int64_t row;  // In bytes, as is what follows each.
  std::int64_t more;

  std::int64_t Moved(std::int64_t offset) const { return offset + offset / row * more; }
};

// The distances from one row of a tile to the next, or from one invocation to a later one.
std::set<std::int64_t> LikelyRows(std::span<const SharedAccess> accesses) {
  constexpr std::int64_t kShortestRow = 32;
  constexpr std::size_t kMost = 4;
  std::set<std::int64_t> rows;
  for (const SharedAccess& access : accesses) {
    for (const auto& [hash, counted] : access.footprints.all()) {
      if (access.profile.conflicts == 0) break;
      const Footprint& footprint = counted.first;
      std::int64_t row = footprint.tile.pitch;
      for (const std::uint32_t lane : footprint.matrix == nullptr ? footprint.active : Lanes()) {
        if (row >= kShortestRow || !footprint.active.Has(lane + 1)) continue;
        const std::int64_t step = footprint.starts[lane + 1] - footprint.starts[lane];
        if (step >= kShortestRow)
          row = footprint.starts[lane + 1] - footprint.starts[footprint.active.first()];
      }
      if (row >= kShortestRow) rows.insert(row);
      if (rows.size() > kMost) rows.erase(std::prev(rows.end()));
    }
  }
  return rows;
}

// Empty if the padding would fall inside what it moves.
std::optional<std::uint64_t> ConflictsWith(Padding padding, const SharedAccess& access,
                                           const Machine& machine) {
  std::uint64_t conflicts = 0;
  for (auto [hash, counted] : access.footprints.all()) {
    auto& [footprint, times] = counted;
    const auto move = [&](std::int64_t& start, std::int64_t size) {
      return std::exchange(start, padding.Moved(start)) % padding.row + size <= padding.row;
    };
    if (const Type* matrix = footprint.matrix) {
      const std::int64_t line =
          std::int64_t{footprint.tile.is_row_major ? matrix->columns : matrix->rows} *
          SizeOf(matrix->scalar);
      if (footprint.tile.pitch % padding.row != 0 || !move(footprint.tile.start, line))
        return std::nullopt;
      footprint.tile.pitch = padding.Moved(footprint.tile.pitch);
    } else {
      for (const std::uint32_t lane : footprint.active) {
        if (!move(footprint.starts[lane], access.profile.width)) return std::nullopt;
      }
    }
    conflicts += times * ConflictsOf(footprint, access.step, machine);
  }
  return conflicts;
}

}  // namespace

void Footprints::Add(const Footprint& footprint) {
  constexpr std::size_t kMostKept = 4096;
  std::uint64_t hash = PlaceOf({footprint.active.low, footprint.active.high,
                                static_cast<std::uint64_t>(footprint.tile.start),
                                static_cast<std::uint64_t>(footprint.tile.pitch)});
  for (const std::uint32_t lane : footprint.active)
    hash = PlaceOf({hash, static_cast<std::uint64_t>(footprint.starts[lane])});
  is_whole_ &= counted_.size() < kMostKept;
  if (is_whole_) ++counted_.try_emplace(hash, footprint, 0).first->second.second;
}

void SuggestPadding(std::span<const SharedAccess> accesses, const Machine& machine) {
  std::uint64_t before = 0;
  std::int64_t unit = 4;  // Less would misalign an access.
  for (const SharedAccess& access : accesses) {
    if (!access.footprints.is_whole()) return;
    before += access.profile.conflicts;
    unit = std::max<std::int64_t>(unit, std::min(std::bit_ceil(access.profile.width), 16U));
  }
  std::uint64_t fewest = before;
  Padding best = {};
  std::vector<std::uint64_t> of_best;
  for (const std::int64_t row : LikelyRows(accesses)) {
    for (const std::int64_t more : {unit, 2 * unit}) {
      std::vector<std::uint64_t> each;
      std::uint64_t all = 0;
      for (const SharedAccess& access : accesses) {
        const std::optional<std::uint64_t> conflicts = ConflictsWith({row, more}, access, machine);
        all += each.emplace_back(conflicts.value_or(before));
        if (all >= fewest) break;
      }
      if (all < fewest) std::tie(fewest, best, of_best) = std::tuple(all, Padding{row, more}, each);
    }
  }
  for (std::size_t i = 0; i < of_best.size(); ++i) {
    AccessProfile& profile = accesses[i].profile;
    if (of_best[i] >= profile.conflicts) continue;
    const std::string of_all = before == profile.conflicts && fewest == of_best[i]
                                   ? ""
                                   : " (the whole array's conflicts go from " +
                                         std::to_string(before) + " to " + std::to_string(fewest) +
                                         ")";
    profile.remedies.push_back({"add " + std::to_string(best.more) +
                                    " bytes of padding after every " + std::to_string(best.row) +
                                    of_all,
                                Remedy::kConflicts, profile.conflicts, of_best[i]});
  }
}

}  // namespace coopt::simulator
