// The part of Check() that runs in the child process.
#pragma once

#include <functional>

#include "tests/differential/check.hpp"
#include "tests/support/compile.hpp"

namespace coopt::differential {

// The module that the optimizer is given.
test::Words CompileProgram(const Program& program, test::DebugInfo debug_info);
test::DebugInfo ChooseDebugInfo(const Program& program, std::uint32_t seed);

// Before each step that might never return, `announce` gets the verdict for that case.
Verdict Compare(const Program& program, const CheckOptions& options,
                const std::function<void(const Verdict&)>& announce);

}  // namespace coopt::differential
