#include "src/vulkan/feature_table.hpp"

// capabilities.inc comes from vk.xml. It has a line for each way to get a capability, and defines
// the sType of each struct.

namespace coopt::vulkan {
namespace {

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define ALWAYS(capability) " " #capability
#define BASIC(...)
#define FEATURE(...)
#define EXTENSION(...)
constexpr std::string_view kAlways =
#include "capabilities.inc"
    " ";
#undef ALWAYS
#define ALWAYS(...)

#define MEMBER(Struct, extension, member, capabilities)                                      \
  {{TYPE_OF_##Struct, sizeof(VkPhysicalDevice##Struct), extension}, offsetof(VkPhysicalDevice##Struct, member), #member, " " capabilities " "}
#define BASIC_MEMBER(member, capabilities)                                                   \
  {{TYPE_OF_Features2, sizeof(VkPhysicalDeviceFeatures2), nullptr}, offsetof(VkPhysicalDeviceFeatures2, features.member), #member, " " capabilities " "}
// A struct that the headers may lack, by its number and all its members.
#define RECENT(Name, number, extension, ...)                               \
  struct Name { VkStructureType type; void* next; VkBool32 __VA_ARGS__; }; \
  constexpr FeatureStruct k##Name = {VkStructureType(number), sizeof(Name), extension, true}
#define NEWER(Name, member, capabilities) {k##Name, offsetof(Name, member), #member, " " capabilities " "}

RECENT(Maintenance1, 1000659000, "VK_EXT_cooperative_matrix_maintenance1", cooperativeMatrixProperties2, cooperativeMatrixReductions, cooperativeMatrixConversions, cooperativeMatrixPerElementOperations, cooperativeMatrixGetCoordinate);
RECENT(DecodeVector, 1000689000, "VK_NV_cooperative_matrix_decode_vector", cooperativeMatrixDecodeVector);
RECENT(Conversion, 1000172000, "VK_QCOM_cooperative_matrix_conversion", cooperativeMatrixConversion);
RECENT(WaitQueues, 1000304000, "VK_QCOM_shader_multiple_wait_queues", shaderMultipleWaitQueues);
RECENT(SplitBarrier, 1000305000, "VK_EXT_shader_split_barrier", shaderSplitBarrier);
RECENT(ConstantData, 1000231000, "VK_KHR_shader_constant_data", shaderConstantData);
RECENT(MixedDot, 1000673000, "VK_VALVE_shader_mixed_float_dot_product", shaderMixedFloatDotProductFloat16AccFloat32, shaderMixedFloatDotProductFloat16AccFloat16, shaderMixedFloatDotProductBFloat16Acc, shaderMixedFloatDotProductFloat8AccFloat32);
RECENT(Microscaling, 1000672000, "VK_EXT_shader_ocp_microscaling_types", shaderFloat4, shaderFloat6, shaderFloat8UnsignedE8M0, shaderMXInt8);

constexpr Feature kRobustness[] = {
    BASIC_MEMBER(robustBufferAccess, ""),
    {{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, sizeof(VkPhysicalDeviceRobustness2FeaturesEXT), "VK_EXT_robustness2"},
     offsetof(VkPhysicalDeviceRobustness2FeaturesEXT, robustBufferAccess2), "robustBufferAccess2"},
    MEMBER(CooperativeMatrixFeaturesKHR, "VK_KHR_cooperative_matrix", cooperativeMatrixRobustBufferAccess, ""),
};

#undef BASIC
#undef FEATURE
#define BASIC(member, capability) BASIC_MEMBER(member, #capability),
#define FEATURE(Struct, extension, member, capability) MEMBER(Struct, extension, member, #capability),
constexpr Feature kFeatures[] = {
    // The chain starts with the first one's struct.
    BASIC_MEMBER(shaderInt64, ""),
#include "capabilities.inc"
    // Kernels, or the runner, may need these too, though no capability says so.
    MEMBER(Vulkan12Features, nullptr, scalarBlockLayout, ""),
    MEMBER(Vulkan12Features, nullptr, uniformBufferStandardLayout, ""),
    MEMBER(Vulkan12Features, nullptr, shaderSubgroupExtendedTypes, ""),
    MEMBER(Vulkan12Features, nullptr, subgroupBroadcastDynamicId, ""),
    MEMBER(Vulkan12Features, nullptr, vulkanMemoryModelAvailabilityVisibilityChains, ""),
    MEMBER(Vulkan13Features, nullptr, subgroupSizeControl, ""),
    MEMBER(Vulkan13Features, nullptr, computeFullSubgroups, ""),
    MEMBER(Vulkan13Features, nullptr, shaderZeroInitializeWorkgroupMemory, ""),
    MEMBER(Vulkan13Features, nullptr, maintenance4, ""),
    MEMBER(Maintenance5Features, "VK_KHR_maintenance5", maintenance5, ""),
    MEMBER(CooperativeMatrix2FeaturesNV, "VK_NV_cooperative_matrix2", cooperativeMatrixWorkgroupScope, ""),
    MEMBER(CooperativeMatrix2FeaturesNV, "VK_NV_cooperative_matrix2", cooperativeMatrixFlexibleDimensions, ""),
    MEMBER(WorkgroupMemoryExplicitLayoutFeaturesKHR, "VK_KHR_workgroup_memory_explicit_layout", workgroupMemoryExplicitLayoutScalarBlockLayout, ""),
    MEMBER(PipelineExecutablePropertiesFeaturesKHR, "VK_KHR_pipeline_executable_properties", pipelineExecutableInfo, ""),
    MEMBER(ShaderAtomicFloatFeaturesEXT, "VK_EXT_shader_atomic_float", shaderBufferFloat32Atomics, ""),
    MEMBER(ShaderAtomicFloatFeaturesEXT, "VK_EXT_shader_atomic_float", shaderSharedFloat32Atomics, ""),
    MEMBER(ShaderAtomicFloatFeaturesEXT, "VK_EXT_shader_atomic_float", shaderBufferFloat64Atomics, ""),
    MEMBER(ShaderAtomicFloatFeaturesEXT, "VK_EXT_shader_atomic_float", shaderSharedFloat64Atomics, ""),
    MEMBER(ShaderAtomicFloatFeaturesEXT, "VK_EXT_shader_atomic_float", shaderImageFloat32Atomics, ""),
    MEMBER(ShaderAtomicFloat2FeaturesEXT, "VK_EXT_shader_atomic_float2", shaderBufferFloat16Atomics, ""),
    MEMBER(ShaderAtomicFloat2FeaturesEXT, "VK_EXT_shader_atomic_float2", shaderSharedFloat16Atomics, ""),
    MEMBER(ShaderClockFeaturesKHR, "VK_KHR_shader_clock", shaderSubgroupClock, ""),
    MEMBER(ShaderClockFeaturesKHR, "VK_KHR_shader_clock", shaderDeviceClock, ""),
    MEMBER(ShaderSubgroupRotateFeatures, "VK_KHR_shader_subgroup_rotate", shaderSubgroupRotateClustered, ""),
    MEMBER(ShaderMaximalReconvergenceFeaturesKHR, "VK_KHR_shader_maximal_reconvergence", shaderMaximalReconvergence, ""),
    MEMBER(ShaderSubgroupUniformControlFlowFeaturesKHR, "VK_KHR_shader_subgroup_uniform_control_flow", shaderSubgroupUniformControlFlow, ""),
    MEMBER(ShaderRelaxedExtendedInstructionFeaturesKHR, "VK_KHR_shader_relaxed_extended_instruction", shaderRelaxedExtendedInstruction, ""),
    // SPIRV-Tools gives these another name than the registry does.
    MEMBER(CooperativeMatrix2FeaturesNV, "VK_NV_cooperative_matrix2", cooperativeMatrixReductions, "CooperativeMatrixReductionsEXT"),
    MEMBER(CooperativeMatrix2FeaturesNV, "VK_NV_cooperative_matrix2", cooperativeMatrixPerElementOperations, "CooperativeMatrixPerElementOperationsEXT"),
    // These are newer than the registry that tools/build gets.
    NEWER(Maintenance1, cooperativeMatrixReductions, "CooperativeMatrixReductionsNV CooperativeMatrixReductionsEXT"),
    NEWER(Maintenance1, cooperativeMatrixConversions, "CooperativeMatrixConversionsEXT"),
    NEWER(Maintenance1, cooperativeMatrixPerElementOperations, "CooperativeMatrixPerElementOperationsNV CooperativeMatrixPerElementOperationsEXT"),
    NEWER(Maintenance1, cooperativeMatrixGetCoordinate, "CooperativeMatrixGetCoordinateEXT"),
    NEWER(DecodeVector, cooperativeMatrixDecodeVector, "CooperativeMatrixDecodeVectorNV"),
    NEWER(Conversion, cooperativeMatrixConversion, "CooperativeMatrixConversionQCOM"),
    NEWER(WaitQueues, shaderMultipleWaitQueues, "MultipleWaitQueuesQCOM"),
    NEWER(SplitBarrier, shaderSplitBarrier, "SplitBarrierEXT SplitBarrierINTEL"),
    NEWER(ConstantData, shaderConstantData, "ConstantDataKHR"),
    NEWER(MixedDot, shaderMixedFloatDotProductFloat16AccFloat32, "DotProductFloat16AccFloat32VALVE"),
    NEWER(MixedDot, shaderMixedFloatDotProductFloat16AccFloat16, "DotProductFloat16AccFloat16VALVE"),
    NEWER(MixedDot, shaderMixedFloatDotProductBFloat16Acc, "DotProductBFloat16AccVALVE"),
    NEWER(MixedDot, shaderMixedFloatDotProductFloat8AccFloat32, "DotProductFloat8AccFloat32VALVE"),
    NEWER(Microscaling, shaderFloat4, "Float4EXT BitcastExtractEXT"),
    NEWER(Microscaling, shaderFloat6, "Float6EXT BitcastExtractEXT"),
    NEWER(Microscaling, shaderFloat8UnsignedE8M0, "Float8UnsignedE8M0EXT"),
    NEWER(Microscaling, shaderMXInt8, "MXInt8EXT"),
};
#undef BASIC
#undef FEATURE
#define BASIC(...)
#define FEATURE(...)

#undef EXTENSION
#define EXTENSION(name, capability) {name, " " #capability " "},
constexpr PlainExtension kPlainExtensions[] = {
#include "capabilities.inc"
    {"VK_NV_shader_subgroup_partitioned", " GroupNonUniformPartitionedEXT GroupNonUniformPartitionedNV "},
    // Each allows a SPIR-V extension that has no capability.
    {"VK_AMD_gcn_shader", ""},
    {"VK_AMD_shader_trinary_minmax", ""},
    {"VK_GOOGLE_decorate_string", ""},
    {"VK_GOOGLE_hlsl_functionality1", ""},
    {"VK_GOOGLE_user_type", ""},
};
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

}  // namespace

std::string_view CoreCapabilities() { return kAlways; }
std::span<const Feature> RobustnessFeatures() { return kRobustness; }
std::span<const Feature> KnownFeatures() { return kFeatures; }
std::span<const PlainExtension> KnownPlainExtensions() { return kPlainExtensions; }

}  // namespace coopt::vulkan
