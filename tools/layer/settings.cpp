#include "tools/layer/settings.hpp"

#include <charconv>
#include <cstdlib>

namespace coopt::layer {
namespace {

std::string Variable(const char* name) {
#ifdef __GLIBC__
  const char* value = secure_getenv(name);  // Some name files to write.
#else
  const char* value = std::getenv(name);
#endif
  return value != nullptr ? value : "";
}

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

Settings ReadSettings() {
  Settings settings;
  const auto read = [&](const char* name, auto& setting, auto parse, const std::string& choices) {
    const std::string text = Variable(name);
    if (text.empty() || text == "auto") return;
    if (const auto value = parse(text)) {
      setting = *value;  // NOLINT(bugprone-optional-value-conversion): most are no optionals.
    } else {
      settings.mistakes.push_back(std::string(name) + " is '" + text + "', not " + choices);
    }
  };
  read("COOPT_TARGET", settings.target, FindTarget, "one of " + TargetNames());
  read("COOPT_ASSUME_IN_BOUNDS", settings.assume_in_bounds, ParseSwitch, "auto, 0 or 1");
  read("COOPT_ASSUME_BINDINGS_ALIAS", settings.assume_bindings_alias, ParseSwitch, "0 or 1");
  read("COOPT_FAST_MATH", settings.fast_math, ParseSwitch, "0 or 1");
  read("COOPT_REWRITE_LIMIT", settings.rewrite_limit, ParseCount, "a whole number");
  read("COOPT_VALIDATE", settings.validate, ParseSwitch, "0 or 1");
  read("COOPT_OPTIMIZE", settings.optimize, ParseSwitch, "0 or 1");
  read("COOPT_MEMORY_MIB", settings.cache_bytes, ParseMebibytes, "a whole number");
  read("COOPT_RECORD_MIB", settings.record_bytes, ParseMebibytes, "a whole number");
  read("COOPT_LOG", settings.log_level, ParseLevel, "off, warnings, info or remarks");
  settings.capture_folder = Variable("COOPT_CAPTURE");
  settings.profile = Variable("COOPT_PROFILE");
  settings.record_folder = Variable("COOPT_RECORD");
  settings.log_file = Variable("COOPT_LOG_FILE");
  // A recording is of the program's own shaders.
  if (!settings.mistakes.empty() || !settings.record_folder.empty()) settings.optimize = false;
  return settings;
}

}  // namespace coopt::layer
