// A module's binary form, and what happens to it when it is taken for text.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace coopt::io {

// Whether they start with the magic number in either byte order, or with as much as fits.
bool StartsAsBinary(std::string_view bytes);

// The words in host order. Throws Error, with the cause, unless they are whole instructions.
std::vector<std::uint32_t> ParseBinary(std::string_view bytes);

}  // namespace coopt::io
