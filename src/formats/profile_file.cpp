#include "src/formats/profile_file.hpp"

#include "src/io/file.hpp"
#include "src/io/text.hpp"
#include "src/platform/files.hpp"

namespace coopt::formats {

namespace fs = std::filesystem;

Profile ReadProfile(const std::string& path) {
  if (!fs::exists(path) || (fs::is_regular_file(path) && fs::is_empty(path))) return {};
  try {
    Profile profile = ParseProfile(io::DecodeText(io::ReadFile(path)));
    if (!profile.error.empty()) throw io::Error(profile.error);
    return profile;
  } catch (const io::Error& error) {
    throw io::Error(path + " is no profile, or a damaged one: " + error.what() +
                    "; remove it or choose another name");
  }
}

// The file itself is replaced, so a lock on it would be lost.
void EditProfile(const std::string& path, const std::function<void(Profile&)>& edit) {
  const std::shared_ptr<void> lock =
      platform::LockFolder(fs::weakly_canonical(fs::absolute(path)).parent_path());
  Profile profile = ReadProfile(path);
  edit(profile);
  io::WriteFile(path, FormatProfile(profile));
}

}  // namespace coopt::formats
