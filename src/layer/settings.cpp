#include "src/layer/settings.hpp"

#include <cctype>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <iterator>
#include <sstream>
#include <vulkan/layer/vk_layer_settings.hpp>

#include "src/driver/pipeline.hpp"
#include "src/platform/environment.hpp"
#include "src/platform/self.hpp"

namespace coopt::layer {
namespace {

// Our COOPT_* variables, and then Vulkan's own sources. The library cannot read the former: its
// variables start with VK_, and it splits a path at each colon.
class Sources {
 public:
  explicit Sources(const VkInstanceCreateInfo& instance) {
    try {
      vkuCreateLayerSettingSet("VK_LAYER_COOPT_optimizer",
                               vkuFindLayerSettingsCreateInfo(&instance), nullptr, nullptr, &set_);
    } catch (const std::filesystem::filesystem_error&) {
      return;  // On Windows, it cannot name its file in a folder whose name is not ASCII.
    }
    // Without this, it would take a variable as general as VK_LOG for ours.
    vkuSetLayerSettingCompatibilityNamespace(set_, "COOPT");
  }
  Sources(const Sources&) = delete;
  ~Sources() { vkuDestroyLayerSettingSet(set_, nullptr); }

  static std::string VariableOf(std::string name) {
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
    return "COOPT_" + name;
  }

  std::string Text(const char* name) const {
    std::string text = platform::GetVariable(VariableOf(name)).value_or("");
    if (text.empty() && set_ != VK_NULL_HANDLE) vkuGetLayerSettingValue(set_, name, text);
    return text;
  }

 private:
  VkuLayerSettingSet set_ = VK_NULL_HANDLE;
};

std::optional<bool> ParseSwitch(const std::string& text) {
  if (text == "1" || text == "true" || text == "on") return true;
  if (text == "0" || text == "false" || text == "off") return false;
  return std::nullopt;
}

std::optional<LogLevel> ParseLevel(const std::string& text) {
  if (text == "off" || text == "0") return LogLevel::kOff;
  if (text == "warnings") return LogLevel::kWarnings;
  if (text == "info" || text == "1") return LogLevel::kInfo;
  if (text == "remarks") return LogLevel::kRemarks;
  return std::nullopt;
}

std::optional<std::uint32_t> ParseCount(const std::string& text) {
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return count;
}

std::optional<double> ParseAmount(const std::string& text) {
  double amount = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(amount) ||
      amount < 0)
    return std::nullopt;
  return amount;
}

std::optional<std::size_t> ParseMebibytes(const std::string& text) {
  const std::optional<std::size_t> count = ParseCount(text);
  if (!count || *count > SIZE_MAX >> 20) return std::nullopt;
  return *count << 20;
}

// Some of spirv-opt's passes crash on matrix code, so only ours may run in another's program.
std::optional<std::vector<std::string>> ParsePasses(const std::string& text) {
  std::istringstream words(text);
  std::vector<std::string> passes(std::istream_iterator<std::string>(words), {});
  for (const std::string& flag : passes) {
    if (!IsOurs(flag) || !ProblemWithValue(flag).empty()) return std::nullopt;
  }
  return passes;
}

std::string TargetNames() {
  std::string names = "auto";
  for (const Target& target : BuiltInTargets()) names += ", " + target.name;
  return names;
}

}  // namespace

Settings ReadSettings(const VkInstanceCreateInfo& instance) {
  Settings settings;
  // Some name files to write, so a program with raised privileges takes none.
  if (platform::HasRaisedPrivileges()) return settings;
  const Sources sources(instance);
  const auto read = [&](const char* name, auto& setting, auto parse, const std::string& choices) {
    const std::string text = sources.Text(name);
    if (text.empty() || text == "auto") return;
    if (const auto value = parse(text)) {
      setting = *value;  // NOLINT(bugprone-optional-value-conversion): most are no optionals.
    } else {
      settings.mistakes.push_back(Sources::VariableOf(name) + " is '" + text + "', not " + choices);
    }
  };
  read("target", settings.target, FindTarget, "one of " + TargetNames());
  read("assume_in_bounds", settings.assume_in_bounds, ParseSwitch, "auto, 0 or 1");
  bool bindings_alias = false;
  read("assume_bindings_alias", bindings_alias, ParseSwitch, "0 or 1");
  read("assume_bindings_distinct", settings.allowed.distinct_bindings, ParseSwitch, "0 or 1");
  settings.allowed.distinct_bindings &= !bindings_alias;
  read("fast_math", settings.allowed.fast_math, ParseSwitch, "0 or 1");
  std::optional<double> absolute, relative;
  read("absolute_tolerance", absolute, ParseAmount, "a number of at least 0");
  read("relative_tolerance", relative, ParseAmount, "a number of at least 0");
  if (absolute || relative)
    settings.allowed.tolerance = {absolute.value_or(0), relative.value_or(0)};
  read("passes", settings.passes, ParsePasses, "a list of flags such as --coopt-pad=16");
  read("rewrite_limit", settings.rewrite_limit, ParseCount, "a whole number");
  read("validate", settings.validate, ParseSwitch, "0 or 1");
  read("optimize", settings.optimize, ParseSwitch, "0 or 1");
  read("time_dispatches", settings.times_dispatches, ParseSwitch, "0 or 1");
  read("memory_mib", settings.cache_bytes, ParseMebibytes, "a whole number");
  read("record_mib", settings.record_bytes, ParseMebibytes, "a whole number");
  read("log", settings.log_level, ParseLevel, "off, warnings, info or remarks");
  settings.capture_folder = sources.Text("capture");
  settings.profile = sources.Text("profile");
  settings.record_folder = sources.Text("record");
  settings.log_file = sources.Text("log_file");
  settings.events_file = sources.Text("events_file");
  // A recording is of the program's own shaders.
  if (!settings.mistakes.empty() || !settings.record_folder.empty()) settings.optimize = false;
  return settings;
}

}  // namespace coopt::layer
