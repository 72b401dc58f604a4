// Whole-file input and output. The path "-" is standard input or output. Failures throw Error.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "src/io/error.hpp"

namespace coopt::io {

// What messages call an input: its path, or "standard input".
std::string InputName(const std::string& path);

std::string ReadFile(const std::filesystem::path& path);

// Replaces the file in one step, so that a failure leaves it as it was. Symbolic links to it
// stay, and so do its POSIX permissions. Devices, pipes and /dev/stdout are written in place.
void WriteFile(const std::filesystem::path& path, std::string_view bytes);

// The same for a program's data, which no other account may read.
void WritePrivateFile(const std::filesystem::path& path, std::string_view bytes);
// With its parents. If it is new, no other account may enter it.
void CreatePrivateFolder(const std::filesystem::path& path);

// Whether writing to the path writes to standard output, as "-" and /dev/stdout do.
bool IsStandardOutput(const std::string& path);

}  // namespace coopt::io
