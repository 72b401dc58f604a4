#include "passes/tuning/pad/banks.hpp"

#include <algorithm>

namespace coopt::passes {
namespace {

constexpr std::uint64_t kBytesOfBank = 4;
constexpr std::uint64_t kWidestRead = 16;
// Beyond this, the memory costs more occupancy than a conflict costs time.
constexpr std::uint64_t kMostPadding = 64;
constexpr std::uint64_t kLanesAcrossLines = 16;

// What the banks are asked for at once: a run of bytes from each of several lines.
struct Request {
  std::uint64_t lines;
  std::uint64_t lines_apart;
  std::uint64_t bytes;
};

Request RequestOf(const TileLines& tile, const GpuModel& gpu) {
  const std::uint64_t run =
      std::min(tile.bytes, std::max(kWidestRead, 2 * tile.component_bytes * gpu.lanes_per_line));
  const Request from_each_line = {tile.count, 1, run};
  if (gpu.lanes_per_line > 1) {
    // Such a GPU transposes 16-bit tiles in registers.
    const bool is_along_lines = tile.component_bytes == 2 || tile.is_right != tile.is_row_major;
    return is_along_lines ? from_each_line : Request{1, 0, run};
  }
  if (tile.is_left == tile.is_row_major) return from_each_line;
  // Sixteen neighbors read one line. The next sixteen read a copy of it, or their share of the
  // rest.
  if (gpu.operand_copies > 1) return {tile.is_left || tile.is_right ? 1U : 2U, 1, tile.bytes};
  return {2, tile.count * kLanesAcrossLines / std::max(gpu.subgroup_size, 1U), tile.bytes};
}

// How many passes over the banks the lines take that could have shared one.
std::uint64_t PassesOf(const TileLines& tile, std::uint64_t row_bytes, const GpuModel& gpu) {
  const Request request = RequestOf(tile, gpu);
  const std::uint64_t words = std::max<std::uint64_t>(request.bytes / kBytesOfBank, 1);
  std::vector<std::uint64_t> wanted(std::max(gpu.banks, 1U));
  for (std::uint64_t line = 0; line < std::min(request.lines, wanted.size() / words); ++line) {
    const std::uint64_t rows = line * request.lines_apart * tile.rows_apart;
    const std::uint64_t start = rows * row_bytes / kBytesOfBank;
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
        if (tile.rows_apart == 0) continue;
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
