#include "tests/differential/properties.hpp"

#include <algorithm>
#include <set>
#include <spirv-tools/libspirv.hpp>
#include <stdexcept>
#include <utility>

namespace coopt::differential {
namespace {

std::set<Line> InterfaceOf(const Words& words, const Options& options) {
  using enum spv::Op;
  constexpr std::size_t kWordsUpToVariables = 4;  // The model, the function and a short name.
  std::set<Line> interface;
  std::set<std::uint32_t> open_constants;
  std::vector<Line> entry_points;
  const Listing listing(words);
  for (const Line& line : listing.lines) {
    const spv::Op opcode = line.opcode;
    bool counts = opcode == OpCapability || opcode == OpExtension || opcode == OpMemoryModel ||
                  opcode == OpExecutionMode || opcode == OpMemberDecorate;
    if (opcode == OpEntryPoint) {
      entry_points.push_back(line);
      interface.insert(
          {opcode, {line.operands.begin(), line.operands.begin() + kWordsUpToVariables}});
    } else if (opcode == OpDecorate) {
      const spv::Decoration kind{line[1]};
      const bool is_open =
          kind == spv::Decoration::SpecId && !options.specializations.contains(line[2]);
      if (is_open) open_constants.insert(line[0]);
      counts = is_open || kind == spv::Decoration::Binding || kind == spv::Decoration::Coherent ||
               kind == spv::Decoration::DescriptorSet || kind == spv::Decoration::BuiltIn;
    } else if (opcode == OpSpecConstant) {
      counts = open_constants.contains(line[1]);
    } else if (opcode == OpVariable) {
      const spv::StorageClass storage{line[2]};
      if (storage == spv::StorageClass::Function || storage == spv::StorageClass::Private ||
          storage == spv::StorageClass::Workgroup) {
        continue;
      }
      for (const Line& entry_point : entry_points) {
        const auto variables = std::span(entry_point.operands).subspan(kWordsUpToVariables);
        if (std::ranges::count(variables, line[1]) == 0) continue;
        interface.insert({opcode, {line[0], line[1], line[2], entry_point[1]}});
      }
    }
    if (counts) interface.insert(line);
  }
  return interface;
}

// The validator allows matrices only under the Vulkan memory model, though drivers take IREE's
// modules without it. This lets it check all the rest.
Words UnderVulkanModel(const Words& words) {
  using enum spv::Op;
  constexpr auto kVulkan = static_cast<std::uint32_t>(spv::MemoryModel::Vulkan);
  Listing listing(words);
  if (std::exchange((*std::ranges::find(listing.lines, OpMemoryModel, &Line::opcode))[1],
                    kVulkan) == kVulkan) {
    return words;
  }
  std::erase_if(listing.lines, [](const Line& line) {
    return line.opcode == OpDecorate && spv::Decoration{line[1]} == spv::Decoration::Coherent;
  });
  for (const spv::Capability capability :
       {spv::Capability::VulkanMemoryModel, spv::Capability::VulkanMemoryModelDeviceScope}) {
    listing.InsertBefore(OpCapability, {OpCapability, {static_cast<std::uint32_t>(capability)}});
  }
  return listing.ToWords();
}

}  // namespace

void RequireValid(const Words& module) {
  const Words words = UnderVulkanModel(module);
  std::string complaint;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  tools.SetMessageConsumer([&](auto, auto, auto, const char* message) { complaint += message; });
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  if (!tools.Validate(words.data(), words.size(), options)) {
    throw std::runtime_error("the module is invalid: " + complaint);
  }
}

void RequireSameInterface(const Words& input, const Words& output, const Options& options,
                          bool may_grow) {
  const std::set<Line> before = InterfaceOf(input, options), after = InterfaceOf(output, options);
  if (may_grow ? !std::ranges::includes(after, before) : after != before) {
    throw std::runtime_error("the interface changed");
  }
}

void RequireSameBytesAgain(const Words& input, const Words& output, const Options& options) {
  Options other = options;
  other.remarks = !options.remarks;
  other.check_passes = false;
  if (Optimize(input, other).words != output) {
    throw std::runtime_error("equal input gave other bytes");
  }
}

void RequireNoSecondChange(const Words& output, const Options& options) {
  const Result result = Optimize(output, options);
  if (!result.ok()) throw std::runtime_error("a second run fails: " + result.error);
  if (result.words != output) throw std::runtime_error("a second run changed the module");
}

}  // namespace coopt::differential
