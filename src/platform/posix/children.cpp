#include "src/platform/children.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "src/platform/posix/interrupts.hpp"
#include "src/platform/self.hpp"

namespace coopt::platform {
namespace {

// A message is one of these, its text, and a 0.
constexpr char kStepTag = 's', kResultTag = 'r', kFailureTag = 'f';

[[noreturn]] void BeChild(int pipe, const ChildWork& work) {
  const auto send = [pipe](char tag, const std::string& text) {
    // With the parent gone, nobody wants the device kept busy.
    if (dprintf(pipe, "%c%s%c", tag, text.c_str(), 0) < 0) std::_Exit(1);
  };
  try {
    send(kResultTag, work([&](const std::string& step) { send(kStepTag, step); }));
  } catch (const std::exception& error) {
    send(kFailureTag, error.what());
  }
  std::_Exit(0);  // After a time-out, the driver's exit handlers would wait for the kernel.
}

// Returns once the child has closed the pipe, or has to be killed.
ChildReport Listen(int pipe, const ChildLimits& limits) {
  using Clock = std::chrono::steady_clock;
  const auto since = [](Clock::time_point then) {
    return std::chrono::duration<double>(Clock::now() - then).count();
  };
  const Clock::time_point start = Clock::now();
  Clock::time_point step = start;
  ChildReport report;
  std::string unread;
  while (CaughtInterrupt() == 0) {
    report.is_out_of_time = since(start) > limits.in_all;
    if (report.is_out_of_time || since(step) > limits.for_a_step) {
      report.failure =
          "time-out: nothing happened for " + std::to_string(std::lround(since(step))) + " s";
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
      step = Clock::now();
    }
  }
  return report;
}

std::vector<char*> PointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

ChildReport RunApart(const ChildWork& work, const ChildLimits& limits) {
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
  if (!report.result && report.failure.empty()) {
    report.failure = WIFSIGNALED(status)
                         ? std::string("ended by a signal: ") + strsignal(WTERMSIG(status))
                         : "crashed";
  }
  return report;
}

int RunCommand(const std::vector<std::string>& command, const Variables& environment,
               const std::string& log) {
  std::vector<std::string> words = command, lines;
  lines.reserve(environment.size());
  for (const auto& [name, value] : environment) lines.push_back(name + "=" + value);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (!log.empty()) {
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  }
  // We ignore these two, which the program must not inherit.
  sigset_t defaults;
  sigemptyset(&defaults);
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&defaults, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  pid_t process = 0;
  const int error = posix_spawnp(&process, words[0].c_str(), &files, &attributes,
                                 PointersTo(words).data(), PointersTo(lines).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category());

  ForwardInterruptsTo(process);
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  ForwardInterruptsTo(0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace coopt::platform
