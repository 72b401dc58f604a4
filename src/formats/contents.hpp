// Turns a buffer's description into its bytes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/formats/workload.hpp"

namespace coopt::formats {

inline constexpr std::uint64_t kDefaultBufferBytes = 4 << 20;

// A buffer's bytes, and how to read them.
struct Contents {
  Bytes bytes;
  std::vector<reflect::Field> fields;
};

// Elements of one type, to the end of the buffer.
reflect::Layout ArrayOf(Scalar type);

// `declared` is the module's view of the buffer. Equal seeds give equal bytes on every machine.
Contents MakeContents(const BufferDescription& buffer, const reflect::Layout& declared,
                      std::uint64_t default_bytes, std::uint64_t seed);

// The values, each with its offset set.
std::vector<Value> PlaceValues(std::vector<Value> values);
Bytes PackValues(const std::vector<Value>& values);

// The type of all the fields, if they have one.
std::optional<Scalar> CommonType(std::span<const reflect::Field> fields);

// Calls visit(offset) for each of the field's scalars that fits in `size` bytes.
void ForEachOffset(const reflect::Field& field, std::uint64_t size, const auto& visit) {
  std::uint64_t offset = field.offset;
  for (std::uint64_t i = 0; field.count == 0 || i < field.count; ++i, offset += field.stride) {
    if (offset + SizeOf(field.type) > size) return;
    visit(offset);
    if (field.stride == 0) return;
  }
}

}  // namespace coopt::formats
