// The bytes that an access covers, and whether two accesses can meet.
//
//   %p = OpAccessChain %shared %i                  ; float[], %i = 64 * SubgroupId + 4
//   %m = OpCooperativeMatrixLoadKHR %8x4 %p RowMajor %8
//
// covers 8 lines of 16 bytes, 32 apart, from %shared + 256 * SubgroupId + 16. Addresses are
// compared modulo 2^32: indices wrap, and what is apart modulo 2^32 is apart in truth.
#pragma once

#include "src/analysis/ranges.hpp"
#include "src/analysis/uniformity.hpp"

namespace coopt::analysis {

struct Footprint {
  Polynomial address;  // The variable or pointer that it starts from is one of the atoms.
  std::uint64_t line_bytes = 0;
  std::uint64_t lines = 1;
  std::uint64_t pitch = 0;
  const Block* where = nullptr;
};

// Who makes the second of two accesses.
enum class Party { kSameSubgroup, kOtherSubgroup };

class Footprints {
 public:
  Footprints(const ir::Module& module, const ModuleEffects& effects, LazyUniformity uniformity,
             ValueNumbering& values, Ranges& ranges);

  // Null if it may be anywhere in its root.
  const Footprint* Of(Instruction& instruction);

  // For two instructions whose roots may alias. Values that settle after `stable_until` may have
  // changed between the two.
  bool MayOverlap(Instruction& mine, Instruction& other, Party party, std::uint32_t stable_until);

  // Whether no two lines of a matrix access share a byte.
  bool HasSeparateLines(const Access& access);

 private:
  std::optional<Footprint> Compute(const Access& access);
  std::optional<Polynomial> AddressOf(Id pointer);
  bool AddChain(const Instruction& chain, Polynomial& address);
  bool AddIndex(Id index, std::uint64_t stride, Polynomial& address);
  std::uint64_t ElementStride(const Instruction& array, bool is_dense) const;
  std::optional<std::uint64_t> Constant(Id id);
  bool IsWorkgroupUniform(Number atom) const;
  bool IsSubgroupId(Number atom) const;

  const ir::Module& module_;
  const ModuleEffects& effects_;
  LazyUniformity uniformity_;
  ValueNumbering& values_;
  Ranges& ranges_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const Instruction*, std::optional<Footprint>> cache_{&arena_};
};

}  // namespace coopt::analysis
