// The two spellings of spirv-opt's command line that CLI11 does not know.
#pragma once

#include <string>
#include <vector>

namespace coopt::cli {

struct CommandLine {
  std::vector<std::string> words;
  std::vector<std::string> config_files;
};

// Replaces each -Oconfig=FILE by the flags in that file, and joins a pass flag to a value that
// follows it after a space. Throws io::Error.
CommandLine ExpandCommandLine(const std::vector<std::string>& words);

}  // namespace coopt::cli
