#include "src/formats/digest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "src/driver/hash.hpp"

namespace coopt::formats {
namespace {

constexpr std::string_view kXxh3Prefix = "xxh3-";

}  // namespace

std::uint64_t HashQuickly(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Digest Digest::Of(std::span<const char> bytes) {
  return {XXH3_64bits(bytes.data(), bytes.size()), true};
}

std::optional<Digest> Digest::Parse(std::string_view text) {
  const bool is_xxh3 = text.starts_with(kXxh3Prefix);
  const std::optional<std::uint64_t> value =
      ParseHash(text.substr(is_xxh3 ? kXxh3Prefix.size() : 0));
  if (!value) return std::nullopt;
  return Digest(*value, is_xxh3);
}

std::string Digest::Text() const {
  return std::string(is_xxh3_ ? kXxh3Prefix : "") + FormatHash(value_);
}

bool Digest::Matches(std::span<const std::uint8_t> bytes) const {
  return value_ == (is_xxh3_ ? XXH3_64bits(bytes.data(), bytes.size()) : Hash(bytes));
}

}  // namespace coopt::formats
