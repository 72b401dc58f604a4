// What users of particular programs would otherwise have to know. No result depends on it.
#pragma once

#include "src/platform/environment.hpp"
#include "src/runner/program/program_report.hpp"

namespace coopt::runner {

// With these, programs give their pipelines debug names.
const platform::Variables& NamingVariables();

// Settings of the program's that would get around what is in this kernel's way.
std::vector<std::string> AdviceOn(const RecordedKernel& kernel, const KernelResult& result);

}  // namespace coopt::runner
