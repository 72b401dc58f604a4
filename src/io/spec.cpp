#include "src/io/spec.hpp"

#include <bit>
#include <cctype>
#include <charconv>
#include <string_view>

namespace coopt::io {
std::string Trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r");
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(" \t\r") + 1 - first));
}

Specs ParseSpecs(std::span<const std::string> arguments) {
  Specs specs;
  for (const std::string& argument : arguments) {
    const std::string context = "--spec " + argument + ": ";
    const std::size_t equals = argument.find('=');
    if (equals == std::string::npos) throw Error(context + "expected ID=VALUE, as in 0=128");

    const std::string key = Trim(argument.substr(0, equals));
    const bool is_name = std::isalpha(static_cast<unsigned char>(key[0])) != 0 || key[0] == '_';
    std::uint32_t id = 0;
    const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), id);
    if (!is_name && (error != std::errc() || end != key.data() + key.size())) {
      throw Error(
          context +
          "the id must be the constant's SpecId, a number from 0 to 4294967295, or its name");
    }

    const std::string value = Trim(argument.substr(equals + 1));
    if (value.empty()) throw Error(context + "the value is missing");
    if (value.find('=') != std::string::npos) {
      throw Error(context + "give one --spec for each constant");
    }
    const std::string& known = is_name ? specs.by_name.try_emplace(key, value).first->second
                                       : specs.by_id.try_emplace(id, value).first->second;
    if (known != value) throw Error(context + "that id already has the value " + known);
  }
  return specs;
}

std::string SubgroupSizeProblem(std::uint32_t size) {
  if (size == 0 || (std::has_single_bit(size) && size <= 128)) return {};
  return "there are no subgroups of " + std::to_string(size) + "; give a power of two up to 128";
}

}  // namespace coopt::io
