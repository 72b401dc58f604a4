#include "src/runner/program/environment.hpp"

#include <filesystem>
#include <sstream>
#include <system_error>
#include <utility>

#include "src/formats/json_document.hpp"
#include "src/io/file.hpp"
#include "src/platform/children.hpp"
#include "src/platform/libraries.hpp"
#include "src/platform/self.hpp"
#include "src/runner/worker/interrupts.hpp"

namespace coopt::runner {
namespace {

constexpr const char* kLayer = "VK_LAYER_COOPT_optimizer";

namespace fs = std::filesystem;

// The file, since Windows' loader cannot list a folder whose name is not ASCII.
fs::path Manifest() {
  const fs::path folder = platform::LayerManifestFolder(platform::ProgramPath());
  fs::path file = folder / "VkLayer_coopt.json";
  if (!fs::exists(file))
    throw io::Error("the layer is not in " + folder.string() + "; build or install it");
  if (file.string().find(platform::ListSeparator()) != std::string::npos) {
    throw io::Error("Vulkan's loader cannot be told of " + folder.string() +
                    ", since that has a '" + platform::ListSeparator() + "'; move it");
  }
  return file;
}

// In front, and only there.
void Prepend(const std::string& item, std::string& list) {
  std::istringstream items(std::exchange(list, item));
  for (std::string each; std::getline(items, each, platform::ListSeparator());) {
    if (each != item && !each.empty()) list += platform::ListSeparator() + each;
  }
}

}  // namespace

Environment Environment::WithLayer(const platform::Variables& settings) const {
  Environment with = *this;
  platform::Variables& variables = with.variables_;
  for (const char* name :
       {"COOPT_PROFILE", "COOPT_RECORD", "COOPT_OPTIMIZE", "COOPT_TIME_DISPATCHES"})
    variables.erase(name);
  Prepend(kLayer, variables["VK_INSTANCE_LAYERS"]);
  // The loader ignores the second if the first is set.
  const fs::path manifest = Manifest();
  Prepend(manifest.string(),
          variables[variables.contains("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH"]);
  // Loaders before 1.3.207 do not know that one, and look in vulkan/explicit_layer.d of these.
  if (manifest.parent_path().filename() == "explicit_layer.d") {
    std::string& folders = variables["XDG_DATA_DIRS"];
    if (folders.empty()) folders = "/usr/local/share:/usr/share";
    Prepend(manifest.parent_path().parent_path().parent_path().string(), folders);
  }
  return with.With(settings);
}

Environment Environment::With(const platform::Variables& more) const {
  Environment with = *this;
  for (const auto& [name, value] : more) with.variables_[name] = value;
  return with;
}

LayerRun RunWithEvents(const std::vector<std::string>& command, const Environment& environment,
                       const std::string& log, const std::string& events) {
  fs::remove(events);
  io::WriteFile(events, "");
  const int status = RunProgram(command, environment.With({{"COOPT_EVENTS_FILE", events}}), log);
  return {status, formats::SummarizeEvents(io::ReadFile(events))};
}

std::string WhyNotLoaded(const std::vector<std::string>& command, const Environment& environment) {
  const std::string fact = "the layer was not loaded: ";
  if (platform::IsElevated())
    return fact +
           "Vulkan's loader ignores its variables in an administrator's console; use a plain one";
  std::error_code absent;
  if (const fs::file_status file = fs::status(command[0], absent);
      !absent &&
      (file.permissions() & (fs::perms::set_uid | fs::perms::set_gid)) != fs::perms::none) {
    return fact + "Vulkan's loader ignores its variables in a setuid program";
  }
  if (const auto filter = environment.variables().find("VK_LOADER_LAYERS_DISABLE");
      filter != environment.variables().end() && !filter->second.empty())
    return fact + "VK_LOADER_LAYERS_DISABLE is set; unset it";
  const fs::path manifest = Manifest();
  const fs::path library =
      manifest.parent_path() / formats::ParseJson(io::ReadFile(manifest), manifest.string())
                                   .Get("layer")
                                   .Get("library_path")
                                   .String();
  if (const std::string problem = platform::WhyNotLoadable(library); !problem.empty())
    return fact + problem;
  return fact +
         "the program did not start Vulkan, or did so in a container, a sandbox or a cleared "
         "environment; with VK_LOADER_DEBUG=layer the loader says what it tried";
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
