#include "src/platform/children.hpp"

#include <chrono>

#include "src/platform/self.hpp"
#include "src/platform/windows/win32.hpp"

namespace coopt::platform {
namespace {

// So that the program's C runtime reads the word back: backslashes are special only before a quote.
std::string Quoted(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos) return word;
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\') + '"';
}

// No std::exception, so that the work takes it for no failure of its own.
struct WorkEnded {};

}  // namespace

// A console sends its interrupts to each of its programs.
int RunCommand(const std::vector<std::string>& command, const Variables& environment,
               const std::string& log) {
  std::string words, variables;
  for (const std::string& word : command) words += (words.empty() ? "" : " ") + Quoted(word);
  for (const auto& [name, value] : environment) variables += name + "=" + value + '\0';
  std::wstring line = Widen(words), block = Widen(variables + '\0');

  STARTUPINFOW startup = {.cb = sizeof startup};
  Handle input(nullptr, CloseHandle), output(nullptr, CloseHandle);
  if (!log.empty()) {
    input = OpenShared(L"NUL", GENERIC_READ, OPEN_EXISTING, /*is_inherited=*/true);
    output = OpenShared(Widen(log).c_str(), GENERIC_WRITE, CREATE_ALWAYS, /*is_inherited=*/true);
    if (!output) ThrowLastError();
  }
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = output ? input.get() : GetStdHandle(STD_INPUT_HANDLE);
  startup.hStdOutput = output ? output.get() : GetStdHandle(STD_OUTPUT_HANDLE);
  startup.hStdError = output ? output.get() : GetStdHandle(STD_ERROR_HANDLE);

  PROCESS_INFORMATION started = {};
  if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, /*bInheritHandles=*/TRUE,
                     CREATE_UNICODE_ENVIRONMENT, block.data(), nullptr, &startup, &started) == 0) {
    ThrowLastError();
  }
  const Handle process(started.hProcess, CloseHandle), thread(started.hThread, CloseHandle);
  WaitForSingleObject(process.get(), INFINITE);
  DWORD status = 0;
  if (GetExitCodeProcess(process.get(), &status) == 0) ThrowLastError();
  return static_cast<int>(status);
}

ChildReport RunApart(const ChildWork& work, const ChildLimits& limits) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  ChildReport report;
  try {
    report.result = work([&](const std::string& step) {
      report.is_out_of_time = Clock::now() - start > std::chrono::duration<double>(limits.in_all);
      if (report.is_out_of_time || CaughtInterrupt() != 0) throw WorkEnded();
      report.last_step = step;
    });
  } catch (const WorkEnded&) {
    report.failure = report.is_out_of_time ? "time-out" : "interrupted";
  } catch (const std::exception& error) {
    report.failure = error.what();
  }
  return report;
}

}  // namespace coopt::platform
