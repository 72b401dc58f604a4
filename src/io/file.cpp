#include "src/io/file.hpp"

#include <system_error>

#include "src/platform/files.hpp"

namespace coopt::io {
namespace {

std::string Cause(const std::system_error& error) {
  if (error.code() == std::errc::is_a_directory) return "it is a folder, not a file";
  return error.code().message();
}

}  // namespace

std::string InputName(const std::string& path) { return path == "-" ? "standard input" : path; }

std::string ReadFile(const std::filesystem::path& path) {
  try {
    return path == "-" ? platform::ReadStandardInput() : platform::ReadPath(path);
  } catch (const std::system_error& error) {
    throw Error("cannot read " + InputName(path.string()) + ": " + Cause(error));
  }
}

void WriteFile(const std::filesystem::path& path, std::string_view bytes) {
  try {
    if (path == "-") {
      platform::WriteStandardOutput(bytes);
    } else {
      platform::WritePath(path, bytes);
    }
  } catch (const std::system_error& error) {
    throw Error("cannot write " + (path == "-" ? "standard output" : path.string()) + ": " +
                Cause(error));
  }
}

bool IsStandardOutput(const std::string& path) {
  return path == "-" || platform::IsFileOfStandardOutput(path);
}

}  // namespace coopt::io
