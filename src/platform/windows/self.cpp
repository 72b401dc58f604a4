#include "src/platform/self.hpp"

#include <io.h>

#include <atomic>
#include <csignal>
#include <vector>

#include "src/platform/windows/win32.hpp"
// This needs windows.h first.
#include <shellapi.h>

namespace coopt::platform {
namespace {

std::atomic<void (*)()> crash_handler = nullptr;
std::atomic<int> caught = 0;

LONG WINAPI OnException(EXCEPTION_POINTERS* /*exception*/) {
  crash_handler.load()();
  return EXCEPTION_CONTINUE_SEARCH;
}

BOOL WINAPI OnConsoleEvent(DWORD event) {
  caught = SIGINT;
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

std::vector<std::string>& Arguments() {
  static std::vector<std::string> words;
  return words;
}

}  // namespace

void BeginProgram(int& argc, char**& argv) {
  std::vector<std::string>& words = Arguments();
  static std::vector<char*> pointers;
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &argc);
  if (wide == nullptr) ThrowLastError();
  words.reserve(argc);
  pointers.reserve(argc + 1);
  for (int i = 0; i < argc; ++i) pointers.push_back(words.emplace_back(Narrow(wide[i])).data());
  pointers.push_back(nullptr);
  LocalFree(static_cast<void*>(wide));
  argv = pointers.data();
}

std::filesystem::path ProgramPath() {
  return Fetch([](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); });
}

std::vector<std::string> OwnCommand() {
  std::vector<std::string> words = Arguments();
  words.at(0) = ProgramPath().string();
  return words;
}

std::FILE* TakeStandardOutput() {
  std::FILE* taken = _fdopen(_dup(_fileno(stdout)), "wb");
  _dup2(_fileno(stderr), _fileno(stdout));
  SetStdHandle(STD_OUTPUT_HANDLE, GetStdHandle(STD_ERROR_HANDLE));
  return taken;
}

// Windows has no setuid. An administrator's program is like root's, whose privileges are its own.
bool HasRaisedPrivileges() { return false; }

bool IsElevated() {
  HANDLE token = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) == 0) return false;
  const Handle owner(token, CloseHandle);
  TOKEN_ELEVATION elevation = {};
  DWORD size = 0;
  GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size);
  return elevation.TokenIsElevated != 0;
}

bool StandardOutputIsTerminal() { return IsConsole(GetStdHandle(STD_OUTPUT_HANDLE)); }

bool StandardErrorIsTerminal() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) != 0 &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

void WriteStandardError(std::string_view text) noexcept {
  WriteBytes(GetStdHandle(STD_ERROR_HANDLE), text);
}

void HandleCrashes(void (*handler)()) {
  crash_handler = handler;
  SetUnhandledExceptionFilter(OnException);
  std::signal(SIGABRT, [](int) { crash_handler.load()(); });
}

void CatchInterrupts() { SetConsoleCtrlHandler(OnConsoleEvent, TRUE); }

int CaughtInterrupt() { return caught; }

void ForgetInterrupt() { caught = 0; }

}  // namespace coopt::platform
