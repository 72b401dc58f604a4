#pragma once

#include <stdexcept>

namespace coopt::io {

// A failure that the user can mend. The message names the cause and may quote any bytes: show it
// through TerminalSafe().
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace coopt::io
