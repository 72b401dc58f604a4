#include "tools/spirv-coopt-bench/child.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <system_error>

#include "tools/spirv-coopt-bench/console.hpp"

namespace coopt::bench {
namespace {

// A message is one of these, its text, and a 0.
constexpr char kStepTag = 's', kResultTag = 'r', kFailureTag = 'f';

[[noreturn]] void BeChild(int pipe, const std::function<std::string(const Announce&)>& work) {
  const auto send = [pipe](char tag, const std::string& text) {
    // With the parent gone, nobody wants the device kept busy.
    if (dprintf(pipe, "%c%s%c", tag, text.c_str(), 0) < 0) std::_Exit(1);
  };
  try {
    send(kResultTag, work([&](const std::string& step) { send(kStepTag, step); }));
  } catch (const std::exception& error) {
    send(kFailureTag, error.what());
  }
  ClearProgress();
  std::_Exit(0);  // After a time-out, the driver's exit handlers would wait for the kernel.
}

ChildReport Listen(std::FILE* pipe) {
  ChildReport report;
  std::string message;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) {
    if (c != 0) {
      message += static_cast<char>(c);
      continue;
    }
    if (message[0] == kStepTag) report.last_step = message.substr(1);
    if (message[0] == kResultTag) report.result = message.substr(1);
    if (message[0] == kFailureTag) report.failure = message.substr(1);
    message.clear();
  }
  return report;
}

}  // namespace

ChildReport RunInChild(const std::function<std::string(const Announce&)>& work) {
  const auto failure = [] {
    return std::system_error(errno, std::generic_category(), "cannot start a process");
  };
  int ends[2] = {};
  if (pipe2(ends, O_CLOEXEC) != 0) throw failure();
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(fdopen(ends[0], "r"), std::fclose);
  const pid_t child = pipe ? fork() : -1;
  if (child < 0) throw failure();
  if (child == 0) {
    close(ends[0]);
    BeChild(ends[1], work);
  }
  close(ends[1]);
  ChildReport report = Listen(pipe.get());
  int status = 0;
  waitpid(child, &status, 0);
  if (!report.result && report.failure.empty()) {
    report.failure = WIFSIGNALED(status)
                         ? std::string("ended by a signal: ") + strsignal(WTERMSIG(status))
                         : "crashed";
  }
  return report;
}

}  // namespace coopt::bench
