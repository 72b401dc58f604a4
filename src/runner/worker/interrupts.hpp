// Ctrl-C and its like, for commands that have something to finish or to clean up.
#pragma once

#include <stdexcept>
#include <string>

#include "src/platform/self.hpp"

namespace coopt::runner {

// A failure with an exit status of its own.
struct ExitWith : std::runtime_error {
  ExitWith(int code, const std::string& message) : std::runtime_error(message), status(code) {}
  int status;
};

using platform::CatchInterrupts;

inline void ThrowIfInterrupted() {
  if (const int signal = platform::CaughtInterrupt()) throw ExitWith(128 + signal, "interrupted");
}

}  // namespace coopt::runner
