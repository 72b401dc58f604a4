#include "src/runner/program/environment.hpp"

#include <filesystem>
#include <sstream>
#include <system_error>
#include <utility>

#include "src/io/file.hpp"
#include "src/platform/children.hpp"
#include "src/platform/libraries.hpp"
#include "src/platform/self.hpp"
#include "src/runner/worker/interrupts.hpp"

namespace coopt::runner {
namespace {

constexpr const char* kLayer = "VK_LAYER_COOPT_optimizer";

// The file, since Windows' loader cannot list a folder whose name is not ASCII.
std::string Manifest() {
  const std::filesystem::path folder = platform::LayerManifestFolder(platform::ProgramPath());
  const std::filesystem::path file = folder / "VkLayer_coopt.json";
  if (!std::filesystem::exists(file)) {
    throw io::Error("the layer is not in " + folder.string() + "; build or install it");
  }
  return file.string();
}

}  // namespace

Environment Environment::WithLayer(const std::map<std::string, std::string>& settings) const {
  Environment with = WithoutLayer();
  const auto prepend = [&](const char* name, const std::string& item) {
    std::string& list = with.variables_[name];
    list = list.empty() ? item : item + platform::ListSeparator() + list;
  };
  prepend("VK_INSTANCE_LAYERS", kLayer);
  // The loader ignores the second if the first is set.
  prepend(variables_.contains("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH", Manifest());
  with.variables_.erase("COOPT_OPTIMIZE");
  for (const auto& [name, value] : settings) with.variables_[name] = value;
  return with;
}

Environment Environment::WithoutLayer() const {
  Environment without = *this;
  without.variables_.erase("COOPT_PROFILE");
  without.variables_.erase("COOPT_RECORD");
  without.variables_["COOPT_OPTIMIZE"] = "0";
  const auto layers = without.variables_.find("VK_INSTANCE_LAYERS");
  if (layers == without.variables_.end()) return without;
  std::istringstream names(std::exchange(layers->second, ""));
  for (std::string name; std::getline(names, name, platform::ListSeparator());) {
    if (name == kLayer) continue;
    if (!layers->second.empty()) layers->second += platform::ListSeparator();
    layers->second += name;
  }
  return without;
}

int RunProgram(const std::vector<std::string>& command, const Environment& environment,
               const std::string& log) {
  try {
    return platform::RunCommand(command, environment.variables(), log);
  } catch (const std::system_error& error) {
    throw ExitWith(error.code() == std::errc::no_such_file_or_directory ? 127 : 126,
                   "cannot run " + command[0] + ": " + error.code().message());
  }
}

void RequireSuccess(int status, const std::string& how, const std::string& log) {
  ThrowIfInterrupted();
  if (status == 0) return;
  constexpr std::size_t kShownBytes = 2000;
  const std::string output = std::filesystem::exists(log) ? io::ReadFile(log) : "";
  throw ExitWith(status, "the program ended with status " + std::to_string(status) + " " + how +
                             "\n" +
                             output.substr(output.size() - std::min(output.size(), kShownBytes)));
}

}  // namespace coopt::runner
