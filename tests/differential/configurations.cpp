#include "tests/differential/configurations.hpp"

namespace coopt::differential {

std::vector<Options> Configurations(const Program& program, Random& random) {
  Options plain = {.target = FindTarget("unlimited").value(), .target_env = "vulkan1.3"};
  plain.validate = plain.remarks = false;
  plain.assume_bindings_alias = program.binds_work_twice;
  plain.assume_in_bounds = random.Percent(70);
  plain.fast_math = random.Percent(40);
  Options specialized = plain;
  for (const auto& [id, value] : program.specializations) {
    specialized.specializations[id] = std::uint64_t{value};
  }
  // Only a GPU's register budget makes reordering worthwhile.
  Options on_gpu = specialized;
  on_gpu.target = FindTarget(random.Pick({"nvidia", "nvidia", "nvidia", "generic"})).value();

  std::vector<Options> all = {plain, specialized, on_gpu};
  for (const PassInfo& pass : Passes().subspan(1)) {
    all.push_back(pass.flag == "--coopt-specialize" ? specialized : plain);
    all.back().passes = {std::string(pass.flag)};
  }
  for (int order = 0; order < 2; ++order) {
    Options options = random.Percent(30) ? on_gpu : specialized;
    options.specializations.erase(random.Below(4));
    options.assume_bindings_alias |= random.Percent(20);
    // Most passes find little to do until variables are promoted.
    if (random.Percent(80)) options.passes.emplace_back("--coopt-promote");
    for (std::uint32_t count = 3 + random.Below(8); count > 0; --count) {
      options.passes.emplace_back(Passes()[1 + random.Below(Passes().size() - 1)].flag);
    }
    all.push_back(options);
  }
  all.push_back(random.Percent(50) ? plain : specialized);
  all.back().rewrite_limit = random.Below(80);
  return all;
}

std::string Flags(const Options& options) {
  std::string flags = "--target " + options.target.name;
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
