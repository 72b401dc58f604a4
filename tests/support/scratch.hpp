#pragma once

#include <filesystem>
#include <string>

#include "src/platform/files.hpp"

namespace coopt::test {

// A new, empty folder that lasts as long as this object.
class ScratchFolder {
 public:
  ScratchFolder() : path_(platform::MakePrivateFolder("coopt-test-")) {}
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace coopt::test
