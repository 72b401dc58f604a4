// A device's view of the recording's folder, which other devices and processes write too.
#pragma once

#include <filesystem>
#include <fstream>
#include <span>

#include "src/formats/recording.hpp"

namespace coopt::layer {

// Every function throws if it cannot write, and leaves a sign of that in the folder.
class RecordingFolder {
 public:
  RecordingFolder(const std::filesystem::path& path, std::uint64_t limit);

  std::uint64_t limit() const { return limit_; }
  std::string LimitMessage() const;

  bool Has(const std::string& name) const { return std::filesystem::exists(path_ / name); }
  void Write(const std::string& name, std::string_view bytes) const;

  // Stores those that are not there yet, or none if they would pass the limit. Returns their files'
  // names.
  std::vector<std::string> Store(std::span<const std::string_view> contents);

  // Whether no other device writes here. Only then may a launch's files be replaced.
  bool IsAlone() const;
  // Takes back one Store. The files that it made go, unless another still needs them.
  void Release(std::span<const std::string> names);

  // Once this returns, the part outlives a crash of the program.
  void Append(const formats::Recording& part);

 private:
  void AppendLine(const formats::Recording& part);
  void NoteFailure() const;

  const std::filesystem::path path_;
  const std::uint64_t limit_;
  std::filesystem::path journal_path_;
  std::ofstream journal_;
  formats::Recording total_;
  std::size_t appended_ = 0;  // Bytes, since the journal was last one line.
  std::optional<std::uint64_t> stored_bytes_;
  std::map<std::string, std::size_t> uses_;  // Of the files that this device made.
};

}  // namespace coopt::layer
