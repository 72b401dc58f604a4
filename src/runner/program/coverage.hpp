// Finds the space for each kernel of a recording. It needs no device.
#pragma once

#include "src/runner/measure/progress.hpp"
#include "src/runner/program/program_report.hpp"
#include "src/runner/space/shelf.hpp"

namespace coopt::runner {

// As far as the program could require them.
SubgroupSizes SubgroupSizesOf(const RecordedKernel& kernel);

// By kernel. It warns of a user's space that fits none.
std::map<std::string, Coverage> FindCoverage(const std::filesystem::path& folder,
                                             const Recording& recording,
                                             std::span<const SpaceFile> spaces,
                                             const std::optional<Tolerance>& tolerance,
                                             const Notify& notify);

}  // namespace coopt::runner
