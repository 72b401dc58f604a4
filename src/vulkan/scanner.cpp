#include "src/vulkan/scanner.hpp"

#include <algorithm>
#include <cstring>

#include "src/io/module.hpp"
#include "src/vulkan/error.hpp"

namespace coopt::vulkan {
namespace {

// Each invocation compares every 64th unit of its workgroup's 4,096, and then notes the first and
// the last that differ. It is assembly so that the runner needs no compiler to build.
constexpr std::uint64_t kBytesOfWorkgroup = 4096 * Scanner::kUnit;
constexpr const char* kScanKernel = R"(
OpCapability Shader
OpCapability PhysicalStorageBufferAddresses
OpMemoryModel PhysicalStorageBuffer64 GLSL450
OpEntryPoint GLCompute %main "coopt_scan" %push %group_id %local_index
OpExecutionMode %main LocalSize 64 1 1
OpDecorate %group_id BuiltIn WorkgroupId
OpDecorate %local_index BuiltIn LocalInvocationIndex
OpDecorate %units ArrayStride 16
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %Answer Block
OpMemberDecorate %Answer 0 Offset 0
OpMemberDecorate %Answer 1 Offset 4
OpDecorate %Push Block
OpMemberDecorate %Push 0 Offset 0
OpMemberDecorate %Push 1 Offset 8
OpMemberDecorate %Push 2 Offset 16
OpMemberDecorate %Push 3 Offset 24
OpMemberDecorate %Push 4 Offset 28
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%bool4 = OpTypeVector %bool 4
%uint = OpTypeInt 32 0
%uint2 = OpTypeVector %uint 2
%uint3 = OpTypeVector %uint 3
%uint4 = OpTypeVector %uint 4
%units = OpTypeRuntimeArray %uint4
%Data = OpTypeStruct %units
%Answer = OpTypeStruct %uint %uint
%Push = OpTypeStruct %uint2 %uint2 %uint2 %uint %uint
%to_Data = OpTypePointer PhysicalStorageBuffer %Data
%to_unit = OpTypePointer PhysicalStorageBuffer %uint4
%to_Answer = OpTypePointer PhysicalStorageBuffer %Answer
%to_word = OpTypePointer PhysicalStorageBuffer %uint
%to_Push = OpTypePointer PushConstant %Push
%to_uint = OpTypePointer Input %uint
%to_uint3 = OpTypePointer Input %uint3
%push = OpVariable %to_Push PushConstant
%group_id = OpVariable %to_uint3 Input
%local_index = OpVariable %to_uint Input
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%step = OpConstant %uint 64
%share = OpConstant %uint 4096
%none = OpConstant %uint 0xFFFFFFFF

%main = OpFunction %void None %function
%entry = OpLabel
%arguments = OpLoad %Push %push
%actual_address = OpCompositeExtract %uint2 %arguments 0
%expected_address = OpCompositeExtract %uint2 %arguments 1
%answer_address = OpCompositeExtract %uint2 %arguments 2
%count = OpCompositeExtract %uint %arguments 3
%filler_word = OpCompositeExtract %uint %arguments 4
%actual = OpBitcast %to_Data %actual_address
%expected = OpBitcast %to_Data %expected_address
%answer = OpBitcast %to_Answer %answer_address
%filler = OpCompositeConstruct %uint4 %filler_word %filler_word %filler_word %filler_word
%has_expected = OpIEqual %bool %filler_word %zero
%groups = OpLoad %uint3 %group_id
%group = OpCompositeExtract %uint %groups 0
%lane = OpLoad %uint %local_index
%base = OpIMul %uint %group %share
%start = OpIAdd %uint %base %lane
%next_base = OpIAdd %uint %base %share
%is_last = OpULessThan %bool %count %next_base
%end = OpSelect %uint %is_last %count %next_base
OpBranch %header
%header = OpLabel
%at = OpPhi %uint %start %entry %next %compare
%first = OpPhi %uint %none %entry %new_first %compare
%past = OpPhi %uint %zero %entry %new_past %compare
%goes_on = OpULessThan %bool %at %end
OpLoopMerge %done %compare None
OpBranchConditional %goes_on %body %done
%body = OpLabel
OpSelectionMerge %chosen None
OpBranchConditional %has_expected %fetch %chosen
%fetch = OpLabel
%expected_unit = OpAccessChain %to_unit %expected %zero %at
%fetched = OpLoad %uint4 %expected_unit Aligned 16
OpBranch %chosen
%chosen = OpLabel
%wanted = OpPhi %uint4 %fetched %fetch %filler %body
OpBranch %compare
%compare = OpLabel
%actual_unit = OpAccessChain %to_unit %actual %zero %at
%found = OpLoad %uint4 %actual_unit Aligned 16
%unequal = OpINotEqual %bool4 %found %wanted
%differs = OpAny %bool %unequal
%has_none = OpIEqual %bool %past %zero
%is_first = OpLogicalAnd %bool %differs %has_none
%after = OpIAdd %uint %at %one
%new_first = OpSelect %uint %is_first %at %first
%new_past = OpSelect %uint %differs %after %past
%next = OpIAdd %uint %at %step
OpBranch %header
%done = OpLabel
%has_any = OpINotEqual %bool %past %zero
OpSelectionMerge %exit None
OpBranchConditional %has_any %note %exit
%note = OpLabel
%first_word = OpAccessChain %to_word %answer %zero
%past_word = OpAccessChain %to_word %answer %one
%inverted = OpNot %uint %first
%old_first = OpAtomicUMax %uint %first_word %one %zero %inverted
%old_past = OpAtomicUMax %uint %past_word %one %zero %past
OpBranch %exit
%exit = OpLabel
OpReturn
OpFunctionEnd
)";

struct ScanArguments {
  VkDeviceAddress actual, expected, answer;
  std::uint32_t count, filler;
};

struct ScanAnswer {
  std::uint32_t inverted_first, past_last;
};

// Vulkan does not give the sizes of caches. These are twice the largest that each kind of device is
// known to have, and for a CPU twice those of one core.
std::uint64_t BallastBytes(const DeviceInfo& device) {
  if (device.is_cpu()) return 2 << 20;
  return device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? 64 << 20
                                                                                : 256 << 20;
}

}  // namespace

Scanner::Scanner(Device& device)
    : device_(device),
      pipeline_(device, io::Assemble(kScanKernel, "vulkan1.2"), {.open_subgroup_size = true}),
      answer_(device, sizeof(ScanAnswer), Buffer::Place::kDeviceIfRoom),
      answer_for_host_(device, sizeof(ScanAnswer), Buffer::Place::kHost) {}

void Scanner::Encode(VkCommandBuffer commands, VkDeviceAddress actual, VkDeviceAddress expected,
                     std::uint64_t size) const {
  const ScanArguments arguments = {actual, expected, answer_.address(),
                                   static_cast<std::uint32_t>(size / kUnit),
                                   expected != 0 ? 0 : reflect::kFiller * 0x01010101U};
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.handle());
  vkCmdPushConstants(commands, pipeline_.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments,
                     &arguments);
  vkCmdDispatch(commands,
                static_cast<std::uint32_t>((size + kBytesOfWorkgroup - 1) / kBytesOfWorkgroup), 1,
                1);
}

reflect::ByteRange Scanner::FindDifferences(VkDeviceAddress actual, VkDeviceAddress expected,
                                            std::uint64_t size) {
  reflect::ByteRange all;
  for (std::uint64_t done = 0; done < size; done += kMostBytesAtOnce) {
    device_.Submit([&](VkCommandBuffer commands) {
      const VkBufferCopy whole = {0, 0, sizeof(ScanAnswer)};
      vkCmdFillBuffer(commands, answer_.handle(), 0, VK_WHOLE_SIZE, 0);
      Device::Barrier(commands);
      Encode(commands, actual + done, expected != 0 ? expected + done : 0,
             std::min(size - done, kMostBytesAtOnce));
      Device::Barrier(commands);
      vkCmdCopyBuffer(commands, answer_.handle(), answer_for_host_.handle(), 1, &whole);
    });
    ScanAnswer answer;
    std::memcpy(&answer, answer_for_host_.mapped(), sizeof answer);
    const std::uint64_t first = ~answer.inverted_first;
    if (answer.past_last != 0)
      all = Hull(all, {done + first * kUnit, (answer.past_last - first) * kUnit});
  }
  return all;
}

void Scanner::PrepareToEvict() {
  if (ballast_) return;
  ballast_.emplace(device_, BallastBytes(device_.info()), Buffer::Place::kDevice);
  Fill(device_, *ballast_, 0, ballast_->size(), reflect::kFiller);
}

void Scanner::Evict(VkCommandBuffer commands) const {
  Encode(commands, ballast_->address(), 0, ballast_->size());
}

}  // namespace coopt::vulkan
