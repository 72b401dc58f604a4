#include "src/runner/check/targets.hpp"

#include "coopt/options.hpp"

namespace coopt::runner {

SimulatedGpu SimulatedGpuOf(const std::string& target) {
  using simulator::Banks, simulator::Mapping;
  constexpr std::uint32_t kMostInvocations = 1024, kSharedBytesOnRadv = 65536;
  SimulatedGpu gpu = {"nvidia"};
  if (target.ends_with("rdna3")) gpu = {"amd-rdna3", Banks::kRdna3, Mapping::kStrided};
  if (target.ends_with("rdna4")) gpu = {"amd-rdna4", Banks::kRdna4, Mapping::kRdna4};
  const std::vector<GpuModel> models = FindTarget(target).value().gpus;
  if (models.size() != 1) return gpu;
  simulator::Limits& limits = gpu.limits.emplace();
  limits = {target, target.starts_with("radv") ? kSharedBytesOnRadv : models[0].shared_memory_bytes,
            kMostInvocations};
  if (gpu.mapping) limits.shapes = {{16, 16, 16}};
  if (target == "nvk")
    limits.shapes = {{16, 16, 16}, {16, 8, 16}, {16, 8, 8}, {8, 8, 16}, {16, 16, 32}, {16, 8, 32}};
  if (target == "nvidia") limits.shapes = {{16, 8, 8}};
  limits.takes_multiples = target == "nvidia";
  return gpu;
}

}  // namespace coopt::runner
