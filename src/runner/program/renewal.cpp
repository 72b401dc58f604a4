#include "src/runner/program/renewal.hpp"

#include <algorithm>

#include "src/formats/recording_files.hpp"

namespace coopt::runner {
namespace {

namespace fs = std::filesystem;

// All that can be told of a recording that lists no files.
bool IsNewerProgram(const std::string& word, const fs::path& index) {
  std::error_code absent;
  const fs::file_status status = fs::status(word, absent);
  return fs::is_regular_file(status) &&
         (status.permissions() & fs::perms::owner_exec) != fs::perms::none &&
         fs::last_write_time(word) > fs::last_write_time(index);
}

}  // namespace

std::string WhyOutdated(const fs::path& folder, const formats::Recording& recording,
                        std::uint32_t limit_mebibytes) {
  if (recording.is_cut_short || recording.kernels.empty()) return "is unfinished or empty";
  for (const auto& [path, stamp] : recording.files) {
    // One that is gone was temporary, or on another machine.
    if (const std::string now = formats::StampOf(path); !now.empty() && now != stamp)
      return "is older than " + path;
  }
  for (const std::string& word : recording.command) {
    if (recording.files.empty() && IsNewerProgram(word, folder / formats::kIndexFile))
      return "is older than " + word;
  }
  const auto is_partial = [](const auto& entry) { return !entry.second.IsWhollyReplayable(); };
  if (limit_mebibytes > recording.limit_mebibytes &&
      std::ranges::any_of(recording.kernels, is_partial))
    return "had a lower --limit";
  return "";
}

void ReplaceRecording(const fs::path& folder, const std::function<void(const fs::path&)>& record) {
  const fs::path fresh = formats::PathWithin(folder, "replacement");
  const auto remove_fresh = [&] {
    formats::EmptyRecording(fresh);
    std::error_code holds_more;
    fs::remove(fresh / formats::kIndexFile, holds_more);
    fs::remove(fresh, holds_more);
  };
  remove_fresh();
  try {
    record(fresh);
  } catch (const std::runtime_error&) {
    remove_fresh();
    throw;
  }
  formats::EmptyRecording(folder);
  const std::vector<fs::path> paths(fs::recursive_directory_iterator(fresh), {});
  for (const fs::path& path : paths) {
    const fs::path name = path.lexically_relative(fresh);
    if (fs::is_directory(path)) {
      fs::create_directory(formats::PathWithin(folder, name), path);
    } else if (name != formats::kIndexFile) {
      fs::rename(path, formats::PathWithin(folder, name));
    }
  }
  fs::rename(fresh / formats::kIndexFile, folder / formats::kIndexFile);
  remove_fresh();
}

}  // namespace coopt::runner
