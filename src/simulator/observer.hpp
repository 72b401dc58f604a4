// Checks and counts watch the interpreter through this, and change nothing that it does.
#pragma once

#include <span>
#include <vector>

#include "src/simulator/memory.hpp"

namespace coopt::simulator {

struct Turn;

// Bytes that lie together. Those of a matrix belong to no invocation in particular.
struct Piece {
  Address address;
  std::uint32_t size;
  std::uint32_t lane;
};

struct TilePlace {
  std::int64_t start = 0;
  std::int64_t pitch = 0;  // Bytes from one row, or column, to the next.
  bool is_row_major = false;
};

// All that one step reads, or all that it writes, outside the registers.
struct Access {
  enum Kind { kPlain, kAtomic, kTile, kTensor };

  const Turn& turn;  // For a matrix of workgroup scope, that of the first subgroup.
  Kind kind;
  bool writes;
  const Value& pointer;
  std::size_t memory_operands;  // Where their mask stands.
  std::span<const Piece> pieces;
  const Type* matrix = nullptr;
  TilePlace tile;
};

// A subgroup that waits for the others, at a barrier or at a matrix instruction of workgroup scope.
struct Arrival {
  const Turn& turn;
  std::vector<const Step*> calls;  // By which it came there.
};

class Observer {
 public:
  virtual ~Observer() = default;

  // Asked once for each step. OnStep is called before each turn of those that it takes; of a
  // block's phis, before the first.
  virtual bool Watches(const Step& /*step*/) const { return false; }
  virtual void OnStep(const Turn& /*turn*/) {}
  virtual void OnAccess(const Access& /*access*/) {}
  // After that, an atomic's invocations read and write one at a time.
  virtual void OnAtomic(const Turn& /*turn*/, const Piece& /*word*/, bool /*writes*/) {}
  // `target` is the first step of a block.
  virtual void OnJump(const Turn& /*turn*/, Lanes /*lanes*/, std::uint32_t /*target*/) {}
  // No subgroup can go on. Those that are not here have ended.
  virtual void OnMeeting(std::span<const Arrival> /*arrivals*/) {}
  // An element lies outside a tensor whose layout does not say what then happens.
  virtual void OnLeavingTensor(const Turn& /*turn*/, std::uint32_t /*row*/,
                               std::uint32_t /*column*/) {}
  virtual void BeginWorkgroup() {}
  virtual void EndWorkgroup() {}
  virtual void Finish(Outcome& /*outcome*/) {}
};

}  // namespace coopt::simulator
