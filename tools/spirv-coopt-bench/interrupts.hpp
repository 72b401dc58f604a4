// Ctrl-C and its like, for commands that have something to finish or to clean up.
#pragma once

#include <sys/types.h>

#include <stdexcept>
#include <string>

namespace coopt::bench {

// A failure with an exit status of its own.
struct ExitWith : std::runtime_error {
  ExitWith(int code, const std::string& message) : std::runtime_error(message), status(code) {}
  int status;
};

// From now on they are only noted, and interrupt system calls.
void CatchInterrupts();
// For a child after fork().
void ReleaseInterrupts();
// Sends them on to this process, unless the terminal has sent them to it already. 0 for none.
void ForwardInterruptsTo(pid_t process);

bool IsInterrupted();
void ThrowIfInterrupted();

}  // namespace coopt::bench
