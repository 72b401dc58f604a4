#pragma once

#include <sys/types.h>

namespace coopt::platform {

// Sends them on to this process, unless the terminal has sent them to it already. 0 for none.
void ForwardInterruptsTo(pid_t process);

}  // namespace coopt::platform
