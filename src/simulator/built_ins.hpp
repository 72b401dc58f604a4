#pragma once

#include "src/simulator/code.hpp"

namespace coopt::simulator {

using Triple = std::array<std::uint32_t, 3>;

// The components of a built-in for one invocation. Empty if compute shaders have no such input.
std::optional<std::array<std::uint32_t, 4>> ValueOf(spv::BuiltIn built_in, const Code& code,
                                                    const Triple& groups, const Triple& group,
                                                    std::uint32_t invocation);

}  // namespace coopt::simulator
