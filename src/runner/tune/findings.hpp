// What a search has measured, so that another process can go on from there.
#pragma once

#include "src/runner/tune/tuning.hpp"

namespace coopt::runner {

struct Findings {
  // Their candidates have no code, only the hash that it must have.
  std::vector<std::pair<Trial, std::uint64_t>> trials;
  double original_seconds = 0;
  double pipeline_seconds = 0;
};

// Short JSON, which only this release needs to read.
std::string FormatFindings(const Tuning& tuning);
// There are none in an empty or damaged text.
Findings ParseFindings(const std::string& text);

}  // namespace coopt::runner
