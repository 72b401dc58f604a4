#include "coopt/recipe.hpp"

#include <charconv>

namespace coopt {
namespace {

constexpr const char* kTargetFlag = "--target";
constexpr const char* kSpecFlag = "--spec";
constexpr const char* kFinalSpecFlag = "--final-spec";
constexpr const char* kSubgroupSizeFlag = "--subgroup-size";
constexpr const char* kSharedMemoryFlag = "--shared-memory";
constexpr const char* kInBoundsFlag = "--assume-in-bounds";
constexpr const char* kDistinctFlag = "--assume-bindings-distinct";
constexpr const char* kAliasFlag = "--assume-bindings-alias";
constexpr const char* kFastMathFlag = "--fast-math";

std::optional<std::uint32_t> WholeNumber(std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// Returns whether the flag takes a value, and this is one.
bool TakeValue(const std::string& flag, const std::string& value, Recipe& recipe) {
  const std::size_t equals = value.find('=');
  const std::optional<std::uint32_t> number = WholeNumber(value);
  const std::optional<std::uint32_t> id = WholeNumber(std::string_view(value).substr(0, equals));
  if (flag == kTargetFlag) {
    recipe.target = value;
  } else if (flag == kSpecFlag && id && equals != std::string::npos) {
    recipe.spec[*id] = value.substr(equals + 1);
  } else if (flag == kSubgroupSizeFlag && number) {
    recipe.subgroup_size = *number;
  } else if (flag == kSharedMemoryFlag && number) {
    recipe.shared_memory = number;
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::vector<std::string> FormatRecipe(const Recipe& recipe) {
  std::vector<std::string> flags;
  const auto add = [&](const char* flag, const std::string& value) {
    flags.insert(flags.end(), {flag, value});
  };
  if (!recipe.target.empty()) add(kTargetFlag, recipe.target);
  for (const auto& [id, text] : recipe.spec) add(kSpecFlag, std::to_string(id) + "=" + text);
  if (recipe.final_spec) flags.emplace_back(kFinalSpecFlag);
  if (recipe.subgroup_size != 0) add(kSubgroupSizeFlag, std::to_string(recipe.subgroup_size));
  if (recipe.shared_memory) add(kSharedMemoryFlag, std::to_string(*recipe.shared_memory));
  if (recipe.assume_in_bounds) flags.emplace_back(kInBoundsFlag);
  if (recipe.assume_bindings_distinct)
    flags.emplace_back(*recipe.assume_bindings_distinct ? kDistinctFlag : kAliasFlag);
  if (recipe.fast_math) flags.emplace_back(kFastMathFlag);
  flags.insert(flags.end(), recipe.passes.begin(), recipe.passes.end());
  return flags;
}

Recipe ParseRecipe(std::span<const std::string> flags) {
  Recipe recipe;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    if (i + 1 < flags.size() && TakeValue(flag, flags[i + 1], recipe)) {
      ++i;
    } else if (flag == kFinalSpecFlag) {
      recipe.final_spec = true;
    } else if (flag == kInBoundsFlag) {
      recipe.assume_in_bounds = true;
    } else if (flag == kDistinctFlag || flag == kAliasFlag) {
      recipe.assume_bindings_distinct = flag == kDistinctFlag;
    } else if (flag == kFastMathFlag) {
      recipe.fast_math = true;
    } else {
      recipe.passes.push_back(flag);
    }
  }
  return recipe;
}

}  // namespace coopt
