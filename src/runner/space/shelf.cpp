#include "src/runner/space/shelf.hpp"

#include <algorithm>
#include <filesystem>

#include "src/io/file.hpp"
#include "src/io/text.hpp"
#include "src/vulkan/loader.hpp"

namespace coopt::runner {
namespace {

SpaceFile ReadSpace(const std::filesystem::path& path, bool is_shipped) {
  const std::string bytes = io::ReadFile(path.string()), name = path.filename().string();
  ParsedSpace space(formats::ParseSpace(bytes, is_shipped ? name : path.string()));
  return {name, io::ValidUtf8(io::DecodeText(bytes)), is_shipped, std::move(space)};
}

}  // namespace

std::vector<SpaceFile> ReadSpaces(const std::vector<std::string>& paths) {
  std::vector<SpaceFile> spaces;
  spaces.reserve(paths.size());
  for (const std::string& path : paths) spaces.push_back(ReadSpace(path, false));
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator(vulkan::DataDirectory() / "spaces", absent)) {
    if (entry.path().extension() == ".json") spaces.push_back(ReadSpace(entry.path(), true));
  }
  std::ranges::sort(std::span(spaces).subspan(paths.size()), std::greater(),
                    [](const SpaceFile& each) {
                      const formats::Space& space = each.space.source;
                      return std::pair(space.constants.size() + space.require.size(), each.name);
                    });
  return spaces;
}

}  // namespace coopt::runner
