// Where an index can lie within the rows of an array.
//
//   for (uint k = 0; k < 32; k += 16)      k is a multiple of 16 below 32, so in rows of 32 the
//     load(stage, row * 32 + k)            index never lies past column 16.
#pragma once

#include "src/analysis/ranges.hpp"

namespace coopt::analysis {

// For 32-bit integers, read as unsigned.
class Columns {
 public:
  Columns(const ir::Module& module, ValueNumbering& values, Ranges& ranges)
      : module_(module), values_(values), ranges_(ranges) {}

  // A bound on `index % pitch` whenever `where` runs.
  std::uint64_t Last(Id index, std::uint64_t pitch, const Block& where);

 private:
  // How many of its lowest bits are sure to be zero.
  int ZeroBits(Number number, int depth);
  int ZeroBits(const Polynomial& sum, int depth);
  int ZeroBitsOfAtom(Number atom, int depth);

  const ir::Module& module_;
  ValueNumbering& values_;
  Ranges& ranges_;
  std::unordered_map<Number, int> zero_bits_;
};

}  // namespace coopt::analysis
