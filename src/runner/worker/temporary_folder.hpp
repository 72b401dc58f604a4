#pragma once

#include <filesystem>

#include "src/platform/files.hpp"

namespace coopt::runner {

// Only its owner can read it, which suits a program's output.
class TemporaryFolder {
 public:
  TemporaryFolder()
      : path_(std::filesystem::absolute(platform::MakePrivateFolder("spirv-coopt-"))) {}
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string operator/(const char* name) const { return (path_ / name).string(); }

 private:
  std::filesystem::path path_;
};

}  // namespace coopt::runner
