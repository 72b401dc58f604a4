// The optimizer for cooperative-matrix SPIR-V, for C99 and for other languages' bindings.
//
// The library keeps no state, prints nothing, and never exits or throws. Unless a function says
// otherwise:
//
// Ownership: arguments are copied or used only during the call. Whatever is returned from an object
//   belongs to that object, and lasts until it is destroyed.
// Threading: any number of threads may pass one object as const at once. A function that takes it
//   as non-const must be its only user for the time of the call.
// Failure: a null argument gives COOPT_BAD_OPTIONS, or else 0, NULL or "". A setter that fails
//   leaves the settings as they were, and coopt_options_error() names the cause.
//
// Later releases only add functions, enumerators, and members at the end of the structs that the
// library returns. Never allocate those structs yourself.
#ifndef COOPT_COOPT_H_
#define COOPT_COOPT_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(modernize-use-using)

typedef enum coopt_status {
  COOPT_OK = 0,
  COOPT_BAD_OPTIONS = 1,     // A null argument, an unknown name, or a value that does not fit.
  COOPT_INVALID_INPUT = 2,   // Not SPIR-V, cut short, too new for SPIRV-Tools, or invalid.
  COOPT_INVALID_OUTPUT = 3,  // A pass produced a module that does not validate.
  COOPT_PASS_FAILED = 4,     // A pass gave up, for lack of ids or memory for instance.
  COOPT_OUT_OF_MEMORY = 5,
  COOPT_STATUS_MAX_ENUM = 0x7FFFFFFF
} coopt_status;

// "0.1.0". The string is static. Never fails.
const char* coopt_version(void);

// The built-in targets, from index 0 until NULL. The strings are static.
const char* coopt_target_name(size_t index);

// ---- Options ----

typedef struct coopt_options coopt_options;

// The defaults. The caller owns them. NULL if out of memory.
coopt_options* coopt_options_create(void);

// An independent copy, which the caller owns. NULL if out of memory.
coopt_options* coopt_options_clone(const coopt_options* options);

// Accepts NULL. Results do not depend on the options that made them.
void coopt_options_destroy(coopt_options* options);

// Why the latest setter failed, or "". It lasts until the next setter is called.
const char* coopt_options_error(const coopt_options* options);

// Each is off by default unless it says otherwise, and means what spirv-coopt's flag does.
typedef enum coopt_flag {
  COOPT_FLAG_ASSUME_IN_BOUNDS = 0,       // No matrix access relies on robust buffer access.
  COOPT_FLAG_ASSUME_BINDINGS_ALIAS = 1,  // Overrules COOPT_FLAG_ASSUME_BINDINGS_DISTINCT.
  COOPT_FLAG_FAST_MATH = 2,              // Allow rewrites that change rounding.
  COOPT_FLAG_VALIDATE = 3,               // On by default. Off, invalid input may go unnoticed.
  COOPT_FLAG_REMARKS = 4,                // On by default.
  COOPT_FLAG_PRESERVE_BINDINGS = 5,
  COOPT_FLAG_PRESERVE_INTERFACE = 6,
  COOPT_FLAG_PRESERVE_SPEC_CONSTANTS = 7,
  COOPT_FLAG_RELAX_BLOCK_LAYOUT = 8,
  COOPT_FLAG_UNIFORM_BUFFER_STANDARD_LAYOUT = 9,
  COOPT_FLAG_SCALAR_BLOCK_LAYOUT = 10,
  COOPT_FLAG_WORKGROUP_SCALAR_BLOCK_LAYOUT = 11,
  COOPT_FLAG_SKIP_BLOCK_LAYOUT = 12,
  COOPT_FLAG_RELAX_STRUCT_STORE = 13,
  COOPT_FLAG_RELAX_LOGICAL_POINTER = 14,
  COOPT_FLAG_BEFORE_HLSL_LEGALIZATION = 15,
  COOPT_FLAG_ALLOW_LOCAL_SIZE_ID = 16,
  COOPT_FLAG_ASSUME_BINDINGS_DISTINCT = 17,  // No memory is bound twice.
  COOPT_FLAG_MAX_ENUM = 0x7FFFFFFF
} coopt_flag;

// Fails for a flag that this release does not know.
coopt_status coopt_options_set_flag(coopt_options* options, coopt_flag flag, int enabled);

// One of coopt_target_name(); fails for any other.
coopt_status coopt_options_set_target(coopt_options* options, const char* name);

// The built-in target for a device, from its VkPhysicalDeviceProperties and its VkDriverId; generic
// if none fits.
coopt_status coopt_options_set_target_for_driver(coopt_options* options, uint32_t vendor_id,
                                                 uint32_t device_id, const char* device_name,
                                                 uint32_t driver_id);

// The same where the driver is not known: the target for the vendor's own compiler.
coopt_status coopt_options_set_target_for_device(coopt_options* options, uint32_t vendor_id,
                                                 uint32_t device_id, const char* device_name);

// What the cost model knows of a GPU. Registers are 32 bits wide, and counted for one invocation.
typedef enum coopt_gpu_property {
  COOPT_GPU_REGISTERS = 0,           // Beyond these, the compiler spills.
  COOPT_GPU_HOISTING_REGISTERS = 1,  // The most to use for keeping values across whole loops.
  COOPT_GPU_RESERVED_REGISTERS = 2,  // For addresses and the compiler's own temporaries.
  COOPT_GPU_SUBGROUP_SIZE = 3,
  COOPT_GPU_OPERAND_COPIES = 4,            // How often a subgroup holds each element of A or B.
  COOPT_GPU_MIN_ACCUMULATOR_BYTES = 5,     // Narrower accumulator elements are padded to this.
  COOPT_GPU_REORDERS_FOR_OCCUPANCY = 6,    // If not 0, reorder even where reuse would fit.
  COOPT_GPU_FULL_OCCUPANCY_REGISTERS = 7,  // The most for tiles that a loop may not want.
  COOPT_GPU_MERGES_BARRIERS = 8,           // If not 0, put no load between two barriers.
  COOPT_GPU_PROMOTES_VARIABLES = 9,        // If not 0, leave a module alone that gains only that,
  COOPT_GPU_MERGES_NEARBY_LOADS = 10,      // or that,
  COOPT_GPU_UNROLLED_TRIPS = 11,           // or what unrolling so many trips promotes.
  COOPT_GPU_IS_UNCALIBRATED = 12,          // If not 0, add no live tile.
  COOPT_GPU_BANKS = 13,                    // Of shared memory, 4 bytes each.
  COOPT_GPU_LANES_PER_LINE = 14,           // How many read one row or column of a tile together.
  COOPT_GPU_MERGES_READ_ONLY_LOADS = 15,   // If not 0, merge those whatever it costs.
  COOPT_GPU_MISPLACES_FILLED_TILES = 16,   // If not 0, start accumulators from a multiply-add.
  COOPT_GPU_SPLITS_NARROW_PHIS = 17,       // If not 0, a narrow operand in a phi costs copies.
  COOPT_GPU_LEAST_SAVING_PERCENT = 18,     // Of a loop's memory instructions, to risk copies for.
  COOPT_GPU_MERGES_STRIDED_LOADS = 19,     // If not 0, as 10, for operands read across their lines.
  COOPT_GPU_MAX_ENUM = 0x7FFFFFFF
} coopt_gpu_property;

// Makes a custom target: changes one figure of every GPU in the present target, or of a default GPU
// if that is "unlimited". Fails for an unknown property, for a value above 65536, and for 0 unless
// it is a number of hoisting or reserved registers, or a property from 6 to 12, or from 15 on.
coopt_status coopt_options_set_gpu_property(coopt_options* options, coopt_gpu_property property,
                                            uint32_t value);

// As spirv-opt's --target-env: "vulkan1.3". An unknown one fails coopt_optimize().
coopt_status coopt_options_set_target_env(coopt_options* options, const char* name);

// The most instructions that unrolling may add to one function.
coopt_status coopt_options_set_unroll_limit(coopt_options* options, uint32_t instructions);

// Stop after this many rewrites, to find a wrong one by bisection. UINT32_MAX is as good as none.
coopt_status coopt_options_set_rewrite_limit(coopt_options* options, uint32_t rewrites);

// The device's maxComputeSharedMemorySize, for "--coopt-pad". By default, the target's.
coopt_status coopt_options_set_shared_memory(coopt_options* options, uint32_t bytes);

// Appends one of our passes or spirv-opt's: "--coopt-pad=16", "--strip-debug". With none, the
// default pipeline runs. An unknown one fails coopt_optimize().
coopt_status coopt_options_add_pass(coopt_options* options, const char* flag);

// Laid out as VkSpecializationMapEntry.
typedef struct coopt_specialization_entry {
  uint32_t constant_id;
  uint32_t offset;
  size_t size;
} coopt_specialization_entry;

// Laid out as VkSpecializationInfo, so that a pointer to one may be cast.
typedef struct coopt_specialization_info {
  uint32_t entry_count;
  const coopt_specialization_entry* entries;
  size_t data_size;
  const void* data;
} coopt_specialization_info;

// Replaces the constants to fix; NULL fixes none. The others stay overridable, and an id that a
// module lacks is no error. Fails if an id appears twice, or if an entry is not 1, 2, 4 or 8 bytes
// inside the data. A value that its constant cannot hold fails coopt_optimize().
coopt_status coopt_options_set_specialization(coopt_options* options,
                                              const coopt_specialization_info* info);

// ---- Optimizing ----

typedef struct coopt_result coopt_result;

// Optimizes a module of either byte order; NULL options mean the defaults. Equal words and options
// give equal results. On success and on failure, *result is a new object that the caller owns. It
// is NULL only with COOPT_OUT_OF_MEMORY.
coopt_status coopt_optimize(const uint32_t* words, size_t word_count, const coopt_options* options,
                            coopt_result** result);

// The same for a pipeline that is being created, with the bytes that the layer and
// `spirv-coopt --workload` give. `constants`, which may be NULL, are all that the pipeline gives:
// they override those of `options`, and the rest are fixed at their defaults. As in Vulkan, an
// entry for an id that the module lacks is ignored, whatever its size. A `subgroup_size` of 0 keeps
// the target's own.
coopt_status coopt_optimize_for_pipeline(const uint32_t* words, size_t word_count,
                                         const coopt_specialization_info* constants,
                                         uint32_t subgroup_size, const coopt_options* options,
                                         coopt_result** result);

// Accepts NULL.
void coopt_result_destroy(coopt_result* result);

// The cause of the failure, or "". For a NULL result, "out of memory".
const char* coopt_result_error(const coopt_result* result);

// The module in host byte order. After a failure, NULL and 0.
const uint32_t* coopt_result_words(const coopt_result* result);
size_t coopt_result_word_count(const coopt_result* result);

// 0 if the words are the input's, and after a failure.
int coopt_result_changed(const coopt_result* result);

// What a module holds. Loads and stores are the cooperative-matrix ones.
typedef struct coopt_counts {
  uint32_t words;
  uint32_t instructions;
  uint32_t matrix_variables;
  uint32_t matrix_loads;
  uint32_t matrix_stores;
  uint32_t multiply_adds;
  uint32_t loop_matrix_loads;
  uint32_t loop_matrix_stores;
  uint32_t loops;
} coopt_counts;

// All zero after a failure.
const coopt_counts* coopt_result_counts_before(const coopt_result* result);
const coopt_counts* coopt_result_counts_after(const coopt_result* result);

// An instruction that a remark is about. No string is NULL. `name` and `file` come from the module
// and may hold any bytes: escape them before showing them.
typedef struct coopt_site {
  const char* opcode;  // "OpCooperativeMatrixLoadKHR", or "" for the whole module.
  uint32_t id;
  const char* name;
  const char* file;
  uint32_t line;
} coopt_site;

// One decision of a pass.
typedef struct coopt_remark {
  int applied;                // 0 for a rewrite that was not made.
  const char* pass;           // "promote"
  const char* reason;         // A stable code: "dynamic-element-index".
  const char* message;        // For people; its wording may change.
  const coopt_site* site;     // Never NULL.
  const coopt_site* blocker;  // What stands in a missed rewrite's way, or NULL.
  const coopt_site* related;  // Where an applied one's value comes from, or NULL.
} coopt_remark;

size_t coopt_result_remark_count(const coopt_result* result);

// NULL past the last.
const coopt_remark* coopt_result_remark(const coopt_result* result, size_t index);

// ---- Profiles ----

// What `spirv-coopt-bench tune` found to be faster, pipeline by pipeline.
typedef struct coopt_profile coopt_profile;

// Reads `size` bytes of UTF-8. A damaged profile gives COOPT_INVALID_INPUT, and can still be
// applied: it changes nothing. *profile is a new object that the caller owns. It is NULL only with
// COOPT_OUT_OF_MEMORY or a null argument.
coopt_status coopt_profile_parse(const char* text, size_t size, coopt_profile** profile);

// Accepts NULL.
void coopt_profile_destroy(coopt_profile* profile);

// What is wrong with it, or "".
const char* coopt_profile_error(const coopt_profile* profile);

// A pipeline that is being created. The caller fills it in; it will not grow.
typedef struct coopt_pipeline {
  const char* device_name;  // These four are from VkPhysicalDeviceProperties.
  uint32_t vendor_id;
  uint32_t device_id;
  uint32_t driver_version;
  const char* entry_point;
  const coopt_specialization_info* constants;  // May be NULL.
  uint32_t subgroup_size;                      // The one that it requires, or 0.
  int in_bounds;                               // As COOPT_FLAG_ASSUME_IN_BOUNDS.
  int dispatch_base;  // It is created with VK_PIPELINE_CREATE_DISPATCH_BASE_BIT.
} coopt_pipeline;

// Gives the pipeline's winner, or else the words as they came, which are in host order. *result is
// as for coopt_optimize(). Its one remark has the reason "winner", "no-winner", "other-gpu",
// "stale", "damaged" or, if the winner needs fast math or distinct bindings, "not-allowed".
coopt_status coopt_profile_apply(const coopt_profile* profile, const uint32_t* words,
                                 size_t word_count, const coopt_pipeline* pipeline,
                                 coopt_result** result);

// The same, but a winner may need what `allowed` has of COOPT_FLAG_FAST_MATH and
// COOPT_FLAG_ASSUME_BINDINGS_DISTINCT. Nothing else of it counts, and NULL allows neither.
coopt_status coopt_profile_apply_allowing(const coopt_profile* profile, const uint32_t* words,
                                          size_t word_count, const coopt_pipeline* pipeline,
                                          const coopt_options* allowed, coopt_result** result);

// ---- Constants and subgroups, as the command line gives them ----

// Adds one constant to fix, or replaces its value. The text is read by the constant's type, as
// --spec reads it: "16", "-3", "0x10", "0.5", "true". Other text fails coopt_optimize().
coopt_status coopt_options_set_specialization_text(coopt_options* options, uint32_t constant_id,
                                                   const char* text);

// How many SpecIds a module of either byte order has for constants of this name. If it is one, that
// goes to *constant_id. It reads only as far as the module is well formed.
size_t coopt_find_specialization(const uint32_t* words, size_t word_count, const char* name,
                                 uint32_t* constant_id);

// Fits the present target to the size that the pipeline will run with, so set the target first. 0
// changes nothing. Fails for any other size that is no power of two up to 128.
coopt_status coopt_options_set_subgroup_size(coopt_options* options, uint32_t size);

// NOLINTEND(modernize-use-using)
#ifdef __cplusplus
}
#endif

#endif  // COOPT_COOPT_H_
