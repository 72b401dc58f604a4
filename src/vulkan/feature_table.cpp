#include "src/vulkan/feature_table.hpp"

namespace coopt::vulkan {
namespace {

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define HOME(Name, Type, TYPE, extension) \
  using Name = VkPhysicalDevice##Type;    \
  constexpr FeatureStruct k##Name = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, sizeof(Name), extension}
// The same for a struct that the headers may lack, by its number and all its members.
#define RECENT(Name, number, extension, ...)                                 \
  struct Name { VkStructureType type; void* next; VkBool32 __VA_ARGS__; };   \
  constexpr FeatureStruct k##Name = {VkStructureType(number), sizeof(Name), extension, true}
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
HOME(Robust2, Robustness2FeaturesEXT, ROBUSTNESS_2_FEATURES_EXT, "VK_EXT_robustness2");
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
HOME(AtomicVector, ShaderAtomicFloat16VectorFeaturesNV, SHADER_ATOMIC_FLOAT16_VECTOR_FEATURES_NV, "VK_NV_shader_atomic_float16_vector");
HOME(AtomicImage, ShaderImageAtomicInt64FeaturesEXT, SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT, "VK_EXT_shader_image_atomic_int64");
HOME(Integers2, ShaderIntegerFunctions2FeaturesINTEL, SHADER_INTEGER_FUNCTIONS_2_FEATURES_INTEL, "VK_INTEL_shader_integer_functions2");
HOME(CoreBuiltins, ShaderCoreBuiltinsFeaturesARM, SHADER_CORE_BUILTINS_FEATURES_ARM, "VK_ARM_shader_core_builtins");
HOME(RawChains, RawAccessChainsFeaturesNV, RAW_ACCESS_CHAINS_FEATURES_NV, "VK_NV_raw_access_chains");
RECENT(Maintenance1, 1000659000, "VK_EXT_cooperative_matrix_maintenance1", cooperativeMatrixProperties2, cooperativeMatrixReductions, cooperativeMatrixConversions, cooperativeMatrixPerElementOperations, cooperativeMatrixGetCoordinate);
RECENT(DecodeVector, 1000689000, "VK_NV_cooperative_matrix_decode_vector", cooperativeMatrixDecodeVector);
RECENT(Conversion, 1000172000, "VK_QCOM_cooperative_matrix_conversion", cooperativeMatrixConversion);
RECENT(WaitQueues, 1000304000, "VK_QCOM_shader_multiple_wait_queues", shaderMultipleWaitQueues);
RECENT(SplitBarrier, 1000305000, "VK_EXT_shader_split_barrier", shaderSplitBarrier);
RECENT(ConstantData, 1000231000, "VK_KHR_shader_constant_data", shaderConstantData);
RECENT(MixedDot, 1000673000, "VK_VALVE_shader_mixed_float_dot_product", shaderMixedFloatDotProductFloat16AccFloat32, shaderMixedFloatDotProductFloat16AccFloat16, shaderMixedFloatDotProductBFloat16Acc, shaderMixedFloatDotProductFloat8AccFloat32);
RECENT(Microscaling, 1000672000, "VK_EXT_shader_ocp_microscaling_types", shaderFloat4, shaderFloat6, shaderFloat8UnsignedE8M0, shaderMXInt8);
#ifdef VK_EXT_shader_subgroup_partitioned
HOME(Partitioned, ShaderSubgroupPartitionedFeaturesEXT, SHADER_SUBGROUP_PARTITIONED_FEATURES_EXT, "VK_EXT_shader_subgroup_partitioned");
#endif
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

constexpr Feature kRobustness[] = {
    CORE(robustBufferAccess, ""),
    FEATURE(Robust2, robustBufferAccess2, ""),
    FEATURE(Matrix, cooperativeMatrixRobustBufferAccess, ""),
};

constexpr Feature kFeatures[] = {
    CORE(shaderFloat64, "Float64"),
    CORE(shaderInt64, "Int64"),
    CORE(shaderInt16, "Int16"),
    CORE(shaderImageGatherExtended, "ImageGatherExtended"),
    CORE(shaderUniformBufferArrayDynamicIndexing, "UniformBufferArrayDynamicIndexing"),
    CORE(shaderStorageBufferArrayDynamicIndexing, "StorageBufferArrayDynamicIndexing"),
    CORE(shaderSampledImageArrayDynamicIndexing, "SampledImageArrayDynamicIndexing"),
    CORE(shaderStorageImageArrayDynamicIndexing, "StorageImageArrayDynamicIndexing"),
    CORE(shaderResourceMinLod, "MinLod"),
    CORE(shaderResourceResidency, "SparseResidency"),
    FEATURE(V11, storageInputOutput16, "StorageInputOutput16"),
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
    FEATURE(V12, shaderUniformTexelBufferArrayDynamicIndexing, "UniformTexelBufferArrayDynamicIndexing"),
    FEATURE(V12, shaderStorageTexelBufferArrayDynamicIndexing, "StorageTexelBufferArrayDynamicIndexing"),
    FEATURE(V12, shaderUniformTexelBufferArrayNonUniformIndexing, "UniformTexelBufferArrayNonUniformIndexing"),
    FEATURE(V12, shaderStorageTexelBufferArrayNonUniformIndexing, "StorageTexelBufferArrayNonUniformIndexing"),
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
    FEATURE(Matrix2, cooperativeMatrixConversions, "CooperativeMatrixConversionsNV"),
    FEATURE(Matrix2, cooperativeMatrixPerElementOperations, "CooperativeMatrixPerElementOperationsNV CooperativeMatrixPerElementOperationsEXT"),
    FEATURE(Matrix2, cooperativeMatrixTensorAddressing, "CooperativeMatrixTensorAddressingNV TensorAddressingNV"),
    FEATURE(Matrix2, cooperativeMatrixBlockLoads, "CooperativeMatrixBlockLoadsNV"),
    FEATURE(Maintenance1, cooperativeMatrixReductions, "CooperativeMatrixReductionsNV CooperativeMatrixReductionsEXT"),
    FEATURE(Maintenance1, cooperativeMatrixConversions, "CooperativeMatrixConversionsEXT"),
    FEATURE(Maintenance1, cooperativeMatrixPerElementOperations, "CooperativeMatrixPerElementOperationsNV CooperativeMatrixPerElementOperationsEXT"),
    FEATURE(Maintenance1, cooperativeMatrixGetCoordinate, "CooperativeMatrixGetCoordinateEXT"),
    FEATURE(DecodeVector, cooperativeMatrixDecodeVector, "CooperativeMatrixDecodeVectorNV"),
    FEATURE(Conversion, cooperativeMatrixConversion, "CooperativeMatrixConversionQCOM"),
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
    FEATURE(Atomic, shaderImageFloat32Atomics, ""),
    FEATURE(Atomic, shaderImageFloat32AtomicAdd, "AtomicFloat32AddEXT"),
    FEATURE(Atomic2, shaderImageFloat32AtomicMinMax, "AtomicFloat32MinMaxEXT"),
    FEATURE(Atomic2, shaderBufferFloat16Atomics, ""),
    FEATURE(Atomic2, shaderSharedFloat16Atomics, ""),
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
    FEATURE(AtomicVector, shaderFloat16VectorAtomics, "AtomicFloat16VectorNV"),
    FEATURE(AtomicImage, shaderImageInt64Atomics, "Int64Atomics Int64ImageEXT"),
    FEATURE(Integers2, shaderIntegerFunctions2, "IntegerFunctions2INTEL"),
    FEATURE(CoreBuiltins, shaderCoreBuiltins, "CoreBuiltinsARM"),
    FEATURE(RawChains, shaderRawAccessChains, "RawAccessChainsNV"),
    FEATURE(WaitQueues, shaderMultipleWaitQueues, "MultipleWaitQueuesQCOM"),
    FEATURE(SplitBarrier, shaderSplitBarrier, "SplitBarrierEXT SplitBarrierINTEL"),
    FEATURE(ConstantData, shaderConstantData, "ConstantDataKHR"),
    FEATURE(MixedDot, shaderMixedFloatDotProductFloat16AccFloat32, "DotProductFloat16AccFloat32VALVE"),
    FEATURE(MixedDot, shaderMixedFloatDotProductFloat16AccFloat16, "DotProductFloat16AccFloat16VALVE"),
    FEATURE(MixedDot, shaderMixedFloatDotProductBFloat16Acc, "DotProductBFloat16AccVALVE"),
    FEATURE(MixedDot, shaderMixedFloatDotProductFloat8AccFloat32, "DotProductFloat8AccFloat32VALVE"),
    FEATURE(Microscaling, shaderFloat4, "Float4EXT BitcastExtractEXT"),
    FEATURE(Microscaling, shaderFloat6, "Float6EXT BitcastExtractEXT"),
    FEATURE(Microscaling, shaderFloat8UnsignedE8M0, "Float8UnsignedE8M0EXT"),
    FEATURE(Microscaling, shaderMXInt8, "MXInt8EXT"),
#ifdef VK_EXT_shader_subgroup_partitioned
    FEATURE(Partitioned, shaderSubgroupPartitioned, "GroupNonUniformPartitionedEXT GroupNonUniformPartitionedNV"),
#endif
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

// Those that grant no capability allow a SPIR-V extension that needs none.
constexpr PlainExtension kPlainExtensions[] = {
    {"VK_EXT_shader_subgroup_ballot", " SubgroupBallotKHR "},
    {"VK_EXT_shader_subgroup_vote", " SubgroupVoteKHR "},
    {"VK_NV_shader_subgroup_partitioned", " GroupNonUniformPartitionedEXT GroupNonUniformPartitionedNV "},
    {"VK_AMD_shader_image_load_store_lod", " ImageReadWriteLodAMD "},
    {"VK_AMD_texture_gather_bias_lod", " ImageGatherBiasLodAMD "},
    {"VK_AMD_gcn_shader", ""},
    {"VK_AMD_shader_trinary_minmax", ""},
    {"VK_GOOGLE_decorate_string", ""},
    {"VK_GOOGLE_hlsl_functionality1", ""},
    {"VK_GOOGLE_user_type", ""},
};
// clang-format on

}  // namespace

std::span<const Feature> RobustnessFeatures() { return kRobustness; }
std::span<const Feature> KnownFeatures() { return kFeatures; }
std::span<const PlainExtension> KnownPlainExtensions() { return kPlainExtensions; }

}  // namespace coopt::vulkan
