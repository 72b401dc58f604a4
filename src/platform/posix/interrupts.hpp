#pragma once

#include <sys/types.h>

namespace coopt::platform {

// For a child after fork().
void ReleaseInterrupts();
// Sends them on to this process, unless the terminal has sent them to it already. 0 for none.
void ForwardInterruptsTo(pid_t process);

}  // namespace coopt::platform
