// Whole-file input and output. The path "-" is standard input or output. Failures throw Error.
#pragma once

#include <string>
#include <string_view>

#include "src/io/error.hpp"

namespace coopt::io {

// What messages call an input: its path, or "standard input".
std::string InputName(const std::string& path);

std::string ReadFile(const std::string& path);

// Replaces the file in one step, so that a failure leaves it as it was. It keeps its permissions,
// and symbolic links to it stay. Devices, pipes and /dev/stdout are written in place.
void WriteFile(const std::string& path, std::string_view bytes);

// Whether writing to the path writes to standard output, as "-" and /dev/stdout do.
bool IsStandardOutput(const std::string& path);

// Turns a closed pipe or a file size limit into an Error instead of a fatal signal. For main().
void IgnoreWriteSignals();

}  // namespace coopt::io
