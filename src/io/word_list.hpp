#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace coopt::io {

// The binary module that the text lists as words or bytes, bare or as an array of C, as
// `glslang -x`, `glslc -mfmt=c` and `xxd -i` write them. Empty unless the list starts with the
// magic number. Throws Error if it does, and then goes wrong.
std::optional<std::string> BytesOfWordList(std::string_view text);

}  // namespace coopt::io
