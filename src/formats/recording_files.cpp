#include "src/formats/recording_files.hpp"

#include <algorithm>
#include <cstring>
#include <regex>

#include "src/driver/hash.hpp"
#include "src/io/file.hpp"
#include "src/io/module.hpp"

namespace coopt::formats {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> FilesOf(const Workload& workload) {
  std::vector<fs::path> files;
  for (const BufferDescription& buffer : workload.buffers) {
    if (const auto* file = std::get_if<FileContents>(&buffer.contents)) files.push_back(file->path);
    if (!buffer.changed.empty()) files.push_back(buffer.changed);
  }
  return files;
}

bool IsListedLaunch(const fs::path& folder, const std::string& name) {
  if (!fs::exists(folder / kIndexFile)) return false;
  try {
    const Recording recording = ReadRecording(folder);
    return std::ranges::any_of(recording.kernels, [&](const auto& kernel) {
      return kernel.second.launches.contains(name);
    });
  } catch (const std::runtime_error&) {
    return false;  // Other things have an index too.
  }
}

}  // namespace

fs::path PathWithin(const fs::path& folder, const fs::path& name) {
  const std::string rule = ", and nothing outside a recording is read or written";
  if (name.empty() || name.has_root_path() || std::count(name.begin(), name.end(), "..") != 0) {
    throw Error((folder / name).string() + " leads out of the recording" + rule);
  }
  fs::path path = folder;
  for (const fs::path& part : name) {
    std::error_code absent;
    const fs::file_status status = fs::symlink_status(path /= part, absent);
    if (fs::is_symlink(status) || fs::is_other(status))
      throw Error(path.string() + " is a link or a special file" + rule);
  }
  return path;
}

std::vector<std::uint32_t> ReadRecordedModule(const fs::path& folder,
                                              const RecordedKernel& kernel) {
  return io::ReadModule(PathWithin(folder, kernel.name + ".spv").string());
}

Workload ReadRecordedWorkload(const fs::path& folder, const std::string& launch) {
  const fs::path path = PathWithin(folder, launch + ".json");
  Workload workload = ParseWorkload(io::ReadFile(path), path);
  for (const fs::path& file : FilesOf(workload)) {
    const fs::path name = file.lexically_relative(path.parent_path());
    PathWithin(folder, name.empty() ? file : name);
  }
  return workload;
}

Workload ReadWorkloadFile(const fs::path& path) {
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (path.extension() == ".json" && IsListedLaunch(folder, path.stem().string()))
    return ReadRecordedWorkload(folder, path.stem().string());
  return ParseWorkload(io::ReadFile(path), path);
}

void RequireIntact(const fs::path& path, std::span<const std::uint8_t> bytes) {
  const std::optional<Digest> hash = Digest::Parse(path.stem().string());
  if (hash && path.extension() == ".bin" && path.parent_path().filename() == kDataFolder &&
      !hash->Matches(bytes)) {
    throw Error(path.string() + " is cut short or damaged: its " + std::to_string(bytes.size()) +
                " bytes do not have the hash in its name; copy the recording again");
  }
}

std::string ChangedWords(std::span<const char> before, std::span<const char> after) {
  constexpr std::size_t kWord = 4, kStretch = 4096;
  std::string bits;
  const auto differs = [&](std::size_t at, std::size_t size) {
    return std::memcmp(&before[at], &after[at], std::min(size, before.size() - at)) != 0;
  };
  for (std::size_t start = 0; start < before.size(); start += kStretch) {
    if (!differs(start, kStretch)) continue;
    for (std::size_t at = start; at < std::min(start + kStretch, before.size()); at += kWord) {
      if (!differs(at, kWord)) continue;
      bits.resize(at / kWord / 8 + 1);
      bits.back() = static_cast<char>(bits.back() | 1 << at / kWord % 8);
    }
  }
  return bits;
}

std::string StampOf(const fs::path& file) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(file, absent);
  if (absent) return "";
  return std::to_string(size) + " " +
         std::to_string(fs::last_write_time(file, absent).time_since_epoch().count());
}

std::uint64_t FingerprintOf(const fs::path& folder, const RecordedKernel& kernel) {
  std::string all = FormatRecording({.kernels = {{kernel.name, kernel}}}, -1);
  try {
    all += io::ReadFile(PathWithin(folder, kernel.name + ".spv"));
    for (const auto& [name, launch] : kernel.launches) {
      if (!launch.has_workload) continue;
      all += io::ReadFile(PathWithin(folder, name + ".json"));
      // These may hold gigabytes.
      for (const fs::path& file : FilesOf(ReadRecordedWorkload(folder, name)))
        all += StampOf(file) + ",";
    }
  } catch (const std::runtime_error& error) {
    all += error.what();  // The replay reports it.
  }
  return Hash(all);
}

void EmptyRecording(const fs::path& folder) {
  const auto remove_if = [](const fs::path& from, const auto& is_ours) {
    std::error_code absent;
    const std::vector<fs::path> files(fs::directory_iterator(from, absent), {});
    for (const fs::path& file : files) {
      if (is_ours(file)) fs::remove(file);
    }
  };
  const auto is_named_by_hash = [](const fs::path& file) {
    static const std::regex ours(
        R"((xxh3-)?[0-9a-f]{16}(\.spv|-[0-9a-f]{8}\.json|\.bin|\.jsonl)|\.coopt-\d+-\d+\.tmp)");
    return std::regex_match(file.filename().string(), ours) || file.filename() == kWriteFailureFile;
  };
  remove_if(PathWithin(folder, kResultsFolder), [](const fs::path& file) {
    return file.filename() == "compare.json" || file.filename() == "stats.json" ||
           file.filename() == "tune.json" || file.filename() == "runs.json";
  });
  for (const char* name : {kDataFolder, kJournalFolder})
    remove_if(PathWithin(folder, name), is_named_by_hash);
  remove_if(folder, is_named_by_hash);
  for (const char* name : {kResultsFolder, kDataFolder, kJournalFolder}) {
    std::error_code holds_more;
    fs::remove(folder / name, holds_more);
  }
}

}  // namespace coopt::formats
