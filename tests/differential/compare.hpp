// The part of Check() that runs in the child process.
#pragma once

#include <functional>

#include "tests/differential/check.hpp"

namespace coopt::differential {

// Before each step that might never return, `publish` gets the verdict for that case. Its last
// call has the real one.
void Compare(const Program& program, const CheckOptions& options,
             const std::function<void(const Verdict&)>& publish);

}  // namespace coopt::differential
