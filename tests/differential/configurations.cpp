#include "tests/differential/configurations.hpp"

namespace coopt::differential {
namespace {

// In subgroups of 8, an 8x8 tile takes the registers that one of 16x16 takes in 32 invocations.
Options OnGpu(Options options, const char* name) {
  options.target = FindTarget(name).value();
  for (GpuModel& gpu : options.target.gpus) gpu.subgroup_size = kLavapipeSubgroupSize;
  options.remarks = true;  // They tell what was refused for lack of registers.
  return options;
}

}  // namespace

std::vector<Configuration> Configurations(const Program& program, Random& random) {
  Options plain = {.target = FindTarget("unlimited").value(), .target_env = "vulkan1.3"};
  plain.validate = plain.remarks = false;
  plain.check_passes = true;
  plain.assume_bindings_alias = program.binds_work_twice;
  plain.assume_in_bounds = random.Percent(70);
  plain.fast_math = random.Percent(40);
  Options specialized = plain;
  for (const auto& [id, value] : program.specializations) {
    specialized.specializations[id] = std::uint64_t{value};
  }
  // Only NVIDIA's model reorders where registers are not short.
  const Options on_nvidia = OnGpu(specialized, "nvidia");
  const Options on_other =
      OnGpu(random.Percent(70) ? specialized : plain,
            random.Pick({"generic", "amd-rdna3", "amd-rdna4", "intel", "qualcomm"}));

  std::vector<Options> all = {plain, specialized, on_nvidia, on_other};
  for (const PassInfo& pass : Passes().subspan(1)) {
    all.push_back(pass.flag == "--coopt-specialize" ? specialized : plain);
    all.back().passes = {std::string(pass.flag)};
  }
  for (int order = 0; order < 2; ++order) {
    Options options = random.Percent(30) ? on_nvidia : specialized;
    options.specializations.erase(random.Below(4));
    options.assume_bindings_alias |= random.Percent(20);
    // Most passes find little to do until variables are promoted.
    if (random.Percent(80)) options.passes.emplace_back("--coopt-promote");
    for (std::uint32_t count = 3 + random.Below(8); count > 0; --count) {
      options.passes.emplace_back(Passes()[1 + random.Below(Passes().size() - 1)].flag);
    }
    all.push_back(options);
  }
  all.push_back(random.Pick({plain, specialized, on_nvidia}));
  all.back().rewrite_limit = random.Below(80);

  std::vector<Configuration> configurations;
  configurations.reserve(all.size() + 1);
  for (const Options& options : all) configurations.push_back({options});
  if (random.Percent(program.dialect.shared_spec_id ? 100 : 20)) {
    specialized.target = random.Pick(BuiltInTargets());
    configurations.push_back({specialized, true});
  }
  return configurations;
}

std::string Flags(const Configuration& configuration) {
  const Options& options = configuration.options;
  std::string flags = "--target " + options.target.name;
  if (configuration.through_layer) {
    flags = "layer " + flags;
  } else if (!options.target.gpus.empty()) {
    flags += " --subgroup-size " + std::to_string(kLavapipeSubgroupSize);
  }
  for (const auto& [id, value] : options.specializations) {
    flags += " --spec " + std::to_string(id) + "=" + std::to_string(std::get<std::uint64_t>(value));
  }
  if (options.assume_in_bounds) flags += " --assume-in-bounds";
  if (options.assume_bindings_alias) flags += " --assume-bindings-alias";
  if (options.fast_math) flags += " --fast-math";
  if (options.rewrite_limit) flags += " --rewrite-limit " + std::to_string(*options.rewrite_limit);
  for (const std::string& pass : options.passes) flags += " " + pass;
  return flags;
}

}  // namespace coopt::differential
