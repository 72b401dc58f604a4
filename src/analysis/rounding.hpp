// Which instructions a driver may round as it likes. It may fuse, fold or approximate each copy of
// one differently, so two copies need not agree.
//
//   %x    = OpFMul %k %scale                 A copy of %x will do as a tile's data. But %near and
//   %near = OpFOrdLessThan %x %limit         its copy may differ, so no guard or address that is
//                                            made again may depend on it.
#pragma once

#include "src/ir/module.hpp"

namespace coopt::analysis {

// Whether it is a float, or a vector or matrix of them.
bool IsFloatType(const ir::Module& module, ir::Id type);

// For a pure instruction.
bool MayRound(const ir::Module& module, const ir::Instruction& instruction);

}  // namespace coopt::analysis
