#include <algorithm>

#include "coopt/options.hpp"

namespace coopt {
namespace {

constexpr std::uint32_t kNvidia = 0x10DE;
constexpr std::uint32_t kAmd = 0x1002;
constexpr std::uint32_t kIntel = 0x8086;
constexpr std::uint32_t kQualcomm = 0x5143;

}  // namespace

// docs/cost-model.md says where the figures come from.
std::vector<Target> BuiltInTargets() {
  const GpuModel nvidia{.name = "nvidia",
                        .registers = 255,
                        .reserved_registers = 80,
                        .reorders_for_occupancy = 1,
                        .full_occupancy_registers = 40,
                        .merges_barriers = 1,
                        .promotes_variables = 1,
                        .shared_memory_bytes = 49152,
                        .lanes_per_line = 4};
  const GpuModel rdna3{.name = "amd-rdna3",
                       .reserved_registers = 48,
                       .operand_copies = 2,
                       .min_accumulator_bytes = 4,
                       .promotes_variables = 1,
                       .merges_nearby_loads = 1,
                       .unrolled_trips = 32};
  const GpuModel rdna4{.name = "amd-rdna4",
                       .reserved_registers = 48,
                       .promotes_variables = 1,
                       .merges_nearby_loads = 1,
                       .unrolled_trips = 32};
  const GpuModel intel{
      .name = "intel", .registers = 128, .subgroup_size = 16, .is_uncalibrated = 1, .banks = 16};
  const GpuModel qualcomm{
      .name = "qualcomm", .registers = 192, .subgroup_size = 64, .is_uncalibrated = 1};
  // Any compiler may get its output, so it counts on none.
  Target generic{"generic", {nvidia, rdna3, rdna4}};
  for (GpuModel& gpu : generic.gpus) gpu.promotes_variables = 0;
  return {
      generic,           {nvidia.name, {nvidia}}, {rdna3.name, {rdna3}},      {rdna4.name, {rdna4}},
      {"unlimited", {}}, {intel.name, {intel}},   {qualcomm.name, {qualcomm}}};
}

std::optional<Target> FindTarget(std::string_view name) {
  for (Target& target : BuiltInTargets()) {
    if (target.name == name) return std::move(target);
  }
  return std::nullopt;
}

Target TargetForDevice(std::uint32_t vendor_id, std::uint32_t device_id,
                       std::string_view device_name) {
  const auto mentions = [&](std::initializer_list<std::string_view> chips) {
    return std::ranges::any_of(
        chips, [&](auto chip) { return device_name.find(chip) != std::string_view::npos; });
  };
  // RADV names the chip. For AMD's own drivers, the discrete chips' PCI ids tell.
  const bool is_rdna4 =
      mentions({"GFX12", "NAVI4"}) || (device_id >= 0x7550 && device_id <= 0x759F);
  const bool is_rdna3 = mentions({"GFX11", "NAVI3", "PHOENIX", "STRIX"}) ||
                        (device_id >= 0x7440 && device_id <= 0x749F);
  if (vendor_id == kNvidia) return *FindTarget("nvidia");
  if (vendor_id == kAmd && is_rdna4) return *FindTarget("amd-rdna4");
  if (vendor_id == kAmd && is_rdna3) return *FindTarget("amd-rdna3");
  if (vendor_id == kIntel) return *FindTarget("intel");
  if (vendor_id == kQualcomm) return *FindTarget("qualcomm");
  return *FindTarget("generic");
}

}  // namespace coopt
