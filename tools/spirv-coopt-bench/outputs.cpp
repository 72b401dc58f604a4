#include "tools/spirv-coopt-bench/outputs.hpp"

#include <filesystem>

#include "src/io/file.hpp"
#include "src/platform/files.hpp"

namespace coopt::bench {

namespace fs = std::filesystem;
using io::Error;

bool IsSameFile(const std::string& a, const std::string& b) {
  return !a.empty() && !b.empty() &&
         platform::FoldCase(fs::weakly_canonical(fs::absolute(a))) ==
             platform::FoldCase(fs::weakly_canonical(fs::absolute(b)));
}

void CheckOutputFile(const std::string& path) {
  if (io::IsStandardOutput(path)) throw Error("the report takes standard output; name a file");
  if (fs::is_directory(path) || !fs::is_directory(fs::absolute(path).parent_path())) {
    throw Error("cannot write " + path + ": name a file in a folder that exists");
  }
}

void CheckOutputFile(const std::string& path, io::FileKind kind) {
  CheckOutputFile(path);
  io::RequireReplaceable(path, kind);
}

}  // namespace coopt::bench
