// Keeps an output from replacing a file of another kind, as a mistyped name would have it do.
#pragma once

#include <string>
#include <string_view>

namespace coopt::io {

enum class FileKind {
  kUnknown,
  kModule,
  kWorkload,
  kProfile,
  kFlags,
  kListing,
  kOptimizerReport,  // Text or JSON.
  kCheckReport,
  kProgramPage,
  kSuiteReport,
  kSuiteTable,
  kSuitePage,
  kOtherJson,
  kLog,
  kCheckPage,
  kSavedOutput,
};

// A saved output's .npy header is longer than NumPy makes it, which tells it from a user's array.
inline constexpr std::size_t kOwnNpyHeaderBytes = 256;
inline constexpr std::string_view kOwnNpyStart("\x93NUMPY\x01\x00\xF6\x00", 10);

// Throws Error if the path holds a file of another kind, which its first bytes tell. One of no
// known kind may be replaced only if its extension is particular to the kind.
void RequireReplaceable(const std::string& path, FileKind kind);

// WriteFile, after RequireReplaceable.
void WriteOutput(const std::string& path, FileKind kind, std::string_view bytes);

}  // namespace coopt::io
