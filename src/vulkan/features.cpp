#include "src/vulkan/features.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "src/vulkan/loader.hpp"

namespace coopt::vulkan {
namespace {

struct FeatureStruct {
  VkStructureType type;
  std::size_t size;
  const char* extension;  // Null for core Vulkan 1.3.
};

struct Feature {
  FeatureStruct home;
  std::size_t offset;
  const char* name;
  // The capabilities that it grants, between spaces. Any one feature of a capability suffices.
  std::string_view capabilities;
};

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define HOME(Name, Type, TYPE, extension) \
  using Name = VkPhysicalDevice##Type;    \
  constexpr FeatureStruct k##Name = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, sizeof(Name), extension}
#define FEATURE(Name, member, capabilities) {k##Name, offsetof(Name, member), #member, " " capabilities " "}
#define CORE(member, capabilities) {kV10, offsetof(V10, features.member), #member, " " capabilities " "}
// NOLINTEND(bugprone-macro-parentheses)

HOME(V10, Features2, FEATURES_2, nullptr);
HOME(V11, Vulkan11Features, VULKAN_1_1_FEATURES, nullptr);
HOME(V12, Vulkan12Features, VULKAN_1_2_FEATURES, nullptr);
HOME(V13, Vulkan13Features, VULKAN_1_3_FEATURES, nullptr);
HOME(Matrix, CooperativeMatrixFeaturesKHR, COOPERATIVE_MATRIX_FEATURES_KHR, "VK_KHR_cooperative_matrix");
HOME(MatrixNv, CooperativeMatrixFeaturesNV, COOPERATIVE_MATRIX_FEATURES_NV, "VK_NV_cooperative_matrix");
HOME(Matrix2, CooperativeMatrix2FeaturesNV, COOPERATIVE_MATRIX_2_FEATURES_NV, "VK_NV_cooperative_matrix2");
HOME(Explicit, WorkgroupMemoryExplicitLayoutFeaturesKHR, WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, "VK_KHR_workgroup_memory_explicit_layout");
HOME(Executable, PipelineExecutablePropertiesFeaturesKHR, PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, "VK_KHR_pipeline_executable_properties");
HOME(Atomic, ShaderAtomicFloatFeaturesEXT, SHADER_ATOMIC_FLOAT_FEATURES_EXT, "VK_EXT_shader_atomic_float");
HOME(Atomic2, ShaderAtomicFloat2FeaturesEXT, SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, "VK_EXT_shader_atomic_float2");
HOME(Clock, ShaderClockFeaturesKHR, SHADER_CLOCK_FEATURES_KHR, "VK_KHR_shader_clock");
HOME(Controls2, ShaderFloatControls2FeaturesKHR, SHADER_FLOAT_CONTROLS_2_FEATURES_KHR, "VK_KHR_shader_float_controls2");
HOME(Expect, ShaderExpectAssumeFeaturesKHR, SHADER_EXPECT_ASSUME_FEATURES_KHR, "VK_KHR_shader_expect_assume");
HOME(Rotate, ShaderSubgroupRotateFeaturesKHR, SHADER_SUBGROUP_ROTATE_FEATURES_KHR, "VK_KHR_shader_subgroup_rotate");
HOME(Reconverge, ShaderMaximalReconvergenceFeaturesKHR, SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR, "VK_KHR_shader_maximal_reconvergence");
HOME(Uniform, ShaderSubgroupUniformControlFlowFeaturesKHR, SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR, "VK_KHR_shader_subgroup_uniform_control_flow");
HOME(Quad, ShaderQuadControlFeaturesKHR, SHADER_QUAD_CONTROL_FEATURES_KHR, "VK_KHR_shader_quad_control");
HOME(Replicated, ShaderReplicatedCompositesFeaturesEXT, SHADER_REPLICATED_COMPOSITES_FEATURES_EXT, "VK_EXT_shader_replicated_composites");
HOME(Relaxed, ShaderRelaxedExtendedInstructionFeaturesKHR, SHADER_RELAXED_EXTENDED_INSTRUCTION_FEATURES_KHR, "VK_KHR_shader_relaxed_extended_instruction");
HOME(Derivatives, ComputeShaderDerivativesFeaturesKHR, COMPUTE_SHADER_DERIVATIVES_FEATURES_KHR, "VK_KHR_compute_shader_derivatives");
HOME(Builtins, ShaderSMBuiltinsFeaturesNV, SHADER_SM_BUILTINS_FEATURES_NV, "VK_NV_shader_sm_builtins");
#ifdef VK_NV_cooperative_vector
HOME(Vector, CooperativeVectorFeaturesNV, COOPERATIVE_VECTOR_FEATURES_NV, "VK_NV_cooperative_vector");
#endif
#ifdef VK_KHR_shader_bfloat16
HOME(Bfloat16, ShaderBfloat16FeaturesKHR, SHADER_BFLOAT16_FEATURES_KHR, "VK_KHR_shader_bfloat16");
#endif
#ifdef VK_EXT_shader_float8
HOME(Float8, ShaderFloat8FeaturesEXT, SHADER_FLOAT8_FEATURES_EXT, "VK_EXT_shader_float8");
#endif
#ifdef VK_KHR_shader_untyped_pointers
HOME(Untyped, ShaderUntypedPointersFeaturesKHR, SHADER_UNTYPED_POINTERS_FEATURES_KHR, "VK_KHR_shader_untyped_pointers");
#endif
#ifdef VK_KHR_shader_fma
HOME(Fma, ShaderFmaFeaturesKHR, SHADER_FMA_FEATURES_KHR, "VK_KHR_shader_fma");
#endif
#ifdef VK_EXT_shader_64bit_indexing
HOME(Indexing, Shader64BitIndexingFeaturesEXT, SHADER_64_BIT_INDEXING_FEATURES_EXT, "VK_EXT_shader_64bit_indexing");
#endif
#ifdef VK_EXT_shader_long_vector
HOME(Long, ShaderLongVectorFeaturesEXT, SHADER_LONG_VECTOR_FEATURES_EXT, "VK_EXT_shader_long_vector");
#endif

// After the capability table of the Vulkan specification's SPIR-V Environment appendix.
// Robustness stays off: it would change the code under test.
constexpr Feature kFeatures[] = {
    CORE(shaderFloat64, "Float64"),
    CORE(shaderInt64, "Int64"),
    CORE(shaderInt16, "Int16"),
    CORE(shaderImageGatherExtended, "ImageGatherExtended"),
    CORE(shaderUniformBufferArrayDynamicIndexing, "UniformBufferArrayDynamicIndexing"),
    CORE(shaderStorageBufferArrayDynamicIndexing, "StorageBufferArrayDynamicIndexing"),
    CORE(shaderSampledImageArrayDynamicIndexing, "SampledImageArrayDynamicIndexing"),
    CORE(shaderStorageImageArrayDynamicIndexing, "StorageImageArrayDynamicIndexing"),
    FEATURE(V11, storageBuffer16BitAccess, "StorageBuffer16BitAccess StorageUniformBufferBlock16"),
    FEATURE(V11, uniformAndStorageBuffer16BitAccess, "UniformAndStorageBuffer16BitAccess StorageUniform16"),
    FEATURE(V11, storagePushConstant16, "StoragePushConstant16"),
    FEATURE(V11, variablePointersStorageBuffer, "VariablePointersStorageBuffer"),
    FEATURE(V11, variablePointers, "VariablePointers"),
    FEATURE(V12, storageBuffer8BitAccess, "StorageBuffer8BitAccess"),
    FEATURE(V12, uniformAndStorageBuffer8BitAccess, "UniformAndStorageBuffer8BitAccess"),
    FEATURE(V12, storagePushConstant8, "StoragePushConstant8"),
    FEATURE(V12, shaderBufferInt64Atomics, "Int64Atomics"),
    FEATURE(V12, shaderSharedInt64Atomics, "Int64Atomics"),
    FEATURE(V12, shaderFloat16, "Float16"),
    FEATURE(V12, shaderInt8, "Int8"),
    FEATURE(V12, runtimeDescriptorArray, "RuntimeDescriptorArray"),
    FEATURE(V12, shaderUniformBufferArrayNonUniformIndexing, "UniformBufferArrayNonUniformIndexing"),
    FEATURE(V12, shaderStorageBufferArrayNonUniformIndexing, "StorageBufferArrayNonUniformIndexing"),
    FEATURE(V12, shaderSampledImageArrayNonUniformIndexing, "SampledImageArrayNonUniformIndexing"),
    FEATURE(V12, shaderStorageImageArrayNonUniformIndexing, "StorageImageArrayNonUniformIndexing"),
    FEATURE(V12, scalarBlockLayout, ""),
    FEATURE(V12, uniformBufferStandardLayout, ""),
    FEATURE(V12, shaderSubgroupExtendedTypes, ""),
    FEATURE(V12, subgroupBroadcastDynamicId, ""),
    FEATURE(V12, bufferDeviceAddress, "PhysicalStorageBufferAddresses"),
    FEATURE(V12, vulkanMemoryModel, "VulkanMemoryModel"),
    FEATURE(V12, vulkanMemoryModelDeviceScope, "VulkanMemoryModelDeviceScope"),
    FEATURE(V12, vulkanMemoryModelAvailabilityVisibilityChains, ""),
    FEATURE(V13, subgroupSizeControl, ""),
    FEATURE(V13, computeFullSubgroups, ""),
    FEATURE(V13, shaderZeroInitializeWorkgroupMemory, ""),
    FEATURE(V13, maintenance4, ""),
    FEATURE(V13, shaderIntegerDotProduct, "DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked"),
    FEATURE(Matrix, cooperativeMatrix, "CooperativeMatrixKHR"),
    FEATURE(MatrixNv, cooperativeMatrix, "CooperativeMatrixNV"),
    FEATURE(Matrix2, cooperativeMatrixWorkgroupScope, ""),
    FEATURE(Matrix2, cooperativeMatrixFlexibleDimensions, ""),
    FEATURE(Matrix2, cooperativeMatrixReductions, "CooperativeMatrixReductionsNV CooperativeMatrixReductionsEXT"),
    FEATURE(Matrix2, cooperativeMatrixConversions, "CooperativeMatrixConversionsNV CooperativeMatrixConversionsEXT"),
    FEATURE(Matrix2, cooperativeMatrixPerElementOperations, "CooperativeMatrixPerElementOperationsNV CooperativeMatrixPerElementOperationsEXT"),
    FEATURE(Matrix2, cooperativeMatrixTensorAddressing, "CooperativeMatrixTensorAddressingNV TensorAddressingNV"),
    FEATURE(Matrix2, cooperativeMatrixBlockLoads, "CooperativeMatrixBlockLoadsNV"),
    FEATURE(Explicit, workgroupMemoryExplicitLayout, "WorkgroupMemoryExplicitLayoutKHR"),
    FEATURE(Explicit, workgroupMemoryExplicitLayoutScalarBlockLayout, ""),
    FEATURE(Explicit, workgroupMemoryExplicitLayout8BitAccess, "WorkgroupMemoryExplicitLayout8BitAccessKHR"),
    FEATURE(Explicit, workgroupMemoryExplicitLayout16BitAccess, "WorkgroupMemoryExplicitLayout16BitAccessKHR"),
    FEATURE(Executable, pipelineExecutableInfo, ""),
    FEATURE(Atomic, shaderBufferFloat32Atomics, ""),
    FEATURE(Atomic, shaderSharedFloat32Atomics, ""),
    FEATURE(Atomic, shaderBufferFloat64Atomics, ""),
    FEATURE(Atomic, shaderSharedFloat64Atomics, ""),
    FEATURE(Atomic, shaderBufferFloat32AtomicAdd, "AtomicFloat32AddEXT"),
    FEATURE(Atomic, shaderSharedFloat32AtomicAdd, "AtomicFloat32AddEXT"),
    FEATURE(Atomic, shaderBufferFloat64AtomicAdd, "AtomicFloat64AddEXT"),
    FEATURE(Atomic, shaderSharedFloat64AtomicAdd, "AtomicFloat64AddEXT"),
    FEATURE(Atomic2, shaderBufferFloat16AtomicAdd, "AtomicFloat16AddEXT"),
    FEATURE(Atomic2, shaderSharedFloat16AtomicAdd, "AtomicFloat16AddEXT"),
    FEATURE(Atomic2, shaderBufferFloat16AtomicMinMax, "AtomicFloat16MinMaxEXT"),
    FEATURE(Atomic2, shaderSharedFloat16AtomicMinMax, "AtomicFloat16MinMaxEXT"),
    FEATURE(Atomic2, shaderBufferFloat32AtomicMinMax, "AtomicFloat32MinMaxEXT"),
    FEATURE(Atomic2, shaderSharedFloat32AtomicMinMax, "AtomicFloat32MinMaxEXT"),
    FEATURE(Atomic2, shaderBufferFloat64AtomicMinMax, "AtomicFloat64MinMaxEXT"),
    FEATURE(Atomic2, shaderSharedFloat64AtomicMinMax, "AtomicFloat64MinMaxEXT"),
    FEATURE(Clock, shaderSubgroupClock, "ShaderClockKHR"),
    FEATURE(Clock, shaderDeviceClock, "ShaderClockKHR"),
    FEATURE(Controls2, shaderFloatControls2, "FloatControls2"),
    FEATURE(Expect, shaderExpectAssume, "ExpectAssumeKHR"),
    FEATURE(Rotate, shaderSubgroupRotate, "GroupNonUniformRotateKHR"),
    FEATURE(Rotate, shaderSubgroupRotateClustered, ""),
    FEATURE(Reconverge, shaderMaximalReconvergence, ""),
    FEATURE(Uniform, shaderSubgroupUniformControlFlow, ""),
    FEATURE(Quad, shaderQuadControl, "QuadControlKHR"),
    FEATURE(Replicated, shaderReplicatedComposites, "ReplicatedCompositesEXT"),
    FEATURE(Relaxed, shaderRelaxedExtendedInstruction, ""),
    FEATURE(Derivatives, computeDerivativeGroupQuads, "ComputeDerivativeGroupQuadsKHR"),
    FEATURE(Derivatives, computeDerivativeGroupLinear, "ComputeDerivativeGroupLinearKHR"),
    FEATURE(Builtins, shaderSMBuiltins, "ShaderSMBuiltinsNV"),
#ifdef VK_NV_cooperative_vector
    FEATURE(Vector, cooperativeVector, "CooperativeVectorNV"),
    FEATURE(Vector, cooperativeVectorTraining, "CooperativeVectorTrainingNV"),
#endif
#ifdef VK_KHR_shader_bfloat16
    FEATURE(Bfloat16, shaderBFloat16Type, "BFloat16TypeKHR"),
    FEATURE(Bfloat16, shaderBFloat16DotProduct, "BFloat16DotProductKHR"),
    FEATURE(Bfloat16, shaderBFloat16CooperativeMatrix, "BFloat16CooperativeMatrixKHR"),
#endif
#ifdef VK_EXT_shader_float8
    FEATURE(Float8, shaderFloat8, "Float8EXT"),
    FEATURE(Float8, shaderFloat8CooperativeMatrix, "Float8CooperativeMatrixEXT"),
#endif
#ifdef VK_KHR_shader_untyped_pointers
    FEATURE(Untyped, shaderUntypedPointers, "UntypedPointersKHR"),
#endif
#ifdef VK_KHR_shader_fma
    FEATURE(Fma, shaderFmaFloat16, "FMAKHR"),
    FEATURE(Fma, shaderFmaFloat32, "FMAKHR"),
    FEATURE(Fma, shaderFmaFloat64, "FMAKHR"),
#endif
#ifdef VK_EXT_shader_64bit_indexing
    FEATURE(Indexing, shader64BitIndexing, "Shader64BitIndexingEXT"),
#endif
#ifdef VK_EXT_shader_long_vector
    FEATURE(Long, longVector, "LongVectorEXT"),
#endif
};
// clang-format on

// Capabilities that every Vulkan 1.3 device has.
constexpr std::string_view kAlways =
    " Shader Matrix Sampled1D Image1D SampledBuffer ImageBuffer ImageQuery DerivativeControl "
    "StorageImageExtendedFormats StorageImageReadWithoutFormat StorageImageWriteWithoutFormat "
    "DeviceGroup ShaderNonUniform ";

// Capabilities that a property grants. AddProperties records them under their own names.
constexpr std::string_view kByProperty =
    " GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot "
    "GroupNonUniformShuffle GroupNonUniformShuffleRelative GroupNonUniformClustered "
    "GroupNonUniformQuad DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve "
    "RoundingModeRTE RoundingModeRTZ ";

bool Lists(std::string_view list, const std::string& word) {
  return list.find(" " + word + " ") != std::string_view::npos;
}

VkBaseOutStructure* Header(std::vector<std::uint64_t>& storage) {
  return reinterpret_cast<VkBaseOutStructure*>(storage.data());
}

}  // namespace

Features::Features(VkPhysicalDevice device) {
  for (const auto& extension : Enumerate<VkExtensionProperties>(
           [&](auto... out) { vkEnumerateDeviceExtensionProperties(device, nullptr, out...); })) {
    present_.insert(extension.extensionName);
  }
  ChainStructs();
  vkGetPhysicalDeviceFeatures2(
      device, reinterpret_cast<VkPhysicalDeviceFeatures2*>(structs_.at(kCore).data()));
  KeepListedFeatures();
  AddProperties(device);
}

void Features::ChainStructs() {
  VkBaseOutStructure* last = nullptr;
  for (const Feature& feature : kFeatures) {
    const FeatureStruct& home = feature.home;
    if (structs_.contains(home.type) || (home.extension && !Has(home.extension))) continue;
    if (home.extension != nullptr) extensions_.push_back(home.extension);
    structs_[home.type].resize((home.size + 7) / 8);
    VkBaseOutStructure* header = Header(structs_[home.type]);
    header->sType = home.type;
    if (last != nullptr) last->pNext = header;
    last = header;
  }
}

void Features::KeepListedFeatures() {
  const auto reported = structs_;
  for (auto& [type, storage] : structs_) {
    std::fill(storage.begin() + sizeof(VkBaseOutStructure) / 8, storage.end(), 0);
  }
  for (const Feature& feature : kFeatures) {
    if (!reported.contains(feature.home.type)) continue;
    VkBool32 value = VK_FALSE;
    const auto* from = reinterpret_cast<const char*>(reported.at(feature.home.type).data());
    auto* to = reinterpret_cast<char*>(structs_.at(feature.home.type).data());
    std::memcpy(&value, from + feature.offset, sizeof value);
    std::memcpy(to + feature.offset, &value, sizeof value);
    if (value == VK_TRUE) present_.insert(feature.name);
  }
}

void Features::AddProperties(VkPhysicalDevice device) {
  VkPhysicalDeviceVulkan12Properties v12 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceVulkan11Properties v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
                                            &v12};
  VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11};
  vkGetPhysicalDeviceProperties2(device, &properties);
  const auto add = [&](const std::string& name, std::uint32_t present) {
    if (present != 0) present_.insert(name);
  };
  std::uint32_t bit = VK_SUBGROUP_FEATURE_BASIC_BIT;
  for (const std::string operation :
       {"", "Vote", "Arithmetic", "Ballot", "Shuffle", "ShuffleRelative", "Clustered", "Quad"}) {
    add("GroupNonUniform" + operation, v11.subgroupSupportedOperations & bit);
    bit <<= 1;
  }
#define FLOAT_CONTROL(Name) \
  add(#Name, v12.shader##Name##Float16 | v12.shader##Name##Float32 | v12.shader##Name##Float64)
  FLOAT_CONTROL(DenormPreserve);
  FLOAT_CONTROL(DenormFlushToZero);
  FLOAT_CONTROL(SignedZeroInfNanPreserve);
  FLOAT_CONTROL(RoundingModeRTE);
  FLOAT_CONTROL(RoundingModeRTZ);
}

std::string Features::Missing(const std::string& capability) const {
  if (Lists(kAlways, capability) || Has(capability)) return "";
  if (Lists(kByProperty, capability)) return "the capability " + capability;
  std::string missing = "the capability " + capability + ", which this program cannot enable";
  for (const Feature& feature : kFeatures) {
    if (!Lists(feature.capabilities, capability)) continue;
    if (Has(feature.name) && structs_.contains(feature.home.type)) return "";
    missing = std::string("the feature ") + feature.name +
              (feature.home.extension ? std::string(" of ") + feature.home.extension : "") +
              " (capability " + capability + ")";
  }
  return missing;
}

}  // namespace coopt::vulkan
