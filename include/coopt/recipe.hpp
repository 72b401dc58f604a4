// How to make one variant of a module. The tuner searches recipes, a profile stores them, and the
// layer and the library build from them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace coopt {

// Each member means what spirv-coopt's flag of that name does.
struct Recipe {
  // What to rewrite.
  std::string target;               // A built-in one. Empty means the default.
  std::vector<std::string> passes;  // None means the default pipeline.

  // The pipeline that the variant is for.
  std::map<std::uint32_t, std::string> spec;
  bool final_spec = false;
  std::uint32_t subgroup_size = 0;
  std::optional<std::uint32_t> shared_memory;

  // What the variant may count on.
  bool assume_in_bounds = false;
  std::optional<bool>
      assume_bindings_distinct;  // Empty if it does not say, which is the safe rule.
  bool fast_math = false;

  bool operator==(const Recipe&) const = default;
};

// As spirv-coopt's flags.
std::vector<std::string> FormatRecipe(const Recipe& recipe);
// Any word that is none of those flags counts as a pass, so nothing is lost.
Recipe ParseRecipe(std::span<const std::string> flags);

}  // namespace coopt
