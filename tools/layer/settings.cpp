#include "tools/layer/settings.hpp"

#include <sys/auxv.h>

#include <cctype>
#include <charconv>
#include <cstdlib>
#include <vulkan/layer/vk_layer_settings.hpp>

namespace coopt::layer {
namespace {

// The environment, vk_layer_settings.txt and VK_EXT_layer_settings, in that order.
class Sources {
 public:
  explicit Sources(const VkInstanceCreateInfo& instance) {
    vkuCreateLayerSettingSet("VK_LAYER_COOPT_optimizer", vkuFindLayerSettingsCreateInfo(&instance),
                             nullptr, nullptr, &set_);
    vkuSetLayerSettingCompatibilityNamespace(set_, "COOPT");
  }
  Sources(const Sources&) = delete;
  ~Sources() { vkuDestroyLayerSettingSet(set_, nullptr); }

  static std::string VariableOf(std::string name) {
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
    return "COOPT_" + name;
  }

  std::string Text(const char* name) const {
    std::string text;
    vkuGetLayerSettingValue(set_, name, text);
    return text;
  }

  // The library takes a colon for a list's separator, but COOPT_* paths may hold any character.
  std::string Path(const char* name) const {
    const char* whole = std::getenv(VariableOf(name).c_str());
    return whole != nullptr && *whole != '\0' ? whole : Text(name);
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

std::optional<std::size_t> ParseMebibytes(const std::string& text) {
  const std::optional<std::size_t> count = ParseCount(text);
  if (!count || *count > SIZE_MAX >> 20) return std::nullopt;
  return *count << 20;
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
  if (getauxval(AT_SECURE) != 0) return settings;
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
  read("assume_bindings_alias", settings.assume_bindings_alias, ParseSwitch, "0 or 1");
  read("fast_math", settings.fast_math, ParseSwitch, "0 or 1");
  read("rewrite_limit", settings.rewrite_limit, ParseCount, "a whole number");
  read("validate", settings.validate, ParseSwitch, "0 or 1");
  read("optimize", settings.optimize, ParseSwitch, "0 or 1");
  read("memory_mib", settings.cache_bytes, ParseMebibytes, "a whole number");
  read("record_mib", settings.record_bytes, ParseMebibytes, "a whole number");
  read("log", settings.log_level, ParseLevel, "off, warnings, info or remarks");
  settings.capture_folder = sources.Path("capture");
  settings.profile = sources.Path("profile");
  settings.record_folder = sources.Path("record");
  settings.log_file = sources.Path("log_file");
  // A recording is of the program's own shaders.
  if (!settings.mistakes.empty() || !settings.record_folder.empty()) settings.optimize = false;
  return settings;
}

}  // namespace coopt::layer
