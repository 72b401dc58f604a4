// The hash of a buffer's contents, as recordings and workloads spell it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace coopt::formats {

class Digest {
 public:
  static Digest Of(std::span<const char> bytes);
  // "xxh3-" and sixteen hexadecimal digits. Version 1 of recordings has the digits alone, of
  // FNV-1a.
  static std::optional<Digest> Parse(std::string_view text);

  std::string Text() const;
  bool Matches(std::span<const std::uint8_t> bytes) const;

 private:
  Digest(std::uint64_t value, bool is_xxh3) : value_(value), is_xxh3_(is_xxh3) {}

  std::uint64_t value_;
  bool is_xxh3_;
};

// XXH3, for what is hashed at each dispatch. Stored profiles depend on it.
std::uint64_t HashQuickly(std::span<const std::byte> bytes, std::uint64_t seed);

}  // namespace coopt::formats
