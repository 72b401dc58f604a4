#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace coopt {

// What the cost model knows of a GPU, and of its compiler's habits. Registers are 32 bits wide, and
// counted for one invocation. No habit is assumed by default.
struct GpuModel {
  std::string name;
  std::uint32_t registers = 256;  // Beyond these, the compiler spills.
  // A value is kept across a whole loop, just to save its load, only up to this many: the last
  // occupancy step that is worth giving up for that.
  std::uint32_t hoisting_registers = 96;
  std::uint32_t reserved_registers = 32;  // For addresses and the compiler's own temporaries.
  std::uint32_t subgroup_size = 32;
  std::uint32_t operand_copies = 1;  // How often a subgroup holds each element of an A or B tile.
  std::uint32_t min_accumulator_bytes = 1;  // Narrower accumulator elements are padded to this.
  // If not 0, reorder multiply-adds for occupancy, even where reuse would fit without that.
  std::uint32_t reorders_for_occupancy = 0;
  // Up to this many cost no occupancy. Tiles that a loop may not want are kept only within them.
  std::uint32_t full_occupancy_registers = 96;
  // If not 0, its compiler merges barriers that have no access between them, so none is put there.
  std::uint32_t merges_barriers = 0;
  // If not 0, its compiler promotes variables, and unrolls the loops that ask for it. A module with
  // nothing to gain but what the compiler does anyway is left alone.
  std::uint32_t promotes_variables = 0;
  // It also merges any loads that only arithmetic parts, if this is not 0, and it unrolls loops of
  // up to so many trips unasked, to promote an array.
  std::uint32_t merges_nearby_loads = 0;
  std::uint32_t unrolled_trips = 0;
  // If not 0, the figures above were never checked against it, so no rewrite may add a live tile.
  std::uint32_t is_uncalibrated = 0;
  // For --coopt-pad: the least that its drivers give a workgroup, in so many banks of 4 bytes, and
  // how many neighboring invocations read one row or column of a tile together.
  std::uint32_t shared_memory_bytes = 32768;
  std::uint32_t banks = 32;
  std::uint32_t lanes_per_line = 1;
  // If not 0, its compiler merges the loads of buffers that nothing writes, whatever that costs.
  std::uint32_t merges_read_only_loads = 0;
  // If not 0, its compiler may put an accumulator that starts as a fill in registers that its
  // multiply-adds cannot use, and then copies it on every trip.
  std::uint32_t misplaces_filled_tiles = 0;
  // If not 0, its compiler takes an operand of 8- or 16-bit numbers apart at a phi, and puts it
  // together again for each use.
  std::uint32_t splits_narrow_phis = 0;
  // If not 0, tiles are reused in a loop only to save at least this percentage of its memory
  // instructions. Less may be lost in the copies that its compiler adds.
  std::uint32_t least_saving_percent = 0;
  // If not 0, its compiler merges nearby loads of an operand that it reads across its lines.
  std::uint32_t merges_strided_loads = 0;
};

// What to optimize for. A rewrite that costs registers must fit on each of `gpus`. If there are
// none, `name` must be that of a built-in target.
struct Target {
  std::string name = "generic";
  std::vector<GpuModel> gpus;
};

// generic; nvidia, amd-rdna3 and amd-rdna4, for the vendors' own compilers; unlimited; intel and
// qualcomm; and nvk, radv-rdna3 and radv-rdna4, for Mesa's.
std::vector<Target> BuiltInTargets();
std::optional<Target> FindTarget(std::string_view name);
// The built-in target for a device, from its VkPhysicalDeviceProperties and its VkDriverId; generic
// if none fits. Without a driver's id, it is the vendor's.
Target TargetForDevice(std::uint32_t vendor_id, std::uint32_t device_id,
                       std::string_view device_name, std::uint32_t driver_id = 0);

// A specialization constant's value: its bits, as in VkSpecializationInfo, or text that is read
// by the constant's type ("16", "-3", "0x10", "0.5", "true").
using SpecValue = std::variant<std::uint64_t, std::string>;

struct PassInfo {
  std::string_view flag;  // "--coopt-promote"
  std::string_view summary;
};

// Our passes, and "--coopt" for the default pipeline. Two may be given a value: "--coopt-pad=16",
// "--coopt-swizzle=4".
std::span<const PassInfo> Passes();

// The flags of spirv-val and spirv-opt that have the same names.
struct ValidatorOptions {
  bool relax_block_layout = false;
  bool uniform_buffer_standard_layout = false;
  bool scalar_block_layout = false;
  bool workgroup_scalar_block_layout = false;
  bool skip_block_layout = false;
  bool relax_struct_store = false;
  bool relax_logical_pointer = false;
  bool before_hlsl_legalization = false;
  bool allow_local_size_id = false;
};

struct Options {
  // Flags of our passes and of spirv-opt's ("--coopt-promote", "--strip-debug", "-O"), run in
  // this order. Empty means the default pipeline.
  std::vector<std::string> passes;

  // Constants to fix, by SpecId, before any pass runs. The others stay overridable. As in Vulkan,
  // an id that the module lacks is no error; it yields the remark "unknown-spec-id".
  std::map<std::uint32_t, SpecValue> specializations;

  Target target;
  bool assume_in_bounds = false;       // No matrix access relies on robust buffer access.
  bool assume_bindings_alias = false;  // Overrules assume_bindings_distinct.
  bool fast_math = false;              // Allow rewrites that change rounding.

  // The most instructions that unrolling and inlining may add to one function. The module may grow
  // by ten times that. Matrix instructions count for several.
  std::uint32_t unroll_limit = 30000;
  // Stop after this many rewrites, to find a wrong one by bisection. The remark "rewrite-limit"
  // names the last that was made. Constants are fixed, and spirv-opt's passes run, regardless.
  std::optional<std::uint32_t> rewrite_limit;

  // As spirv-opt's --target-env ("vulkan1.3", "spv1.6"). Empty means the newest SPIR-V.
  std::string target_env;
  // Validate input and output. Without it, invalid input may give invalid output.
  bool validate = true;
  ValidatorOptions validator;

  // For spirv-opt's passes alone: ours always preserve all three.
  bool preserve_bindings = false;
  bool preserve_interface = false;
  bool preserve_spec_constants = false;

  // Fill Result::remarks. Turning this off saves a little time.
  bool remarks = true;

  // As spirv-opt's flags of the same names, for our passes and for its own. The streams get the
  // module before each pass and after the last, and the time of each pass.
  bool validate_after_all = false;
  std::ostream* print_all = nullptr;
  std::ostream* time_report = nullptr;
  // Check that our passes keep their contract, which validate_after_all does too. Empty means in
  // debug builds. It is slow, and a breach gives Status::kPassFailed.
  std::optional<bool> check_passes;

  // The device's maxComputeSharedMemorySize, which --coopt-pad stays within. Empty means the
  // target's.
  std::optional<std::uint32_t> shared_memory_bytes;

  // No memory is bound twice. Otherwise only Restrict says that of a binding.
  bool assume_bindings_distinct = false;

  bool bindings_may_alias() const { return assume_bindings_alias || !assume_bindings_distinct; }
};

}  // namespace coopt
