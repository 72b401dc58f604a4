#include "src/simulator/profile/banks.hpp"

#include <algorithm>
#include <span>

namespace coopt::simulator {
namespace {

constexpr std::uint32_t kBankCount = 32;
constexpr std::uint32_t kBankBytes = 4;
constexpr std::uint32_t kWidestAccess = 16;

// One instruction of the hardware. The banks serve as many neighbors at once as they have room for.
// A word that several want is sent once, and each further word of a bank takes another pass.
std::uint64_t ConflictsOfOne(std::span<const std::int64_t> starts, Lanes active,
                             std::uint64_t offset, std::uint32_t width) {
  const std::uint32_t together =
      kBankCount * kBankBytes / std::max(std::bit_ceil(width), kBankBytes);
  std::uint64_t conflicts = 0;
  std::array<std::uint64_t, kBankCount*(kWidestAccess / kBankBytes + 1)> room{};
  for (std::uint32_t end = together; !active.empty(); end += together) {
    std::size_t count = 0;
    for (const std::uint32_t lane : active& Lanes::Below(end)) {
      const std::uint64_t byte = starts[lane] + offset;
      for (std::uint64_t word = byte / kBankBytes; word <= (byte + width - 1) / kBankBytes;
           ++word) {
        room[count++] = word;
      }
    }
    active -= Lanes::Below(end);
    std::sort(room.begin(), room.begin() + count);
    const std::span words(room.begin(), std::unique(room.begin(), room.begin() + count));
    std::array<std::uint32_t, kBankCount> wanted{};
    for (const std::uint64_t word : words) ++wanted[word % kBankCount];
    conflicts += std::ranges::max(wanted) - (words.size() + kBankCount - 1) / kBankCount;
  }
  return conflicts;
}

// How a driver deals a matrix to the lanes. A line is a row or a column: several lanes share it,
// and each takes a run of its elements.
struct Dealing {
  bool lines_are_rows;
  std::uint32_t lanes;
  std::uint32_t lines;
  std::uint32_t lanes_per_line;
  std::uint32_t run;
  bool neighbors_share_a_line;
};

Dealing DealingOf(const Type& matrix, bool is_row_major, Banks banks, std::uint32_t subgroup_size) {
  using Role = spv::CooperativeMatrixUse;
  if (banks == Banks::kNvidia) {
    // 16-bit tiles are read as they lie, and transposed in registers.
    const std::uint32_t size = SizeOf(matrix.scalar);
    return {size == 2 ? is_row_major : matrix.use != Role::MatrixBKHR,
            32,
            8,
            4,
            size == 1 ? 4U : 2U,
            true};
  }
  const bool is_a = matrix.use == Role::MatrixAKHR;
  const std::uint32_t lanes = std::clamp(subgroup_size, 32U, 64U);
  if (banks == Banks::kRdna4) return {is_a, lanes, 16, lanes / 16, 16 * 16 / lanes, false};
  if (matrix.use == Role::MatrixAccumulatorKHR) return {is_a, lanes, 16, lanes / 16, 1, false};
  return {is_a, lanes, 16, 1, 16, false};
}

std::uint64_t ConflictsOfValues(std::span<const std::int64_t> starts, Lanes active,
                                std::span<const Leaf> leaves) {
  std::uint64_t conflicts = 0;
  for (std::size_t i = 0; i < leaves.size();) {
    Leaf run = leaves[i++];
    while (i < leaves.size() && leaves[i].byte == run.byte + run.size &&
           run.size + leaves[i].size <= kWidestAccess) {
      run.size += leaves[i++].size;
    }
    conflicts += ConflictsOfOne(starts, active, run.byte, run.size);
  }
  return conflicts;
}

std::uint64_t ConflictsOfTile(const Type& matrix, const TilePlace& place, Banks banks,
                              std::uint32_t subgroup_size) {
  const Dealing dealing = DealingOf(matrix, place.is_row_major, banks, subgroup_size);
  const std::uint32_t size = SizeOf(matrix.scalar);
  const std::uint32_t lines = dealing.lines_are_rows ? matrix.rows : matrix.columns;
  const std::uint32_t length = dealing.lines_are_rows ? matrix.columns : matrix.rows;
  const bool is_contiguous = dealing.lines_are_rows == place.is_row_major;
  const std::uint32_t at_once =
      is_contiguous ? std::min({dealing.run, length, kWidestAccess / size}) : 1;
  const std::int64_t line_step = is_contiguous ? place.pitch : size;
  const std::int64_t element_step = is_contiguous ? size : place.pitch;

  const auto access = [&](std::uint32_t first_line, std::uint32_t first_element) {
    std::array<std::int64_t, kMaxSubgroupSize> starts{};
    Lanes active;
    for (std::uint32_t lane = 0; lane < dealing.lanes; ++lane) {
      const bool shares = dealing.neighbors_share_a_line;
      const std::uint32_t line =
          first_line + (shares ? lane / dealing.lanes_per_line : lane) % dealing.lines;
      const std::uint32_t slot = (shares ? lane : lane / dealing.lines) % dealing.lanes_per_line;
      const std::uint32_t element = first_element + slot * dealing.run;
      if (line < lines && element < length) active |= Lanes::Only(lane);
      starts[lane] = place.start + line * line_step + element * element_step;
    }
    return ConflictsOfOne(starts, active, 0, at_once * size);
  };
  std::uint64_t conflicts = 0;
  for (std::uint32_t line = 0; line < lines; line += dealing.lines) {
    for (std::uint32_t runs = 0; runs < length; runs += dealing.lanes_per_line * dealing.run) {
      for (std::uint32_t i = 0; i < dealing.run; i += at_once) conflicts += access(line, runs + i);
    }
  }
  return conflicts;
}

}  // namespace

std::optional<Footprint> FootprintOf(const Access& access) {
  if (access.pointer.type->storage != spv::StorageClass::Workgroup ||
      access.kind == Access::kTensor || access.kind == Access::kAtomic)
    return std::nullopt;
  Footprint footprint = {
      .active = access.turn.active, .matrix = access.matrix, .tile = access.tile};
  for (const std::uint32_t lane : access.matrix == nullptr ? footprint.active : Lanes())
    footprint.starts[lane] = Address{access.turn.registers(access.pointer, lane).bits}.offset();
  return footprint;
}

std::uint64_t ConflictsOf(const Footprint& footprint, const Step& step, const Machine& machine) {
  if (footprint.matrix == nullptr)
    return ConflictsOfValues(footprint.starts, footprint.active, step.leaves);
  return ConflictsOfTile(*footprint.matrix, footprint.tile, machine.settings.banks,
                         machine.code.subgroup_size);
}

}  // namespace coopt::simulator
