#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>

namespace coopt {

// The bits of each SpecId's default, or nothing where the constants that share it disagree. It
// reads only the declarations, of either byte order, and as far as they are well formed.
std::map<std::uint32_t, std::optional<std::uint64_t>> SpecDefaults(
    std::span<const std::uint32_t> words);

}  // namespace coopt
