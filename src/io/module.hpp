// SPIR-V modules as files hold them: binary of either byte order, a list of its numbers, or
// assembly text. Words are in host order. Failures throw Error. Nothing here validates.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/io/error.hpp"

namespace coopt::io {

// Reads a file, or standard input for "-". Errors name the file.
std::vector<std::uint32_t> ReadModule(const std::string& path, const std::string& target_env = {});

// The same for a file's contents, whose form is told from the bytes alone.
std::vector<std::uint32_t> ParseModule(std::string_view bytes, const std::string& target_env = {});

// Numeric ids are kept. The SPIR-V version is that of a "; Version: 1.3" header comment, else that
// of `target_env` ("vulkan1.2"), else the newest.
std::vector<std::uint32_t> Assemble(std::string_view text, const std::string& target_env = {});

enum class Ids { kFriendly, kNumeric };

std::string Disassemble(std::span<const std::uint32_t> words, Ids ids = Ids::kFriendly);

// A view of the words, for WriteFile().
std::string_view AsBytes(std::span<const std::uint32_t> words);

// Whether the name ends in this lower-case extension (".spvasm"), in whatever case.
bool HasExtension(const std::string& path, std::string_view extension);

}  // namespace coopt::io
