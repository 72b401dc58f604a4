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
  const ByteRange given = Given(buffer);
  const ByteRange both = Intersection(given, range);
  Bytes bytes(range.size, kFiller);
  if (both.size != 0)
    std::copy_n(&buffers[buffer][both.offset - given.offset], both.size,
                &bytes[both.offset - range.offset]);
  return bytes;
}

void Launch::TakeInMargins(std::uint64_t most) {
  for (auto& [buffer, left] : margins) {
    const std::uint64_t before = std::min(left.before, most), after = std::min(left.after, most);
    buffers[buffer] =
        Contents(buffer, {left.before - before, before + buffers[buffer].size() + after});
    left = {left.before - before, left.after - after};
  }
}

}  // namespace coopt::reflect
