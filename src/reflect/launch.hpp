// Everything but the module that one dispatch needs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/reflect/reflect.hpp"

namespace coopt::reflect {

// The flags of a pipeline and its stage that can change the code, as a workload names them.
inline constexpr const char* kFullSubgroups = "require_full_subgroups";
inline constexpr const char* kVaryingSubgroups = "allow_varying_subgroup_size";
inline constexpr const char* kNoOptimization = "disable_optimization";
inline constexpr const char* kWideIndexing = "64_bit_indexing";
inline constexpr const char* kDispatchBase = "dispatch_base";
inline constexpr const char* kPipelineFlags[] = {kFullSubgroups, kVaryingSubgroups, kNoOptimization,
                                                 kWideIndexing, kDispatchBase};
// VK_PIPELINE_CREATE_2_64_BIT_INDEXING_BIT_EXT, which older headers lack.
inline constexpr std::uint64_t kWideIndexingBit = std::uint64_t{1} << 43;

// What is fixed when a pipeline is created.
struct PipelineSettings {
  SpecValues spec;
  std::uint32_t subgroup_size = 0;             // 0: chosen for the device.
  std::string entry_point;                     // Empty: the only compute one.
  bool open_subgroup_size = false;             // For 0: require none, and let the driver choose.
  std::optional<std::set<std::string>> flags;  // Empty: those that the module needs.
};

// A buffer's device address, to be written where the kernel expects it.
struct AddressPatch {
  std::size_t buffer = 0;
  std::optional<std::size_t> into;  // Another buffer, or the push constants.
  std::uint64_t offset = 0;
  std::uint64_t plus = 0;  // Bytes from the buffer's start.
};

struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  std::uint64_t end() const { return offset + size; }
};

// The smallest range that holds both. An empty one does not count.
ByteRange Hull(ByteRange one, ByteRange other);
ByteRange Intersection(ByteRange one, ByteRange other);

// What a buffer holds around the bytes that are given. As a float it is near 1, so a stray read
// shows in a sum, and yet no number that a kernel is likely to write.
inline constexpr std::uint8_t kFiller = 0x3F;

// How many bytes of filler a buffer has before its given bytes, and after them.
struct Margins {
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

struct Launch {
  std::array<std::uint32_t, 3> groups = {1, 1, 1};
  Bytes push_constants;  // Padded with zeros to the module's size.
  std::vector<Bytes> buffers;
  // Several slots may share a buffer. For an image, the buffer holds its texels, row by row.
  std::map<Slot, std::size_t> bindings;
  std::map<Slot, ByteRange> parts;  // For storage and uniform buffers that get less than the whole.
  // By buffer, where it lay in the program's memory. Its alignment is kept.
  std::map<std::size_t, std::uint64_t> origins;
  std::map<Slot, std::array<std::uint32_t, 3>> image_extents;
  std::vector<AddressPatch> addresses;
  std::map<std::size_t, Margins> margins;  // By buffer. Every offset counts from their start.

  Margins MarginsOf(std::size_t buffer) const {
    return margins.contains(buffer) ? margins.at(buffer) : Margins();
  }
  std::uint64_t SizeOf(std::size_t buffer) const;
  // A part of the buffer with its margins.
  Bytes Contents(std::size_t buffer, ByteRange range) const;
  ByteRange Given(std::size_t buffer) const {
    return {MarginsOf(buffer).before, buffers.at(buffer).size()};
  }
  // Makes up to so many bytes of each margin a part of the given ones.
  void TakeInMargins(std::uint64_t most);
};

}  // namespace coopt::reflect
