// A profile names the variants that measured faster on some GPU, and says how to make them again.
// `spirv-coopt-bench tune` writes one. docs/profiles.md describes the text.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "coopt/recipe.hpp"
#include "coopt/result.hpp"

namespace coopt {

// From VkPhysicalDeviceProperties.
struct GpuIdentity {
  std::string name;
  std::uint32_t vendor_id = 0;
  std::uint32_t device_id = 0;
  std::uint32_t driver_version = 0;

  auto operator<=>(const GpuIdentity&) const = default;
};

// What tells one pipeline of a module from another.
struct PipelineIdentity {
  GpuIdentity gpu;
  std::string entry_point = "main";
  std::map<std::uint32_t, std::uint64_t> constants;  // The bits that it gives, by SpecId.
  std::uint32_t subgroup_size = 0;                   // The one that it requires, or 0.

  // Its flags ALLOW_VARYING_SUBGROUP_SIZE and 64_BIT_INDEXING, which can change results.
  bool allows_varying_subgroups = false;
  bool indexes_with_64_bits = false;

  auto operator<=>(const PipelineIdentity&) const = default;
};

// Floats match if they differ by at most absolute + relative * |the original's value|.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

struct Profile {
  struct Key {
    PipelineIdentity pipeline;
    std::uint64_t module_hash = 0;

    auto operator<=>(const Key&) const = default;
  };
  struct Winner {
    Recipe recipe;  // The constants are the pipeline's.
    std::uint64_t result_hash = 0;
    std::string note;                    // For readers only.
    std::optional<Tolerance> tolerance;  // If set, its results differed within this.
  };
  // What a launch's winner needs of one binding.
  struct Binding {
    std::uint32_t set = 0, binding = 0, element = 0;
    std::uint64_t size = 0;            // At least,
    bool is_exact = false;             // or just so much.
    std::uint64_t begin = 0, end = 0;  // The bytes that either version can touch.
  };
  // It has other constants or another subgroup size, and holds for one launch. Only the layer,
  // which sees each dispatch, applies it.
  struct LaunchWinner {
    Winner winner;                    // Its recipe has the constants that change.
    std::uint32_t subgroup_size = 0;  // To require. 0: as the program does.
    std::array<std::uint32_t, 3> groups = {};
    std::vector<Binding> bindings;
    // Hashes of the dispatch that was checked: of its arguments, and of how its bindings overlap.
    std::uint64_t call = 0, memory = 0;
  };

  std::map<Key, Winner> winners;
  std::vector<std::string> comments;  // Whole lines.
  std::string error;                  // If set, it names the line, and there are no winners.
  std::map<Key, std::map<std::uint64_t, LaunchWinner>> launches;  // By a name for the launch.

  bool has_winners() const { return !winners.empty() || !launches.empty(); }
};

// Takes UTF-8. Profiles may be joined end to end; of two winners for one pipeline the later counts.
Profile ParseProfile(std::string_view text);
std::string FormatProfile(const Profile& profile);

// What can change a program's results, and so is for its user to allow, and not for a profile.
struct Allowances {
  bool fast_math = false;
  bool distinct_bindings = false;
  std::optional<Tolerance> tolerance;  // At least a winner's own, if it has one.
};

// The module for this pipeline, from words in host order. `changed` is set only for a winner whose
// bytes are the ones that were measured. The one remark, of the pass "profile", gives the reason:
// "winner", "no-winner", "other-gpu", "stale", "damaged" or "not-allowed". `in_bounds` is as
// Options::assume_in_bounds, and `dispatch_base` says that the pipeline is created with
// VK_PIPELINE_CREATE_DISPATCH_BASE_BIT. Nothing is validated.
Result ApplyProfile(const Profile& profile, std::span<const std::uint32_t> words,
                    const PipelineIdentity& pipeline, bool in_bounds, bool dispatch_base,
                    Allowances allowed = {});

}  // namespace coopt
