#include "src/platform/environment.hpp"

#include <cstdlib>

#include "src/platform/windows/win32.hpp"

namespace coopt::platform {

char ListSeparator() { return ';'; }

std::optional<std::string> GetVariable(const std::string& name) {
  const std::wstring wide = Widen(name);
  if (GetEnvironmentVariableW(wide.c_str(), nullptr, 0) == 0) return std::nullopt;
  return Narrow(Fetch([&](wchar_t* text, DWORD size) {
    return GetEnvironmentVariableW(wide.c_str(), text, size);
  }));
}

// Names ignore case, and come in capitals.
Variables AllVariables() {
  Variables variables;
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  for (const wchar_t* at = block.get(); at != nullptr && *at != L'\0'; at += lstrlenW(at) + 1) {
    std::wstring line = at;
    // Each drive's current folder has a name that starts with the sign.
    const std::size_t equals = line.find(L'=', 1);
    if (equals == std::wstring::npos) continue;
    CharUpperBuffW(line.data(), equals);
    variables.emplace(Narrow(line.substr(0, equals)), Narrow(line.substr(equals + 1)));
  }
  return variables;
}

// This sets the system's variable, and the C runtime's copy that drivers may read.
void SetVariable(const std::string& name, const std::string& value) {
  _wputenv_s(Widen(name).c_str(), Widen(value).c_str());
}

void UnsetVariable(const std::string& name) { SetVariable(name, ""); }

}  // namespace coopt::platform
