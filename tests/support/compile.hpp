// Makes modules for tests. Failures throw std::runtime_error with the compiler's messages.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "src/io/module.hpp"

namespace coopt::test {

using Words = std::vector<std::uint32_t>;

enum class DebugInfo { kNone, kLines, kNonSemantic };

struct CompileOptions {
  std::map<std::string, std::string> defines;
  // Searched after the including file's folder, and before tests/cases.
  std::vector<std::filesystem::path> include_folders;
  DebugInfo debug_info = DebugInfo::kNone;
};

// The path of a file of the repository: SourcePath("tests/cases/common.glsl").
std::filesystem::path SourcePath(const std::filesystem::path& relative);

// A compute shader for Vulkan 1.3, not optimized. #include needs no #extension line.
Words CompileGlsl(const std::string& source, const CompileOptions& options = {});

// The same from a file, which is assembled instead if it ends in ".spvasm". A relative path starts
// at the repository's root.
Words CompileFile(const std::filesystem::path& path, const CompileOptions& options = {});

using io::Assemble;
using io::Disassemble;

}  // namespace coopt::test
