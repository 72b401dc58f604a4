#include "src/io/file.hpp"

#include <system_error>

#include "src/platform/files.hpp"

namespace coopt::io {
namespace {

std::string Cause(const std::system_error& error) {
  if (error.code() == std::errc::is_a_directory) return "it is a folder, not a file";
  return error.code().message();
}

void Write(const std::filesystem::path& path, std::string_view bytes, platform::Readers readers) {
  try {
    if (path == "-") {
      platform::WriteStandardOutput(bytes);
    } else {
      platform::WritePath(path, bytes, readers);
    }
  } catch (const std::system_error& error) {
    throw Error("cannot write " + (path == "-" ? "standard output" : path.string()) + ": " +
                Cause(error));
  }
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
  Write(path, bytes, platform::Readers::kAsUsual);
}

void WritePrivateFile(const std::filesystem::path& path, std::string_view bytes) {
  Write(path, bytes, platform::Readers::kOwner);
}

void CreatePrivateFolder(const std::filesystem::path& path) {
  std::error_code error;
  const bool is_new = std::filesystem::create_directories(path, error);
  if (error) throw Error("cannot create the folder " + path.string() + ": " + error.message());
  if (is_new) platform::MakePrivate(path);
}

bool IsStandardOutput(const std::string& path) {
  return path == "-" || platform::IsFileOfStandardOutput(path);
}

}  // namespace coopt::io
