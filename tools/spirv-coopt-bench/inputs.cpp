#include "tools/spirv-coopt-bench/inputs.hpp"

#include <algorithm>
#include <random>
#include <set>
#include <utility>

#include "src/formats/contents.hpp"
#include "src/formats/recording_files.hpp"
#include "src/io/file.hpp"
#include "src/io/module.hpp"
#include "src/io/spec.hpp"
#include "src/ir/number_text.hpp"
#include "tools/spirv-coopt-bench/console.hpp"

namespace coopt::bench {
namespace {

using formats::Workload;
using runner::Error;
using runner::Scalar;
using runner::Variant;

std::vector<std::string> SplitAtCommas(const std::string& text) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == ',') {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  for (std::string& part : parts) part = io::Trim(part);
  return parts;
}

std::array<std::uint32_t, 3> ParseGroups(const std::string& text) {
  std::array<std::uint32_t, 3> groups = {1, 1, 1};
  const std::vector<std::string> parts = SplitAtCommas(text);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::uint64_t count = ir::ParseNumber(Scalar::kU32, parts[i]).value_or(0);
    if (i == groups.size() || count == 0) {
      throw Error("--groups takes one to three positive integers, not '" + text + "'");
    }
    groups[i] = static_cast<std::uint32_t>(count);
  }
  return groups;
}

// Standard input can be read only once.
const runner::Words& WordsOf(const std::string& path, const Arguments& arguments) {
  static std::map<std::string, runner::Words> modules;
  if (!modules.contains(path)) modules[path] = io::ReadModule(path, arguments.optimizer.target_env);
  return modules.at(path);
}

// "M=4096", or "size[1]=8" for an element of an array or a vector.
formats::Value NamedPush(const std::string& part, const reflect::Layout& layout) {
  const std::string name = io::Trim(part.substr(0, part.find('=')));
  const std::string text = io::Trim(part.substr(part.find('=') + 1));
  std::string names;
  for (const reflect::Field& field : layout.fields) {
    if (field.name.empty() || field.pointee) continue;
    names += (names.empty() ? "" : ", ") + field.name + (field.count > 1 ? "[]" : "");
    for (std::uint64_t i = 0; i < field.count && name.starts_with(field.name); ++i) {
      if (name != field.name + (field.count > 1 ? "[" + std::to_string(i) + "]" : "")) continue;
      const auto bits = ir::ParseNumber(field.type, text);
      if (!bits)
        throw Error("--push: " + name + " is " + Name(field.type) + " and cannot hold '" + text +
                    "'");
      return {field.type, *bits, field.offset + i * field.stride};
    }
  }
  throw Error("--push: " + (names.empty()
                                ? "the module names no push constant; give the words in order"
                                : "the module has no '" + name + "', only " + names));
}

void OverlayPush(const Arguments& arguments, Workload& workload) {
  workload.push = formats::PlaceValues(workload.push);
  std::uint64_t offset = 0;
  for (const std::string& part : SplitAtCommas(arguments.push)) {
    if (part.find('=') != std::string::npos) {
      const runner::Words& words = WordsOf(arguments.first_module, arguments);
      const auto module =
          reflect::Reflect(words, ResolveSettings(workload, words).spec, workload.entry_point);
      workload.push.push_back(NamedPush(part, module.push_constants));
    } else {
      const auto word = ir::ParseWord(part);
      if (!word) throw Error("--push: '" + part + "' is no 32-bit integer or float");
      workload.push.push_back({.bits = *word, .offset = offset});
    }
    offset = *workload.push.back().offset + SizeOf(workload.push.back().type);
  }
}

runner::Constants ConstantsOf(const Arguments& arguments) {
  using enum runner::Constants;
  if (arguments.late_spec) return kNone;
  return arguments.final_spec || !arguments.workload.empty() ? kAll : kGiven;
}

// The layer knows that robustness is off and that the constants are final. Whoever asks for other
// passes or targets, or for open constants, knows that the layer would not.
void PointOutTheLayersModule(const Arguments& arguments, const Workload& workload,
                             const vulkan::DeviceInfo& device, const runner::Words& original,
                             const Variant& ours) {
  if (arguments.late_spec || !arguments.optimizer.passes.empty() ||
      ours.made_for->target != runner::OwnTarget(device)) {
    return;
  }
  Options options = OptimizerOptions(arguments, runner::OwnTarget(device));
  const bool lacks_bounds = !std::exchange(options.assume_in_bounds, true);
  const bool lacks_constants = ConstantsOf(arguments) != runner::Constants::kAll &&
                               ResolveSettings(workload, original).spec.size() !=
                                   reflect::ReflectSpecConstants(original).size();
  if (!lacks_bounds && !lacks_constants) return;
  if (!lacks_constants && OptimizeForLaunch(original, options, runner::Constants::kAll, workload,
                                            ours.made_for->subgroup_size)
                                  .words == ours.words) {
    return;
  }
  Complain("note", std::string("for the module that the layer makes of this pipeline, add") +
                       (lacks_bounds ? " --assume-in-bounds" : "") +
                       (lacks_constants ? " --final-spec" : ""));
}

}  // namespace

runner::DeviceChoice DeviceChoiceOf(const Arguments& arguments,
                                    const std::set<std::string>& robustness) {
  return {.which = arguments.device,
          .validate = arguments.validate,
          .timeout = arguments.timeout,
          .robustness = robustness,
          .notify = Complain};
}

void WarnOfUnused(const Workload& workload, const std::vector<Variant>& variants) {
  std::set<std::uint32_t> ids;
  std::set<reflect::Slot> slots;
  std::uint64_t push_bytes = 0;
  for (const Variant& variant : variants) {
    const reflect::ModuleInfo module = reflect::Reflect(
        variant.words, ResolveSettings(workload, variant.words).spec, workload.entry_point);
    for (const auto& [id, constant] : module.spec_constants) ids.insert(id);
    for (const reflect::Resource& resource : module.resources) slots.insert(resource.slot);
    push_bytes = std::max(push_bytes, (module.push_constants.size + 3) / 4 * 4);
  }
  for (const auto& [id, setting] : workload.spec) {
    if (!ids.contains(id)) Complain("warning", "the module has no constant " + std::to_string(id));
  }
  for (const formats::BufferDescription& buffer : workload.buffers) {
    for (const reflect::Slot& slot : buffer.slots) {
      if (slots.contains({slot.set, slot.binding})) continue;
      Complain("warning", buffer.place + ": the module does not use " + Describe(slot));
    }
  }
  if (formats::PackValues(workload.push).size() > push_bytes) {
    Complain("warning",
             "the module takes only " + std::to_string(push_bytes) + " bytes of push constants");
  }
}

Workload ReadWorkload(const Arguments& arguments) {
  Workload workload;
  if (!arguments.workload.empty()) {
    workload = formats::ReadWorkloadFile(arguments.workload);
  }
  if (!arguments.groups.empty()) workload.groups = ParseGroups(arguments.groups);
  const io::Specs specs = io::ParseSpecs(arguments.specs);
  const auto values =
      specs.by_name.empty()
          ? specs.by_id
          : formats::ResolveNames(specs, WordsOf(arguments.first_module, arguments));
  for (const auto& [id, text] : values) workload.spec[id] = {text, "", "--spec"};
  if (!arguments.entry_point.empty()) workload.entry_point = arguments.entry_point;
  if (!arguments.push.empty()) OverlayPush(arguments, workload);
  if (workload.subgroup_size == 0 && !workload.open_subgroup_size)
    workload.subgroup_size = arguments.default_subgroup_size;
  workload.subgroup_size = arguments.subgroup_size.value_or(workload.subgroup_size);
  workload.seed = arguments.seed.value_or(workload.seed);
  for (const std::string& given : arguments.special) {
    const std::size_t equals = given.rfind('=');
    for (const std::string& text : SplitAtCommas(given.substr(equals + 1))) {
      const auto bits = ir::ParseNumber(Scalar::kF64, text);
      if (!bits) throw Error("--special: '" + text + "' is no number, inf, -inf or nan");
      workload.special[equals == std::string::npos ? "" : io::Trim(given.substr(0, equals))]
          .push_back(Decode(Scalar::kF64, *bits));
    }
  }
  if (arguments.absolute_tolerance || arguments.relative_tolerance) {
    const formats::Tolerance given = workload.tolerance.value_or(formats::Tolerance());
    workload.tolerance = {arguments.absolute_tolerance.value_or(given.absolute),
                          arguments.relative_tolerance.value_or(given.relative)};
  }
  return workload;
}

std::map<std::string, std::string> ExpectedFiles(const Arguments& arguments) {
  std::map<std::string, std::string> files;
  for (const std::string& given : arguments.expected) {
    const std::size_t equals = given.find('=');
    if (equals == std::string::npos)
      throw Error("--expect takes NAME=FILE.npy, not '" + given + "'");
    if (!files.emplace(io::Trim(given.substr(0, equals)), given.substr(equals + 1)).second)
      throw Error("--expect names a buffer twice: " + given);
  }
  return files;
}

Arguments ResolveTargets(Arguments arguments, const runner::DeviceReport& device) {
  const std::string& own = device.own_target;
  for (std::string& target : arguments.targets) {
    if (target != kAutoTarget) continue;
    target = own;
    Complain("note", "--target auto chose " + target + " for " + device.label.name);
  }
  if (std::ranges::count(arguments.targets, own) == 0) {
    Complain("note", "the target is " + arguments.targets[0] +
                         ", but --target auto and the layer " + "choose " + own + " for " +
                         device.label.name);
  }
  return arguments;
}

runner::TimingOptions TimingOptions(const Arguments& arguments) {
  return {arguments.seconds.value_or(arguments.short_suite ? 1 : 5), std::random_device()()};
}

Options OptimizerOptions(const Arguments& arguments, const std::string& target) {
  Options options = arguments.optimizer;
  options.target = FindTarget(target).value();
  return options;
}

Variant ReadVariant(const std::string& path, const Arguments& arguments) {
  Variant variant = {io::InputName(path), WordsOf(path, arguments)};
  RequireValid(variant, arguments.optimizer);
  return variant;
}

runner::CandidateOptions CandidateOptionsOf(const Arguments& arguments) {
  const Options& options = arguments.optimizer;
  Recipe shared = {.final_spec = arguments.final_spec,
                   .assume_in_bounds = options.assume_in_bounds,
                   .fast_math = options.fast_math};
  if (options.assume_bindings_distinct) shared.assume_bindings_distinct = true;
  return {.shared = shared,
          .targets = arguments.targets,
          .passes = options.passes,
          .validation = options};
}

std::vector<Variant> OptimizeForTargets(const runner::Words& original, const Arguments& arguments,
                                        const Workload& workload, std::uint32_t subgroup_size) {
  std::vector<Variant> variants;
  for (const std::string& target : arguments.targets) {
    variants.push_back(OptimizeForLaunch(original, OptimizerOptions(arguments, target),
                                         ConstantsOf(arguments), workload, subgroup_size));
    if (arguments.targets.size() > 1) variants.back().name += " " + target;
  }
  return variants;
}

std::vector<Variant> ReadVariants(const Arguments& arguments, const Workload& workload,
                                  const vulkan::DeviceInfo& device) {
  return ReadVariants(arguments, workload, [&](const runner::Words& original) {
    const Arguments resolved = ResolveTargets(arguments, device);
    std::vector<Variant> variants = OptimizeForTargets(
        original, resolved, workload, runner::SubgroupSizeOfLaunch(original, workload, device));
    if (variants.size() != 1) return variants;
    if (resolved.targets != arguments.targets) variants[0].name += " " + resolved.targets[0];
    PointOutTheLayersModule(arguments, workload, device, original, variants[0]);
    return variants;
  });
}

std::vector<Variant> ReadVariants(
    const Arguments& arguments, const Workload& workload,
    const std::function<std::vector<Variant>(const runner::Words&)>& optimize) {
  std::vector<Variant> variants = {ReadVariant(arguments.first_module, arguments)};
  if (!arguments.second_module.empty()) {
    variants.push_back(ReadVariant(arguments.second_module, arguments));
  }
  WarnOfUnused(workload, variants);
  const runner::Words original = variants[0].words;
  if (arguments.second_module.empty()) {
    ShowProgress("optimizing", false);
    std::ranges::move(optimize(original), std::back_inserter(variants));
  }
  if (!arguments.labels.empty()) {
    if (arguments.labels.size() != 2) throw Error("--names takes two names, as in before,after");
    for (const std::size_t i : {0, 1}) variants[i].name = arguments.labels[i];
  }
  if (arguments.stock) {
    ShowProgress("optimizing with spirv-opt -O", false);
    variants.insert(variants.begin() + 1, runner::OptimizeWithStock(original, arguments.optimizer));
  }
  return variants;
}

}  // namespace coopt::bench
