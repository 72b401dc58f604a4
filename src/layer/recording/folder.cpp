#include "src/layer/recording/folder.hpp"

#include <map>
#include <memory>
#include <random>

#include "src/driver/hash.hpp"
#include "src/formats/recording_files.hpp"
#include "src/io/file.hpp"
#include "src/platform/files.hpp"
#include "src/platform/libraries.hpp"

namespace coopt::layer {
namespace {

namespace fs = std::filesystem;

using formats::kDataFolder;

constexpr std::size_t kMostAppendedBytes = 1 << 20;
// More than a kernel takes, so that rewriting the journal costs no more than appending has.
constexpr std::size_t kBytesForEachKernel = 8 << 10;

}  // namespace

RecordingFolder::RecordingFolder(const fs::path& path, std::uint64_t limit)
    : path_(fs::absolute(path)), limit_(limit) {
  io::CreatePrivateFolder(path_);
  for (const char* name : {formats::kJournalFolder, kDataFolder})
    io::CreatePrivateFolder(formats::PathWithin(path_, name));
  // Process ids repeat across containers.
  std::random_device random;
  const std::string name = FormatHash(std::uint64_t{random()} << 32 | random());
  journal_path_ = path_ / formats::kJournalFolder / (name + ".jsonl");
  io::WritePrivateFile(journal_path_, "");
  journal_.open(journal_path_, std::ios::app | std::ios::binary);
  formats::Recording start = {.devices = 1};
  for (const fs::path& file : platform::LoadedFiles()) {
    if (const std::string stamp = formats::StampOf(file); !stamp.empty())
      start.files[fs::absolute(file).string()] = stamp;
  }
  Append(start);
}

std::string RecordingFolder::LimitMessage() const {
  return "its buffers would take the recording past its limit of " + std::to_string(limit_ >> 20) +
         " MiB; raise that with --limit";
}

void RecordingFolder::Write(const std::string& name, std::string_view bytes) const {
  try {
    io::WritePrivateFile(formats::PathWithin(path_, name), bytes);
  } catch (const std::runtime_error&) {
    NoteFailure();
    throw;
  }
}

// A full disk still takes an empty file.
void RecordingFolder::NoteFailure() const {
  std::ofstream(path_ / formats::kJournalFolder / formats::kWriteFailureFile).close();
}

bool RecordingFolder::IsAlone() const {
  return std::distance(fs::directory_iterator(journal_path_.parent_path()), {}) == 1;
}

std::vector<std::string> RecordingFolder::Store(std::span<const std::string_view> contents) {
  std::vector<std::string> names;
  std::map<std::string, std::string_view> distinct;
  for (const std::string_view bytes : contents) {
    names.push_back(std::string(kDataFolder) + "/" + formats::Digest::Of(bytes).Text() + ".bin");
    distinct[names.back()] = bytes;
  }
  const fs::path data = path_ / kDataFolder;
  const std::shared_ptr<void> lock = platform::LockFolder(data);

  std::erase_if(distinct, [&](const auto& file) { return Has(file.first); });
  if (!stored_bytes_ || !IsAlone()) {
    stored_bytes_ = 0;
    for (const auto& file : fs::directory_iterator(data)) *stored_bytes_ += file.file_size();
  }
  std::uint64_t total = *stored_bytes_;
  for (const auto& [name, bytes] : distinct) total += bytes.size();
  if (total > limit_) throw io::Error(LimitMessage());
  for (const auto& [name, bytes] : distinct) {
    Write(name, bytes);
    *stored_bytes_ += bytes.size();
    uses_[name] = 0;
  }
  for (const std::string& name : names) {
    if (uses_.contains(name)) ++uses_[name];
  }
  return names;
}

void RecordingFolder::Release(std::span<const std::string> names) {
  const std::shared_ptr<void> lock = platform::LockFolder(path_ / kDataFolder);
  if (!IsAlone()) return;
  for (const std::string& name : names) {
    if (!uses_.contains(name) || --uses_[name] != 0) continue;
    uses_.erase(name);
    *stored_bytes_ -= fs::file_size(path_ / name);
    fs::remove(path_ / name);
  }
}

void RecordingFolder::Append(const formats::Recording& part) {
  try {
    AppendLine(part);
  } catch (const std::runtime_error&) {
    NoteFailure();
    throw;
  }
}

void RecordingFolder::AppendLine(const formats::Recording& part) {
  total_.Merge(part);
  if (appended_ > std::max(kMostAppendedBytes, total_.kernels.size() * kBytesForEachKernel) ||
      !journal_) {
    journal_.close();  // Windows replaces no file that is open.
    io::WritePrivateFile(journal_path_, FormatRecording(total_, -1));
    journal_ = std::ofstream(journal_path_, std::ios::app | std::ios::binary);
    appended_ = 0;
    return;
  }
  const std::string line = FormatRecording(part, -1);
  appended_ += line.size();
  if (!(journal_ << line << std::flush)) throw io::Error("cannot write " + journal_path_.string());
}

}  // namespace coopt::layer
