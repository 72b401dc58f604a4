// What a compute module needs from whoever runs it.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/ir/scalar.hpp"

namespace coopt::reflect {

using ir::Scalar;
using Bytes = std::vector<std::uint8_t>;

// Bits by SpecId.
using SpecValues = std::map<std::uint32_t, std::uint64_t>;

// Scalars of one type at `offset`, `offset + stride` and so on.
struct Field {
  std::string name;
  Scalar type = Scalar::kU32;
  std::uint64_t offset = 0;
  std::uint64_t count = 1;  // 0: to the end of the buffer.
  std::uint64_t stride = 0;
  std::optional<Scalar> pointee;  // Set for a device address: the elements that it leads to.
};

struct Layout {
  std::vector<Field> fields;
  std::uint64_t size = 0;  // Without any runtime array.
};

struct Slot {
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  std::uint32_t element = 0;  // In an array of descriptors.

  auto operator<=>(const Slot&) const = default;
};
std::string Describe(const Slot& slot);

enum class ResourceKind {
  kStorageBuffer,
  kUniformBuffer,
  kStorageTexelBuffer,
  kUniformTexelBuffer,
  kStorageImage,
  kSampledImage,
  kCombinedImageSampler,
  kSampler,
};

struct ImageInfo {
  std::uint32_t dimensions = 2;
  bool arrayed = false;
  std::uint32_t format = 0;  // A SPIR-V Image Format; 0 is Unknown.
  Scalar sampled_type = Scalar::kF32;
};

// The length that a runtime array of descriptors gets.
inline constexpr std::uint32_t kRuntimeDescriptors = 8;

struct Resource {
  Slot slot;
  std::uint32_t count = 1;  // Descriptors.
  ResourceKind kind = ResourceKind::kStorageBuffer;
  std::string name;
  Layout layout;
  ImageInfo image;
  bool is_used = true;
  bool is_writable = false;  // A storage buffer that is not NonWritable.
  bool is_runtime_array = false;
};

// All the constants that share one SpecId.
struct SpecConstant {
  std::string name;
  Scalar type = Scalar::kU32;
  std::uint64_t bits = 0;     // After specialization.
  bool has_one_value = true;  // If not, `bits` is no default for all of them.
  bool has_one_size = true;   // If not, Vulkan has no way to give them a value.
};

enum class MatrixUse { kA, kB, kAccumulator };

struct MatrixType {
  Scalar component = Scalar::kF16;
  bool workgroup_scope = false;
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  MatrixUse use = MatrixUse::kA;
};

// An M×K by K×N multiply-add, as a module asks for it or a device offers it.
struct MatrixShape {
  std::uint32_t m = 0, n = 0, k = 0;
  Scalar a = Scalar::kF16, b = Scalar::kF16, c = Scalar::kF32, result = Scalar::kF32;
  bool saturating = false;
  bool workgroup_scope = false;
  bool flexible = false;          // Offers only: any multiples of m, n and k will do.
  std::uint32_t invocations = 0;  // Offers at workgroup scope only: the workgroup's size.

  bool operator==(const MatrixShape&) const = default;
};
std::string Describe(const MatrixShape& shape);

struct ModuleInfo {
  std::string entry_point;
  std::array<std::uint32_t, 3> local_size = {1, 1, 1};
  std::vector<std::string> capabilities;
  std::vector<Resource> resources;  // One for each set and binding, in order.
  Layout push_constants;
  std::map<std::uint32_t, SpecConstant> spec_constants;
  std::vector<MatrixType> matrix_types;
  std::vector<MatrixShape> multiply_adds;
  std::uint64_t shared_bytes = 0;
  std::string source_file;  // From its debug information, if it has any.
  bool makes_addresses_of_integers = false;
  bool loads_addresses_by_address = false;
  bool reads_lengths = false;  // Of runtime arrays, so the sizes of its bindings matter.
};

// In the order of their declarations.
std::vector<std::string> ReflectCapabilities(std::span<const std::uint32_t> words);

// The constants alone, which can be read even if their defaults make no sense as sizes.
std::map<std::uint32_t, SpecConstant> ReflectSpecConstants(std::span<const std::uint32_t> words);

// An empty `entry_point` means the only compute one. Throws Error.
ModuleInfo Reflect(std::span<const std::uint32_t> words, const SpecValues& spec = {},
                   const std::string& entry_point = "");

}  // namespace coopt::reflect
