// Checks, before any work is done, that its results can be written.
#pragma once

#include <string>

#include "src/io/file_kind.hpp"

namespace coopt::bench {

bool IsSameFile(const std::string& a, const std::string& b);
// Throws unless it names a file in a folder that exists.
void CheckOutputFile(const std::string& path);
// The same, and if it would replace a file of another kind.
void CheckOutputFile(const std::string& path, io::FileKind kind);

}  // namespace coopt::bench
