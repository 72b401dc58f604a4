#include <algorithm>

#include "coopt/options.hpp"

namespace coopt {
namespace {

constexpr std::uint32_t kNvidia = 0x10DE;
constexpr std::uint32_t kAmd = 0x1002;
constexpr std::uint32_t kIntel = 0x8086;
constexpr std::uint32_t kQualcomm = 0x5143;

// Of VkDriverId.
constexpr std::uint32_t kRadv = 3;
constexpr std::uint32_t kNvk = 24;

constexpr std::uint32_t kTripsThatMesaUnrolls = 32;

GpuModel WithNvksHabits(GpuModel gpu) {
  gpu.promotes_variables = gpu.merges_read_only_loads = gpu.merges_barriers = 1;
  gpu.misplaces_filled_tiles = gpu.merges_strided_loads = 1;
  gpu.unrolled_trips = kTripsThatMesaUnrolls;
  // A few more registers lower its occupancy, which takes a tenth of the memory instructions to
  // excuse.
  gpu.least_saving_percent = 10;
  return gpu;
}

GpuModel WithRadvsHabits(GpuModel gpu) {
  gpu.promotes_variables = gpu.merges_read_only_loads = gpu.merges_nearby_loads = 1;
  gpu.unrolled_trips = kTripsThatMesaUnrolls;
  gpu.splits_narrow_phis = 1;
  gpu.least_saving_percent = 5;
  return gpu;
}

Target Named(const char* name, GpuModel gpu) {
  gpu.name = name;
  return {name, {std::move(gpu)}};
}

}  // namespace

// docs/internals/cost-rules.md says where the figures come from.
std::vector<Target> BuiltInTargets() {
  const GpuModel nvidia{.name = "nvidia",
                        .registers = 255,
                        .reserved_registers = 80,
                        .reorders_for_occupancy = 1,
                        .full_occupancy_registers = 40,
                        .shared_memory_bytes = 49152,
                        .lanes_per_line = 4};
  const GpuModel rdna3{.name = "amd-rdna3",
                       .reserved_registers = 48,
                       .operand_copies = 2,
                       .min_accumulator_bytes = 4};
  const GpuModel rdna4{.name = "amd-rdna4", .reserved_registers = 48};
  const GpuModel intel{
      .name = "intel", .registers = 128, .subgroup_size = 16, .is_uncalibrated = 1, .banks = 16};
  const GpuModel qualcomm{
      .name = "qualcomm", .registers = 192, .subgroup_size = 64, .is_uncalibrated = 1};
  // Any compiler may get its output, so it heeds the habits that we know, and leaves nothing to
  // one.
  Target generic{"generic",
                 {WithNvksHabits(nvidia), WithRadvsHabits(rdna3), WithRadvsHabits(rdna4)}};
  for (GpuModel& gpu : generic.gpus) gpu.promotes_variables = gpu.least_saving_percent = 0;
  return {generic,
          {nvidia.name, {nvidia}},
          {rdna3.name, {rdna3}},
          {rdna4.name, {rdna4}},
          {"unlimited", {}},
          {intel.name, {intel}},
          {qualcomm.name, {qualcomm}},
          Named("nvk", WithNvksHabits(nvidia)),
          Named("radv-rdna3", WithRadvsHabits(rdna3)),
          Named("radv-rdna4", WithRadvsHabits(rdna4))};
}

std::optional<Target> FindTarget(std::string_view name) {
  for (Target& target : BuiltInTargets()) {
    if (target.name == name) return std::move(target);
  }
  return std::nullopt;
}

Target TargetForDevice(std::uint32_t vendor_id, std::uint32_t device_id,
                       std::string_view device_name, std::uint32_t driver_id) {
  const auto mentions = [&](std::initializer_list<std::string_view> chips) {
    return std::ranges::any_of(
        chips, [&](auto chip) { return device_name.find(chip) != std::string_view::npos; });
  };
  // RADV names the chip. For AMD's own drivers, the discrete chips' PCI ids tell.
  const bool is_rdna4 =
      mentions({"GFX12", "NAVI4"}) || (device_id >= 0x7550 && device_id <= 0x759F);
  const bool is_rdna3 = mentions({"GFX11", "NAVI3", "PHOENIX", "STRIX"}) ||
                        (device_id >= 0x7440 && device_id <= 0x749F);
  const bool is_radv = driver_id == kRadv;
  if (vendor_id == kNvidia) return *FindTarget(driver_id == kNvk ? "nvk" : "nvidia");
  if (vendor_id == kAmd && is_rdna4) return *FindTarget(is_radv ? "radv-rdna4" : "amd-rdna4");
  if (vendor_id == kAmd && is_rdna3) return *FindTarget(is_radv ? "radv-rdna3" : "amd-rdna3");
  if (vendor_id == kIntel) return *FindTarget("intel");
  if (vendor_id == kQualcomm) return *FindTarget("qualcomm");
  return *FindTarget("generic");
}

}  // namespace coopt
