#include "tools/spirv-coopt-bench/inputs.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "src/runner/contents.hpp"
#include "src/runner/literal.hpp"
#include "tools/common/file.hpp"
#include "tools/common/module.hpp"
#include "tools/common/spec.hpp"
#include "tools/spirv-coopt-bench/console.hpp"

namespace coopt::bench {
namespace {

using runner::Error;
using runner::Scalar;
using runner::Variant;
using runner::Workload;

std::vector<std::string> SplitAtCommas(const std::string& text) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == ',') {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  for (std::string& part : parts) {
    part.erase(part.find_last_not_of(' ') + 1);
    part.erase(0, part.find_first_not_of(' '));
  }
  return parts;
}

std::array<std::uint32_t, 3> ParseGroups(const std::string& text) {
  std::array<std::uint32_t, 3> groups = {1, 1, 1};
  const std::vector<std::string> parts = SplitAtCommas(text);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::uint64_t count = runner::ParseLiteral(Scalar::kU32, parts[i]).value_or(0);
    if (i == groups.size() || count == 0) {
      throw Error("--groups takes one to three positive integers, not '" + text + "'");
    }
    groups[i] = static_cast<std::uint32_t>(count);
  }
  return groups;
}

void OverlayPush(const std::string& text, Workload& workload) {
  workload.push = runner::PlaceValues(workload.push);
  std::uint64_t offset = 0;
  for (const std::string& part : SplitAtCommas(text)) {
    const auto word = runner::ParseWord(part);
    if (!word) throw Error("--push: '" + part + "' is no 32-bit integer or float");
    workload.push.push_back({.bits = *word, .offset = offset});
    offset += 4;
  }
}

}  // namespace

void WarnOfUnused(const Workload& workload, const std::vector<Variant>& variants) {
  std::set<std::uint32_t> ids;
  std::set<vulkan::Slot> slots;
  std::uint64_t push_bytes = 0;
  for (const Variant& variant : variants) {
    const vulkan::ModuleInfo module = vulkan::Reflect(
        variant.words, ResolveSettings(workload, variant.words).spec, workload.entry_point);
    for (const auto& [id, constant] : module.spec_constants) ids.insert(id);
    for (const vulkan::Resource& resource : module.resources) slots.insert(resource.slot);
    push_bytes = std::max(push_bytes, (module.push_constants.size + 3) / 4 * 4);
  }
  for (const auto& [id, setting] : workload.spec) {
    if (!ids.contains(id)) Complain("warning", "the module has no constant " + std::to_string(id));
  }
  for (const runner::BufferDescription& buffer : workload.buffers) {
    for (const vulkan::Slot& slot : buffer.slots) {
      if (slots.contains({slot.set, slot.binding})) continue;
      Complain("warning", buffer.place + ": the module does not use " + Describe(slot));
    }
  }
  if (runner::PackValues(workload.push).size() > push_bytes) {
    Complain("warning",
             "the module takes only " + std::to_string(push_bytes) + " bytes of push constants");
  }
}

Workload ReadWorkload(const Arguments& arguments) {
  Workload workload;
  if (!arguments.workload.empty()) {
    workload = runner::ParseWorkload(io::ReadFile(arguments.workload), arguments.workload);
  }
  if (!arguments.groups.empty()) workload.groups = ParseGroups(arguments.groups);
  if (!arguments.push.empty()) OverlayPush(arguments.push, workload);
  for (const auto& [id, text] : io::ParseSpecs(arguments.specs))
    workload.spec[id] = {text, "", "--spec"};
  if (!arguments.entry_point.empty()) workload.entry_point = arguments.entry_point;
  workload.subgroup_size = arguments.subgroup_size.value_or(workload.subgroup_size);
  workload.seed = arguments.seed.value_or(workload.seed);
  if (arguments.absolute_tolerance || arguments.relative_tolerance) {
    const runner::Tolerance given = workload.tolerance.value_or(runner::Tolerance());
    workload.tolerance = {arguments.absolute_tolerance.value_or(given.absolute),
                          arguments.relative_tolerance.value_or(given.relative)};
  }
  return workload;
}

Arguments ResolveTargets(Arguments arguments, const vulkan::DeviceInfo& device) {
  for (std::string& target : arguments.targets) {
    if (target != kAutoTarget) continue;
    target =
        TargetForDevice(device.properties.vendorID, device.properties.deviceID, device.name).name;
    Complain("note", "--target auto chose " + target + " for " + device.name);
  }
  return arguments;
}

runner::TimingOptions TimingOptions(const Arguments& arguments) {
  return {arguments.seconds.value_or(arguments.short_suite ? 1 : 5), std::random_device()()};
}

Options OptimizerOptions(const Arguments& arguments, const std::string& target) {
  return {.passes = arguments.passes,
          .target = FindTarget(target).value(),
          .assume_in_bounds = arguments.assume_in_bounds,
          .assume_bindings_alias = arguments.assume_bindings_alias,
          .fast_math = arguments.fast_math};
}

Variant ReadVariant(const std::string& path) {
  Variant variant = {io::InputName(path), io::ReadModule(path)};
  RequireValid(variant);
  return variant;
}

std::vector<Variant> ReadVariants(const Arguments& arguments, const Workload& workload,
                                  const vulkan::DeviceInfo& device) {
  std::vector<Variant> variants = {ReadVariant(arguments.first_module)};
  if (!arguments.second_module.empty()) variants.push_back(ReadVariant(arguments.second_module));
  WarnOfUnused(workload, variants);
  const runner::Words original = variants[0].words;
  if (arguments.second_module.empty()) {
    ShowProgress("optimizing", false);
    const vulkan::SpecValues fixed =
        arguments.late_spec ? vulkan::SpecValues() : ResolveSettings(workload, original).spec;
    const std::vector<std::string> targets = ResolveTargets(arguments, device).targets;
    for (const std::string& target : targets) {
      variants.push_back(
          runner::OptimizeWithCoopt(original, OptimizerOptions(arguments, target), fixed));
      if (targets.size() > 1 || targets != arguments.targets) variants.back().name += " " + target;
    }
  }
  if (!arguments.labels.empty()) {
    if (arguments.labels.size() != 2) throw Error("--names takes two names, as in before,after");
    for (const std::size_t i : {0, 1}) variants[i].name = arguments.labels[i];
  }
  if (arguments.stock) {
    ShowProgress("optimizing with spirv-opt -O", false);
    variants.insert(variants.begin() + 1, runner::OptimizeWithStock(original));
  }
  return variants;
}

}  // namespace coopt::bench
