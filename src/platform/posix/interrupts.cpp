#include "src/platform/posix/interrupts.hpp"

#include <atomic>
#include <csignal>

#include "src/platform/self.hpp"

namespace coopt::platform {
namespace {

constexpr int kInterrupts[] = {SIGINT, SIGTERM, SIGHUP};

std::atomic<int> caught = 0;
std::atomic<pid_t> recipient = 0;

void OnInterrupt(int signal, siginfo_t* info, void* /*context*/) {
  caught = signal;
  if (recipient != 0 && info->si_pid != 0) kill(recipient, signal);
}

// What nohup has turned off stays off.
void ReplaceHandlers(const struct sigaction& action) {
  for (const int signal : kInterrupts) {
    struct sigaction old = {};
    sigaction(signal, nullptr, &old);
    if (old.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

}  // namespace

void CatchInterrupts() {
  struct sigaction action = {};
  action.sa_sigaction = OnInterrupt;
  action.sa_flags = SA_SIGINFO;
  ReplaceHandlers(action);
}

void ForwardInterruptsTo(pid_t process) { recipient = process; }

int CaughtInterrupt() { return caught; }

void ForgetInterrupt() { caught = 0; }

}  // namespace coopt::platform
