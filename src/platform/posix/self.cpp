#include "src/platform/self.hpp"

#include <fcntl.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/auxv.h>
#endif

#include <atomic>
#include <cerrno>
#include <csignal>
#include <fstream>

namespace coopt::platform {
namespace {

std::atomic<void (*)()> crash_handler = nullptr;
char** own_arguments = nullptr;

void OnCrash(int signal) {
  crash_handler.load()();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void BeginProgram(int& /*argc*/, char**& argv) {
  own_arguments = argv;
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

std::filesystem::path ProgramPath() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

// Unlike argv, Linux's list holds a dynamic loader that was run by name, with its flags.
std::vector<std::string> OwnCommand() {
  std::vector<std::string> words;
  std::ifstream list("/proc/self/cmdline", std::ios::binary);
  for (std::string word; std::getline(list, word, '\0');) words.push_back(word);
  if (!words.empty()) {
    // An upgrade may have replaced the file, and then only the link leads to this very program.
    words[0] = std::filesystem::exists(ProgramPath()) ? ProgramPath() : "/proc/self/exe";
    return words;
  }
  for (char** word = own_arguments; *word != nullptr; ++word) words.emplace_back(*word);
  return words;
}

std::FILE* TakeStandardOutput() {
  std::FILE* taken = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return taken;
}

bool HasRaisedPrivileges() {
#ifdef __linux__
  return getauxval(AT_SECURE) != 0;
#else
  return issetugid() != 0;
#endif
}

bool IsElevated() { return false; }

bool StandardOutputIsTerminal() { return isatty(STDOUT_FILENO) != 0; }

bool StandardErrorIsTerminal() { return isatty(STDERR_FILENO) != 0; }

void WriteStandardError(std::string_view text) noexcept {
  while (!text.empty()) {
    const ssize_t count = write(STDERR_FILENO, text.data(), text.size());
    if (count < 0 && errno != EINTR) return;
    if (count > 0) text.remove_prefix(count);
  }
}

void HandleCrashes(void (*handler)()) {
  crash_handler = handler;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) std::signal(signal, OnCrash);
}

}  // namespace coopt::platform
