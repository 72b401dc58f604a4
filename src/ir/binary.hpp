// Between words and the IR.
#pragma once

#include <spirv-tools/libspirv.h>

#include <memory>

#include "src/ir/module.hpp"

namespace coopt::ir {

// Takes words in host byte order. Throws MalformedModule. Decoration groups are spelled out.
std::unique_ptr<Module> Read(std::span<const std::uint32_t> words, spv_target_env environment);

// Leaves out names, decorations and interface entries whose target is gone.
std::vector<std::uint32_t> Write(const Module& module);

}  // namespace coopt::ir
