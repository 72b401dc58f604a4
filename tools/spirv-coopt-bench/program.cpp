#include "tools/spirv-coopt-bench/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <sstream>
#include <utility>

#include "src/vulkan/error.hpp"
#include "tools/spirv-coopt-bench/interrupts.hpp"

namespace coopt::bench {
namespace {

constexpr const char* kLayer = "VK_LAYER_COOPT_optimizer";

std::string ManifestFolder() {
  const std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
      "share/vulkan/explicit_layer.d";
  if (!std::filesystem::exists(folder / "VkLayer_coopt.json")) {
    throw vulkan::Error("the layer is not in " + folder.string() + "; build or install it");
  }
  return folder;
}

std::vector<char*> PointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Environment::Environment() {
  for (char** line = environ; *line != nullptr; ++line) {
    if (const char* equals = std::strchr(*line, '='))
      variables_.emplace(std::string(*line, equals - *line), equals + 1);
  }
}

Environment Environment::WithLayer(const std::map<std::string, std::string>& settings) const {
  Environment with = WithoutLayer();
  const auto prepend = [&](const char* name, const std::string& item) {
    std::string& list = with.variables_[name];
    list = list.empty() ? item : item + ":" + list;
  };
  prepend("VK_INSTANCE_LAYERS", kLayer);
  // The loader ignores the second if the first is set.
  prepend(variables_.contains("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
          ManifestFolder());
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
  for (std::string name; std::getline(names, name, ':');) {
    if (name != kLayer) layers->second += (layers->second.empty() ? "" : ":") + name;
  }
  return without;
}

std::vector<std::string> Environment::Lines() const {
  std::vector<std::string> lines;
  lines.reserve(variables_.size());
  for (const auto& [name, value] : variables_) lines.push_back(name + "=" + value);
  return lines;
}

int RunProgram(const std::vector<std::string>& command, const Environment& environment,
               const std::string& log) {
  std::vector<std::string> words = command, lines = environment.Lines();
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (!log.empty()) {
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  }
  // We ignore these two, which the program must not inherit.
  sigset_t defaults;
  sigemptyset(&defaults);
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&defaults, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  pid_t process = 0;
  const int error = posix_spawnp(&process, words[0].c_str(), &files, &attributes,
                                 PointersTo(words).data(), PointersTo(lines).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw ExitWith(error == ENOENT ? 127 : 126,
                   "cannot run " + words[0] + ": " + std::strerror(error));

  ForwardInterruptsTo(process);
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  ForwardInterruptsTo(0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace coopt::bench
