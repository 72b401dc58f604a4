#pragma once

#include "coopt/result.hpp"
#include "src/ir/module.hpp"

namespace coopt {

// `words` is the module's binary form.
Counts CountModule(const ir::Module& module, std::span<const std::uint32_t> words);

}  // namespace coopt
