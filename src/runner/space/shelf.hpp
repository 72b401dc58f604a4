// The spaces to try on a program: its user's, and those that are shipped.
#pragma once

#include "src/runner/space/fitted_space.hpp"

namespace coopt::runner {

struct SpaceFile {
  std::string name;  // Without its folder.
  std::string text;
  bool is_shipped = false;
  ParsedSpace space;
};

// The first that fits a kernel is for it. So of the shipped ones, those that ask most of a kernel
// come first. Throws Error.
std::vector<SpaceFile> ReadSpaces(const std::vector<std::string>& paths);

}  // namespace coopt::runner
