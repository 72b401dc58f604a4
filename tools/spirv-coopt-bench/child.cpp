#include "tools/spirv-coopt-bench/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/interrupts.hpp"
#include "tools/spirv-coopt-bench/stopwatch.hpp"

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

// Returns once the child has closed the pipe, or has to be killed.
ChildReport Listen(int pipe, const ChildLimits& limits) {
  const Stopwatch since_start;
  Stopwatch since_step;
  ChildReport report;
  std::string unread;
  while (!IsInterrupted()) {
    report.is_out_of_time = since_start.seconds() > limits.in_all;
    if (report.is_out_of_time || since_step.seconds() > limits.for_a_step) {
      report.failure = "time-out: nothing happened for " +
                       std::to_string(std::lround(since_step.seconds())) + " s";
      break;
    }
    constexpr int kPollMilliseconds = 100;
    pollfd request = {pipe, POLLIN, 0};
    if (poll(&request, 1, kPollMilliseconds) <= 0) continue;
    char chunk[4096];
    const ssize_t count = read(pipe, chunk, sizeof chunk);
    if (count <= 0) break;
    unread.append(chunk, count);
    for (std::size_t end = 0; (end = unread.find('\0')) != std::string::npos;
         unread.erase(0, end + 1)) {
      const std::string text = unread.substr(1, end - 1);
      if (unread[0] == kStepTag) report.last_step = text;
      if (unread[0] == kResultTag) report.result = text;
      if (unread[0] == kFailureTag) report.failure = text;
      since_step = {};
    }
  }
  return report;
}

}  // namespace

ChildReport RunInChild(const std::function<std::string(const Announce&)>& work,
                       const ChildLimits& limits) {
  int ends[2] = {};
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    ReleaseInterrupts();
    close(ends[0]);
    BeChild(ends[1], work);
  }
  close(ends[1]);
  ChildReport report = Listen(ends[0], limits);
  close(ends[0]);
  kill(child, SIGKILL);  // One that is exiting already keeps its own status.
  int status = 0;
  waitpid(child, &status, 0);
  ThrowIfInterrupted();
  if (!report.result && report.failure.empty()) {
    report.failure = WIFSIGNALED(status)
                         ? std::string("ended by a signal: ") + strsignal(WTERMSIG(status))
                         : "crashed";
  }
  return report;
}

ChildReport RunOnceTheDeviceIsBack(const std::function<std::string(const Announce&)>& work,
                                   const ChildLimits& limits) {
  ChildReport report;
  for (const unsigned seconds : {0, 1, 2, 4}) {
    sleep(seconds);
    report = RunInChild(work, limits);
    if (!report.last_step.empty() || report.is_out_of_time) break;
  }
  return report;
}

}  // namespace coopt::bench
