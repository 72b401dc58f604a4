#include "src/platform/children.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <functional>
#include <system_error>
#include <utility>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "src/platform/posix/interrupts.hpp"

namespace coopt::platform {
namespace {

std::vector<char*> PointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t Spawn(std::vector<std::string> words, const Variables& environment,
            const std::function<void(posix_spawn_file_actions_t*)>& redirect) {
  std::vector<std::string> lines;
  lines.reserve(environment.size());
  for (const auto& [name, value] : environment) lines.push_back(name + "=" + value);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  redirect(&files);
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
  return process;
}

int WaitFor(pid_t process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

int RunCommand(const std::vector<std::string>& command, const Variables& environment,
               const std::string& log) {
  const pid_t process = Spawn(command, environment, [&](posix_spawn_file_actions_t* files) {
    if (log.empty()) return;
    posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(files, STDOUT_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(files, STDOUT_FILENO, STDERR_FILENO);
  });
  ForwardInterruptsTo(process);
  const int status = WaitFor(process);
  ForwardInterruptsTo(0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void AdoptOrphans() {
#ifdef __linux__
  prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

bool HasChildren() {
  pid_t ended = 0;
  while ((ended = waitpid(-1, nullptr, WNOHANG)) > 0) continue;
  return ended == 0;
}

struct Child::State {
  ~State() {
    for (const int end : ends) {
      if (end >= 0) close(end);
    }
  }

  int ends[2] = {-1, -1};
  pid_t process = 0;
};

Child::Child(const std::vector<std::string>& command, const Variables& environment)
    : state_(std::make_unique<State>()) {
  if (pipe2(state_->ends, O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  state_->process = Spawn(command, environment, [&](posix_spawn_file_actions_t* files) {
    posix_spawn_file_actions_adddup2(files, state_->ends[1], STDOUT_FILENO);
  });
  close(std::exchange(state_->ends[1], -1));
}

Child::~Child() {
  if (state_->process == 0) return;
  kill(state_->process, SIGKILL);
  WaitFor(state_->process);
}

std::optional<std::string> Child::Read(std::chrono::milliseconds patience) {
  pollfd request = {state_->ends[0], POLLIN, 0};
  if (poll(&request, 1, static_cast<int>(patience.count())) <= 0) return "";
  char chunk[4096];
  const ssize_t count = read(state_->ends[0], chunk, sizeof chunk);
  if (count <= 0) return std::nullopt;
  return std::string(chunk, count);
}

std::string Child::End() {
  kill(state_->process, SIGKILL);  // One that is exiting already keeps its own status.
  const int status = WaitFor(std::exchange(state_->process, 0));
  return WIFSIGNALED(status) ? std::string("ended by a signal: ") + strsignal(WTERMSIG(status))
                             : "crashed";
}

}  // namespace coopt::platform
