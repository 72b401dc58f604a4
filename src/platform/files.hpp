// Files and the standard streams, as bytes. Failures throw std::system_error.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace coopt::platform {

// Far above any shader. It ends an endless input before memory does.
inline constexpr std::size_t kMaxInputBytes = std::size_t{1} << 30;

std::string ReadStandardInput();
std::string ReadPath(const std::filesystem::path& path);

void WriteStandardOutput(std::string_view bytes);
enum class Readers { kAsUsual, kOwner };
// Replaces a file in one step. Devices and pipes are written in place.
void WritePath(const std::filesystem::path& name, std::string_view bytes, Readers readers);

// Takes a file or a folder away from all other accounts, where the file system can.
void MakePrivate(const std::filesystem::path& path);

bool IsFileOfStandardOutput(const std::filesystem::path& path);

// Equal for spellings that the system takes for one name.
std::filesystem::path FoldCase(const std::filesystem::path& path);

// No other program inherits it. On failure it is null, and errno is set.
std::FILE* OpenForAppending(const std::filesystem::path& path);

// A new one among the temporary files, which other users cannot read.
std::string MakePrivateFolder(const std::string& prefix);

// Waits for other processes' locks on the folder, and holds one as long as the result lives. Where
// the file system has no locks, it holds none.
std::shared_ptr<void> LockFolder(const std::filesystem::path& folder);

// With the wildcards of this system's file names, * and ? among them.
bool MatchesPattern(const std::string& name, const std::string& pattern);

}  // namespace coopt::platform
