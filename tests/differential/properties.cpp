#include "tests/differential/properties.hpp"

#include <set>
#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp11>
#include <stdexcept>

namespace coopt::differential {
namespace {

std::vector<Words> SplitIntoInstructions(const Words& words) {
  std::vector<Words> instructions;
  for (auto at = words.begin() + 5; at != words.end(); at += *at >> 16) {
    instructions.emplace_back(at, at + (*at >> 16))[0] &= 0xFFFF;
  }
  return instructions;
}

std::set<Words> InterfaceOf(const Words& words, const Options& options) {
  using enum spv::Op;
  std::set<Words> interface;
  std::set<std::uint32_t> open_constants;
  Words entry_point;
  for (const Words& instruction : SplitIntoInstructions(words)) {
    const spv::Op opcode{instruction[0]};
    bool counts = opcode == OpCapability || opcode == OpExtension || opcode == OpMemoryModel ||
                  opcode == OpExecutionMode || opcode == OpMemberDecorate;
    if (opcode == OpEntryPoint) {
      entry_point = instruction;
    } else if (opcode == OpDecorate) {
      const spv::Decoration kind{instruction[2]};
      const bool is_open =
          kind == spv::Decoration::SpecId && !options.specializations.contains(instruction[3]);
      if (is_open) open_constants.insert(instruction[1]);
      counts = is_open || kind == spv::Decoration::Binding ||
               kind == spv::Decoration::DescriptorSet || kind == spv::Decoration::BuiltIn;
    } else if (opcode == OpSpecConstant) {
      counts = open_constants.contains(instruction[2]);
    } else if (opcode == OpVariable) {
      const spv::StorageClass storage{instruction[3]};
      counts = storage != spv::StorageClass::Function && storage != spv::StorageClass::Private &&
               storage != spv::StorageClass::Workgroup &&
               std::ranges::count(entry_point, instruction[2]) != 0;
    }
    if (counts) interface.insert(instruction);
  }
  entry_point.resize(5);  // The model, the function and the name "main".
  interface.insert(entry_point);
  return interface;
}

}  // namespace

void RequireValid(const Words& words) {
  std::string complaint;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  tools.SetMessageConsumer([&](auto, auto, auto, const char* message) { complaint += message; });
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  if (!tools.Validate(words.data(), words.size(), options)) {
    throw std::runtime_error("the module is invalid: " + complaint);
  }
}

void RequireSameInterface(const Words& input, const Words& output, const Options& options) {
  if (InterfaceOf(input, options) != InterfaceOf(output, options)) {
    throw std::runtime_error("the interface changed");
  }
}

void RequireStable(const Words& input, const Words& output, const Options& options) {
  Options talkative = options;
  talkative.remarks = true;
  if (Optimize(input, talkative).words != output) {
    throw std::runtime_error("equal input gave other bytes");
  }
  if (options.passes.empty() && !options.rewrite_limit &&
      Optimize(output, options).words != output) {
    throw std::runtime_error("a second run changed the module");
  }
}

}  // namespace coopt::differential
