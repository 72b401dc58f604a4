#include "src/platform/files.hpp"

#include <array>
#include <random>
#include <system_error>

#include "src/platform/windows/win32.hpp"
// These need windows.h first.
#include <sddl.h>
#include <shlwapi.h>

namespace coopt::platform {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void ThrowCannotOpen(const fs::path& path, DWORD code = GetLastError()) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) ThrowLastError(code);
  throw std::system_error(std::make_error_code(std::errc::is_a_directory));
}

std::string ReadAll(HANDLE handle) {
  std::string bytes;
  std::array<char, 1 << 16> chunk;
  DWORD count = 0;
  while (ReadFile(handle, chunk.data(), chunk.size(), &count, nullptr) != 0) {
    if (count == 0) return bytes;
    if (bytes.size() + count > kMaxInputBytes)
      throw std::system_error(std::make_error_code(std::errc::file_too_large));
    bytes.append(chunk.data(), count);
  }
  // That is how a pipe ends.
  if (GetLastError() != ERROR_BROKEN_PIPE) ThrowLastError();
  return bytes;
}

void WriteAll(HANDLE handle, std::string_view bytes) {
  if (!WriteBytes(handle, bytes)) ThrowLastError();
}

std::string RandomName(const std::string& prefix) {
  std::random_device random;
  return prefix + std::to_string(random()) + std::to_string(random());
}

// With links followed. Empty if it is no file on a disk.
std::wstring FinalPath(HANDLE file) {
  if (GetFileType(file) != FILE_TYPE_DISK) return {};
  return Fetch(
      [&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(file, text, size, 0); });
}

void Replace(const fs::path& path, std::string_view bytes, bool is_old, Readers readers) {
  const fs::path temporary = path.parent_path() / (RandomName(".coopt-") + ".tmp");
  Handle file = OpenShared(temporary.c_str(), GENERIC_WRITE, CREATE_NEW);
  if (!file) ThrowLastError();
  try {
    if (readers == Readers::kOwner) MakePrivate(temporary);
    WriteAll(file.get(), bytes);
    if (is_old && FlushFileBuffers(file.get()) == 0) ThrowLastError();
    file.reset();
    if (MoveFileExW(temporary.c_str(), path.c_str(), MOVEFILE_REPLACE_EXISTING) == 0)
      ThrowLastError();
  } catch (...) {
    DeleteFileW(temporary.c_str());
    throw;
  }
}

}  // namespace

std::string ReadStandardInput() { return ReadAll(GetStdHandle(STD_INPUT_HANDLE)); }

std::string ReadPath(const fs::path& path) {
  const Handle file = OpenShared(path.c_str(), GENERIC_READ, OPEN_EXISTING);
  if (!file) ThrowCannotOpen(path);
  return ReadAll(file.get());
}

void WriteStandardOutput(std::string_view bytes) {
  WriteAll(GetStdHandle(STD_OUTPUT_HANDLE), bytes);
}

void WritePath(const fs::path& name, std::string_view bytes, Readers readers) {
  Handle old = OpenShared(name.c_str(), GENERIC_WRITE, OPEN_EXISTING);
  if (!old) {
    if (GetLastError() != ERROR_FILE_NOT_FOUND) ThrowCannotOpen(name);
    Replace(name, bytes, /*is_old=*/false, readers);
  } else if (GetFileType(old.get()) != FILE_TYPE_DISK) {
    WriteAll(old.get(), bytes);
  } else {
    const std::wstring path = FinalPath(old.get());
    old.reset();
    // Some virtual disks cannot tell a file's final path.
    Replace(path.empty() ? name : fs::path(path), bytes, /*is_old=*/true, readers);
  }
}

// All rights for the user who runs this and for the system, and none inherited from above.
void MakePrivate(const fs::path& path) {
  HANDLE opened = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &opened) == 0) return;
  const Handle token(opened, CloseHandle);
  alignas(TOKEN_USER) std::array<char, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> user;
  DWORD size = 0;
  wchar_t* account = nullptr;
  if (GetTokenInformation(opened, TokenUser, user.data(), user.size(), &size) == 0 ||
      ConvertSidToStringSidW(reinterpret_cast<TOKEN_USER*>(user.data())->User.Sid, &account) == 0) {
    return;
  }
  const std::wstring rights = L"D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;" + std::wstring(account) + L")";
  LocalFree(account);
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (ConvertStringSecurityDescriptorToSecurityDescriptorW(rights.c_str(), SDDL_REVISION_1,
                                                           &descriptor, nullptr) == 0) {
    return;
  }
  SetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, descriptor);
  LocalFree(descriptor);
}

bool IsFileOfStandardOutput(const fs::path& path) {
  const std::wstring output = FinalPath(GetStdHandle(STD_OUTPUT_HANDLE));
  if (output.empty()) return false;
  const Handle file = OpenShared(path.c_str(), FILE_READ_ATTRIBUTES, OPEN_EXISTING);
  return file && FinalPath(file.get()) == output;
}

fs::path FoldCase(const fs::path& path) {
  std::wstring text = path.native();
  CharUpperBuffW(text.data(), text.size());
  return text;
}

std::FILE* OpenForAppending(const fs::path& path) { return _wfopen(path.c_str(), L"abN"); }

// Each user has a folder of temporary files, whose permissions this one inherits.
std::string MakePrivateFolder(const std::string& prefix) {
  const fs::path path = fs::temp_directory_path() / RandomName(prefix);
  if (CreateDirectoryW(path.c_str(), nullptr) == 0) {
    const auto code = static_cast<int>(GetLastError());
    throw std::system_error(code, std::system_category(),
                            "cannot create " + path.string() + "; set TMP");
  }
  return path.string();
}

// A folder cannot be locked, so a mutex stands for it.
std::shared_ptr<void> LockFolder(const fs::path& folder) {
  std::error_code ignored;
  const std::size_t hash = fs::hash_value(FoldCase(fs::canonical(folder, ignored)));
  HANDLE mutex =
      CreateMutexW(nullptr, FALSE, (L"Global\\spirv-coopt-" + std::to_wstring(hash)).c_str());
  if (mutex == nullptr) return nullptr;
  WaitForSingleObject(mutex, INFINITE);
  return {mutex, [](HANDLE held) {
            ReleaseMutex(held);
            CloseHandle(held);
          }};
}

bool MatchesPattern(const std::string& name, const std::string& pattern) {
  return PathMatchSpecW(Widen(name).c_str(), Widen(pattern).c_str()) != 0;
}

}  // namespace coopt::platform
