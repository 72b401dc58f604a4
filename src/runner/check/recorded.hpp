// Simulates a recorded launch as its device ran it, beside what the layer makes of its pipeline.
#pragma once

#include "src/formats/recording.hpp"
#include "src/runner/check/check.hpp"
#include "src/runner/tune/candidates.hpp"
#include "src/runner/vocabulary.hpp"

namespace coopt::runner {

struct RecordedCheck {
  CandidateOptions candidates;
  CheckOptions simulating;
  std::uint32_t subgroup_size = 0;  // 0: the device's.
  std::optional<Tolerance> tolerance;
};

// Throws as Check does, and if the simulation leaves out words that the program's dispatch changed.
Simulation CheckRecorded(const std::filesystem::path& folder, const RecordedKernel& kernel,
                         const std::string& launch, RecordedCheck options);

}  // namespace coopt::runner
