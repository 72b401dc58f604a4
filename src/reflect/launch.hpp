// Everything but the module that one dispatch needs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/reflect/reflect.hpp"

namespace coopt::reflect {

// What is fixed when a pipeline is created.
struct PipelineSettings {
  SpecValues spec;
  std::uint32_t subgroup_size = 0;  // 0: chosen for the device.
  std::string entry_point;          // Empty: the only compute one.
  bool open_subgroup_size = false;  // For 0: require none, and let the driver choose.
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
};

}  // namespace coopt::reflect
