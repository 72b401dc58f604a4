#include "passes/pad/banks.hpp"

#include <algorithm>

namespace coopt::passes {
namespace {

constexpr std::uint64_t kBytesOfBank = 4;
constexpr std::uint64_t kWidestRead = 16;
// Beyond this, the memory costs more occupancy than a conflict costs time.
constexpr std::uint64_t kMostPadding = 64;

// Otherwise neighbors read neighboring elements of one line, which no aligned padding helps.
bool ReadsManyLinesAtOnce(const TileLines& tile, const GpuModel& gpu) {
  if (gpu.lanes_per_line <= 1) return tile.is_left == tile.is_row_major;
  // Such a GPU transposes 16-bit tiles in registers.
  return tile.component_bytes == 2 || tile.is_right != tile.is_row_major;
}

// How many passes over the banks the lines take that could have shared one.
std::uint64_t PassesOf(const TileLines& tile, std::uint64_t row_bytes, const GpuModel& gpu) {
  const std::uint64_t run =
      std::min(tile.bytes, std::max(kWidestRead, 2 * tile.component_bytes * gpu.lanes_per_line));
  const std::uint64_t words = std::max<std::uint64_t>(run / kBytesOfBank, 1);
  std::vector<std::uint64_t> wanted(std::max(gpu.banks, 1U));
  for (std::uint64_t line = 0; line < std::min(tile.count, wanted.size() / words); ++line) {
    const std::uint64_t start = line * tile.rows_apart * row_bytes / kBytesOfBank;
    for (std::uint64_t word = 0; word < words; ++word) ++wanted[(start + word) % wanted.size()];
  }
  return std::ranges::max(wanted);
}

}  // namespace

std::uint64_t BestPadding(std::span<const TileLines> tiles, std::uint64_t row_bytes,
                          std::uint64_t grain, std::span<const GpuModel> gpus) {
  const auto cost = [&](std::uint64_t padding) {
    double passes = 0;
    for (const GpuModel& gpu : gpus) {
      for (const TileLines& tile : tiles) {
        if (tile.rows_apart == 0 || !ReadsManyLinesAtOnce(tile, gpu)) continue;
        passes += tile.weight * static_cast<double>(PassesOf(tile, row_bytes + padding, gpu));
      }
    }
    return passes;
  };
  std::uint64_t best = 0;
  for (std::uint64_t padding = grain; padding <= kMostPadding; padding += grain) {
    if (cost(padding) < cost(best)) best = padding;
  }
  return best;
}

}  // namespace coopt::passes
