// The part of Check() that runs in the child process.
#pragma once

#include <functional>

#include "tests/differential/check.hpp"

namespace coopt::differential {

// Before each step that might never return, `announce` gets the verdict for that case.
Verdict Compare(const Program& program, const CheckOptions& options,
                const std::function<void(const Verdict&)>& announce);

}  // namespace coopt::differential
