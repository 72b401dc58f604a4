// What the values of some instructions can decide, whatever the order of the code.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "src/runner/vocabulary.hpp"

namespace coopt::ir {
class Module;
struct Instruction;
}  // namespace coopt::ir

namespace coopt::runner {

// Of the entry point and its callees. An empty name stands for any compute one.
std::vector<const ir::Instruction*> ReachableCode(const ir::Module& module,
                                                  const std::string& name);

// Whether a product may decide an address, or when a loop or the kernel ends.
bool ProductsSteer(const ir::Module& module, std::span<const ir::Instruction* const> code);

// What the contents of buffers may decide, such as "when a loop ends"; or nothing. If they do, one
// launch stands for many shapes.
std::string WhatContentsSteer(const Words& words, const std::string& entry_point);

}  // namespace coopt::runner
