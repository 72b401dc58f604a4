#include "src/reflect/launch.hpp"

#include <algorithm>

namespace coopt::reflect {

ByteRange Hull(ByteRange one, ByteRange other) {
  if (one.size == 0 || other.size == 0) return one.size == 0 ? other : one;
  const std::uint64_t offset = std::min(one.offset, other.offset);
  return {offset, std::max(one.end(), other.end()) - offset};
}

ByteRange Intersection(ByteRange one, ByteRange other) {
  const std::uint64_t offset = std::max(one.offset, other.offset),
                      end = std::min(one.end(), other.end());
  return offset < end ? ByteRange{offset, end - offset} : ByteRange();
}

std::uint64_t Launch::SizeOf(std::size_t buffer) const {
  return MarginsOf(buffer).before + buffers.at(buffer).size() + MarginsOf(buffer).after;
}

Bytes Launch::Contents(std::size_t buffer, ByteRange range) const {
  const ByteRange given = {MarginsOf(buffer).before, buffers.at(buffer).size()};
  const ByteRange both = Intersection(given, range);
  Bytes bytes(range.size, kFiller);
  if (both.size != 0)
    std::copy_n(&buffers[buffer][both.offset - given.offset], both.size,
                &bytes[both.offset - range.offset]);
  return bytes;
}

void Launch::FillMargins() {
  for (const auto& [buffer, ignored] : margins)
    buffers[buffer] = Contents(buffer, {0, SizeOf(buffer)});
  margins.clear();
}

}  // namespace coopt::reflect
