#include "src/platform/children.hpp"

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

// Children join their parent's job.
HANDLE OwnJob() {
  static HANDLE job = CreateJobObjectW(nullptr, nullptr);
  return job;
}

Handle Start(const std::vector<std::string>& command, const Variables& environment, HANDLE input,
             HANDLE output, HANDLE errors) {
  std::string words, variables;
  for (const std::string& word : command) words += (words.empty() ? "" : " ") + Quoted(word);
  for (const auto& [name, value] : environment) variables += name + "=" + value + '\0';
  std::wstring line = Widen(words), block = Widen(variables + '\0');

  STARTUPINFOW startup = {.cb = sizeof startup,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = input,
                          .hStdOutput = output,
                          .hStdError = errors};
  PROCESS_INFORMATION started = {};
  if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, /*bInheritHandles=*/TRUE,
                     CREATE_UNICODE_ENVIRONMENT, block.data(), nullptr, &startup, &started) == 0) {
    ThrowLastError();
  }
  CloseHandle(started.hThread);
  return {started.hProcess, CloseHandle};
}

}  // namespace

// A console sends its interrupts to each of its programs.
int RunCommand(const std::vector<std::string>& command, const Variables& environment,
               const std::string& log) {
  Handle input(nullptr, CloseHandle), output(nullptr, CloseHandle);
  if (!log.empty()) {
    input = OpenShared(L"NUL", GENERIC_READ, OPEN_EXISTING, /*is_inherited=*/true);
    output = OpenShared(Widen(log).c_str(), GENERIC_WRITE, CREATE_ALWAYS, /*is_inherited=*/true);
    if (!output) ThrowLastError();
  }
  const Handle process =
      Start(command, environment, output ? input.get() : GetStdHandle(STD_INPUT_HANDLE),
            output ? output.get() : GetStdHandle(STD_OUTPUT_HANDLE),
            output ? output.get() : GetStdHandle(STD_ERROR_HANDLE));
  WaitForSingleObject(process.get(), INFINITE);
  DWORD status = 0;
  if (GetExitCodeProcess(process.get(), &status) == 0) ThrowLastError();
  return static_cast<int>(status);
}

void AdoptOrphans() { AssignProcessToJobObject(OwnJob(), GetCurrentProcess()); }

bool HasChildren() {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts = {};
  QueryInformationJobObject(OwnJob(), JobObjectBasicAccountingInformation, &counts, sizeof counts,
                            nullptr);
  return counts.ActiveProcesses > 1;
}

struct Child::State {
  Handle pipe{nullptr, CloseHandle};
  Handle process{nullptr, CloseHandle};
};

Child::Child(const std::vector<std::string>& command, const Variables& environment)
    : state_(std::make_unique<State>()) {
  constexpr DWORD kPipeBytes = 1 << 16;
  HANDLE reading = nullptr, writing = nullptr;
  if (CreatePipe(&reading, &writing, nullptr, kPipeBytes) == 0) ThrowLastError();
  state_->pipe.reset(reading);
  const Handle its_end(writing, CloseHandle);
  SetHandleInformation(writing, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  state_->process = Start(command, environment, GetStdHandle(STD_INPUT_HANDLE), writing,
                          GetStdHandle(STD_ERROR_HANDLE));
}

Child::~Child() { TerminateProcess(state_->process.get(), 1); }

// An anonymous pipe cannot be waited for.
std::optional<std::string> Child::Read(std::chrono::milliseconds patience) {
  DWORD count = 0;
  if (PeekNamedPipe(state_->pipe.get(), nullptr, 0, nullptr, &count, nullptr) == 0)
    return std::nullopt;
  std::string bytes(count, '\0');
  if (count == 0) {
    WaitForSingleObject(state_->process.get(), static_cast<DWORD>(patience.count()));
  } else if (ReadFile(state_->pipe.get(), bytes.data(), count, &count, nullptr) == 0) {
    return std::nullopt;
  }
  return bytes.substr(0, count);
}

std::string Child::End() {
  TerminateProcess(state_->process.get(), 1);
  WaitForSingleObject(state_->process.get(), INFINITE);
  return "crashed";
}

}  // namespace coopt::platform
