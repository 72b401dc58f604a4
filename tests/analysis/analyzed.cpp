#include "tests/analysis/analyzed.hpp"

#include <regex>
#include <set>
#include <sstream>

#include "coopt/coopt.hpp"
#include "src/ir/binary.hpp"
#include "src/ir/block_order.hpp"
#include "tests/support/compile.hpp"

namespace coopt::test {
namespace {

constexpr const char* kPreamble = R"(
  OpCapability Shader
  OpCapability GroupNonUniformArithmetic
  OpCapability VulkanMemoryModel
  OpCapability CooperativeMatrixKHR
  OpExtension "SPV_KHR_cooperative_matrix"
  OpMemoryModel Logical Vulkan
  OpEntryPoint GLCompute %main "main" %a %a_again %b %shared %other_shared %push
      %subgroup_in %lane_in %local_in
  OpExecutionMode %main LocalSize 16 1 1
)";

constexpr const char* kTypes = R"(
  OpDecorate %floats ArrayStride 4
  OpDecorate %buffer Block
  OpMemberDecorate %buffer 0 Offset 0
  OpDecorate %pair Block
  OpMemberDecorate %pair 0 Offset 0
  OpMemberDecorate %pair 1 Offset 4
  OpDecorate %a DescriptorSet 0
  OpDecorate %a Binding 0
  OpDecorate %a_again DescriptorSet 0
  OpDecorate %a_again Binding 0
  OpDecorate %b DescriptorSet 0
  OpDecorate %b Binding 1
  OpDecorate %subgroup_in BuiltIn SubgroupId
  OpDecorate %lane_in BuiltIn SubgroupLocalInvocationId
  OpDecorate %local_in BuiltIn LocalInvocationIndex
  %void = OpTypeVoid
  %procedure = OpTypeFunction %void
  %bool = OpTypeBool
  %uint = OpTypeInt 32 0
  %float = OpTypeFloat 32
)";

constexpr const char* kGlobals = R"(
  %half = OpConstant %float 0.5
  %tile = OpTypeCooperativeMatrixKHR %float %3 %8 %8 %2
  %halves = OpConstantComposite %tile %half
  %floats = OpTypeRuntimeArray %float
  %array = OpTypeArray %float %4096
  %buffer = OpTypeStruct %floats
  %pair = OpTypeStruct %uint %uint
  %to_buffer = OpTypePointer StorageBuffer %buffer
  %in_buffer = OpTypePointer StorageBuffer %float
  %to_array = OpTypePointer Workgroup %array
  %in_shared = OpTypePointer Workgroup %float
  %to_pair = OpTypePointer PushConstant %pair
  %in_push = OpTypePointer PushConstant %uint
  %input = OpTypePointer Input %uint
  %a = OpVariable %to_buffer StorageBuffer
  %a_again = OpVariable %to_buffer StorageBuffer
  %b = OpVariable %to_buffer StorageBuffer
  %shared = OpVariable %to_array Workgroup
  %other_shared = OpVariable %to_array Workgroup
  %push = OpVariable %to_pair PushConstant
  %subgroup_in = OpVariable %input Input
  %lane_in = OpVariable %input Input
  %local_in = OpVariable %input Input
  %main = OpFunction %void None %procedure
  %entry = OpLabel
  %x_at = OpAccessChain %in_push %push %0
  %y_at = OpAccessChain %in_push %push %1
  %x = OpLoad %uint %x_at
  %y = OpLoad %uint %y_at
  %subgroup = OpLoad %uint %subgroup_in
  %lane = OpLoad %uint %lane_in
  %local = OpLoad %uint %local_in
  %agree = OpIEqual %bool %x %y
)";

Words AssembleWithNames(const Source& source) {
  // To the assembler, %8 would be the id 8.
  const std::string rest =
      std::regex_replace(kGlobals + source.code + "\nOpReturn\nOpFunctionEnd\n" + source.functions,
                         std::regex("%([0-9])"), "%_$1");
  std::set<std::string> mentioned;
  std::istringstream words(rest);
  for (std::string word; words >> word;) {
    if (word.starts_with('%')) mentioned.insert(word.substr(1));
  }
  std::string names;
  std::string constants;
  for (const std::string& name : mentioned) {
    names += "OpName %" + name + " \"" + name + "\"\n";
    if (name.starts_with('_')) {
      constants += "%" + name + " = OpConstant %uint " + name.substr(1) + "\n";
    }
  }
  return Assemble(kPreamble + names + kTypes + constants + rest);
}

}  // namespace

Analyzed::Analyzed(const Source& source) {
  const Words words = AssembleWithNames(source);
  if (const Result result = Optimize(words, {.passes = {"--coopt-specialize"}}); !result.ok()) {
    throw std::invalid_argument(result.error);
  }
  module_ = ir::Read(words, SPV_ENV_UNIVERSAL_1_6);
  for (const ir::Instruction* name : module_->names) {
    if (name->Is(ir::Op::OpName)) ids_[name->Text(ir::kName)] = (*name)[ir::kTarget];
  }
  ir::Function& main = module_->functions.front();
  ir::OrderBlocks(*module_, main);
  effects_.emplace(*module_, source.bindings_alias);
  analyses_.emplace(*module_, main, *effects_).cfg();
}

}  // namespace coopt::test
