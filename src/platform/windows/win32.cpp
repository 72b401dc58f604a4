#include "src/platform/windows/win32.hpp"

#include <system_error>

namespace coopt::platform {

std::wstring Widen(std::string_view text) {
  const int size = static_cast<int>(text.size());
  std::wstring wide(size, L'\0');
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the size.
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string Narrow(std::wstring_view text) {
  const int size = static_cast<int>(text.size()), most = 3 * size;
  std::string narrow(most, '\0');
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the size.
  narrow.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), size, narrow.data(), most, {}, {}));
  return narrow;
}

void ThrowLastError(DWORD code) {
  if (code == ERROR_PATH_NOT_FOUND) code = ERROR_FILE_NOT_FOUND;
  const auto same = std::system_category().default_error_condition(static_cast<int>(code));
  throw std::system_error(same.value(), same.category());
}

Handle OpenShared(const wchar_t* path, DWORD access, DWORD disposition, bool is_inherited) {
  SECURITY_ATTRIBUTES security = {sizeof security, nullptr, is_inherited};
  HANDLE file = CreateFileW(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                            &security, disposition, FILE_ATTRIBUTE_NORMAL, nullptr);
  return {file != INVALID_HANDLE_VALUE ? file : nullptr, CloseHandle};
}

bool IsConsole(HANDLE handle) {
  DWORD mode = 0;
  return GetConsoleMode(handle, &mode) != 0;
}

bool WriteBytes(HANDLE handle, std::string_view bytes) {
  DWORD written = 0;
  if (IsConsole(handle)) {
    const std::wstring text = Widen(bytes);
    return WriteConsoleW(handle, text.data(), text.size(), &written, nullptr) != 0;
  }
  for (; !bytes.empty(); bytes.remove_prefix(written)) {
    const std::string_view part = bytes.substr(0, 1 << 24);
    if (WriteFile(handle, part.data(), part.size(), &written, nullptr) == 0) return false;
  }
  return true;
}

}  // namespace coopt::platform
