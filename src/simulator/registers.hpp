// The values of one subgroup's invocations.
#pragma once

#include <cstring>

#include "src/simulator/lanes.hpp"
#include "src/simulator/step.hpp"

namespace coopt::simulator {

// A scalar or a pointer. Composites are rows of these.
struct Cell {
  // In a variable that nothing has written. A load puts its own step in place of this.
  static constexpr std::uint32_t kUnwritten = ~std::uint32_t{0};

  std::uint64_t bits = 0;          // Zero-extended.
  std::uint32_t undefined_by = 0;  // The step to blame, or 0 if the value is defined.

  // Of an undefined value: the bits that are defined all the same, as known_bits.hpp packs them.
  // Of a defined pointer to memory: the offset at which its array ends, or 0.
  std::uint32_t detail = 0;

  bool is_defined() const { return undefined_by == 0; }
  // For a value of which every bit may depend on `operand`.
  Cell After(const Cell& operand) const {
    return operand.is_defined() ? *this
                                : Cell{bits, is_defined() ? operand.undefined_by : undefined_by};
  }
  Cell LoadedBy(const Step& load) const {
    return {bits, undefined_by == kUnwritten ? load.index : undefined_by, detail};
  }
};

class Registers {
 public:
  Registers() = default;
  // Each invocation starts with the values of `first`, which has one.
  Registers(const Registers& first, std::uint32_t lanes) : lanes_(lanes) {
    cells_.reserve(first.size() * lanes);
    for (const Cell& cell : first.cells_) cells_.insert(cells_.end(), lanes, cell);
  }

  std::uint64_t size() const { return cells_.size() / lanes_; }
  void Grow(std::uint64_t cells) { cells_.resize(cells_.size() + cells * lanes_); }

  // A module that skipped validation may name anything, so each access is checked.
  Cell& At(std::uint64_t cell, std::uint32_t lane) { return cells_.at(cell * lanes_ + lane); }
  const Cell& At(std::uint64_t cell, std::uint32_t lane) const {
    return cells_.at(cell * lanes_ + lane);
  }
  Cell& operator()(const Value& value, std::uint32_t lane, std::uint64_t part = 0) {
    return At(value.at + part, lane);
  }

  // A cell of each invocation, and then the rest of `count` such rows.
  Cell* Row(std::uint64_t cell, std::uint64_t count = 1) {
    return &At(cell + count - 1, 0) - (count - 1) * lanes_;
  }

  void Copy(std::uint64_t from, std::uint64_t to, std::uint64_t count, Lanes lanes) {
    if (count != 0 && from != to && lanes == Lanes::Below(lanes_)) {
      std::memmove(Row(to, count), Row(from, count), count * lanes_ * sizeof(Cell));
      return;
    }
    for (std::uint64_t i = 0; i < count; ++i) {
      for (const std::uint32_t lane : lanes) At(to + i, lane) = At(from + i, lane);
    }
  }
  void Copy(const Value& from, const Value& to, Lanes lanes) {
    Copy(from.at, to.at, to.type->cells, lanes);
  }
  void Fill(std::uint64_t first, std::uint64_t count, Cell cell, Lanes lanes) {
    for (std::uint64_t i = 0; i < count; ++i) {
      for (const std::uint32_t lane : lanes) At(first + i, lane) = cell;
    }
  }

 private:
  std::uint32_t lanes_ = 1;
  std::vector<Cell> cells_;
};

}  // namespace coopt::simulator
