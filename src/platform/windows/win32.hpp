// What the files of this folder share. They call only the wide functions: the layer runs in other
// people's programs, whose code page is not ours to choose.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

namespace coopt::platform {

// Between UTF-8 and UTF-16. What is neither becomes U+FFFD.
std::wstring Widen(std::string_view text);
std::string Narrow(std::wstring_view text);

// Throws std::system_error, as errno's equivalent if it has one.
[[noreturn]] void ThrowLastError(DWORD code = GetLastError());

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

// Others may read, write and delete it meanwhile. On failure it is null, and the last error is set.
Handle OpenShared(const wchar_t* path, DWORD access, DWORD disposition, bool is_inherited = false);

bool IsConsole(HANDLE handle);

// A console gets them as text, whatever its code page. False on failure.
bool WriteBytes(HANDLE handle, std::string_view bytes);

// The text of a function that takes a buffer and its size, and returns the length if that is less.
std::wstring Fetch(auto function) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(2 * text.size())) {
    const DWORD length = function(text.data(), static_cast<DWORD>(text.size()));
    if (length < text.size()) return text.substr(0, length);
  }
}

}  // namespace coopt::platform
