#include "tests/differential/configurations.hpp"

#include "src/driver/pipeline.hpp"

namespace coopt::differential {
namespace {

// In subgroups of 8, an 8x8 tile takes the registers that one of 16x16 takes in 32 invocations.
Options OnGpu(Options options, const char* name) {
  options.target = FindTarget(name).value();
  for (GpuModel& gpu : options.target.gpus) gpu.subgroup_size = kLavapipeSubgroupSize;
  options.remarks = true;  // They tell what was refused for lack of registers.
  return options;
}

Options Plain(const Program& program, Random& random) {
  Options plain = {.target = FindTarget("unlimited").value(), .target_env = "vulkan1.3"};
  plain.validate = plain.remarks = false;
  plain.check_passes = true;
  plain.assume_bindings_distinct = !program.binds_work_twice && random.Percent(50);
  plain.assume_in_bounds = random.Percent(70);
  plain.fast_math = random.Percent(40);
  return plain;
}

Options Specialized(Options options, const Program& program) {
  for (const auto& [id, value] : program.specializations) {
    options.specializations[id] = std::uint64_t{value};
  }
  return options;
}

std::string AnyPass(Random& random) {
  return std::string(Passes()[1 + random.Below(Passes().size() - 1)].flag);
}

}  // namespace

std::vector<Configuration> Configurations(const Program& program, Random& random) {
  const Options plain = Plain(program, random), specialized = Specialized(plain, program);
  // Only NVIDIA's model reorders where registers are not short.
  const Options on_nvidia = OnGpu(specialized, random.Pick({"nvidia", "nvk"}));
  const Options on_other = OnGpu(random.Percent(70) ? specialized : plain,
                                 random.Pick({"generic", "amd-rdna3", "amd-rdna4", "radv-rdna3",
                                              "radv-rdna4", "intel", "qualcomm"}));

  std::vector<Options> all = {plain, specialized, on_nvidia, on_other};
  for (const PassInfo& pass : Passes().subspan(1)) {
    if (IsForTuning(pass.flag)) continue;
    all.push_back(pass.flag == "--coopt-specialize" ? specialized : plain);
    all.back().passes = {std::string(pass.flag)};
  }
  for (int order = 0; order < 2; ++order) {
    Options options = random.Percent(30) ? on_nvidia : specialized;
    options.specializations.erase(random.Below(4));
    options.assume_bindings_distinct &= random.Percent(80);
    // Most passes find little to do until variables are promoted.
    if (random.Percent(80)) options.passes.emplace_back("--coopt-promote");
    for (std::uint32_t count = 3 + random.Below(8); count > 0; --count) {
      options.passes.push_back(AnyPass(random));
    }
    all.push_back(options);
  }
  all.push_back(random.Pick({plain, specialized, on_nvidia}));
  all.back().rewrite_limit = random.Below(80);

  std::vector<Configuration> configurations;
  configurations.reserve(all.size() + 1);
  for (const Options& options : all) configurations.push_back({options});
  if (random.Percent(program.dialect.shared_spec_id ? 100 : 20)) {
    configurations.push_back({specialized, true});
    configurations.back().options.target = random.Pick(BuiltInTargets());
  }
  return configurations;
}

std::vector<Configuration> TuningConfigurations(const Program& program, Random& random) {
  const Options plain = Plain(program, random), specialized = Specialized(plain, program);
  const auto with = [&](std::vector<std::string> passes) {
    Configuration configuration = {random.Percent(70) ? specialized : plain};
    configuration.options.passes = std::move(passes);
    return configuration;
  };
  const std::string pad = random.Pick(
      {"--coopt-pad", "--coopt-pad=8", "--coopt-pad=16", "--coopt-pad=16", "--coopt-pad=48"});
  const std::string swizzle = "--coopt-swizzle=" + std::to_string(random.Pick({2, 2, 3, 4, 8}));
  const std::string hint = random.Pick({"--coopt-hint-unroll", "--coopt-hint-dont-unroll"});
  const std::string prefetch = "--coopt-prefetch", widen = "--coopt-widen";

  // In the tuner's order.
  std::vector<std::string> together = {hint, widen, pad, prefetch, swizzle};
  if (random.Percent(50)) together.insert(together.begin() + 1, "--coopt");
  std::vector<Configuration> all = {with(together), with({pad}), with({prefetch}), with({widen})};

  std::vector<std::string> mixed;
  for (std::uint32_t count = 2 + random.Below(4); count > 0; --count) {
    mixed.push_back(
        random.Pick({pad, swizzle, hint, prefetch, widen, AnyPass(random), AnyPass(random)}));
  }
  all.push_back(with(mixed));
  if (random.Percent(30)) all.back().options.rewrite_limit = random.Below(60);
  all.push_back({OnGpu(specialized, "nvk")});
  return all;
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
  if (options.assume_bindings_distinct) flags += " --assume-bindings-distinct";
  if (options.fast_math) flags += " --fast-math";
  if (options.rewrite_limit) flags += " --rewrite-limit " + std::to_string(*options.rewrite_limit);
  for (const std::string& pass : options.passes) flags += " " + pass;
  return flags;
}

}  // namespace coopt::differential
