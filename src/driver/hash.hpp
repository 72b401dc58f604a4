// Names for bytes that are the same on every machine. They are no defence against forgery.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace coopt {

// 64-bit FNV-1a, for modules and names. Stored profiles and recordings depend on it.
std::uint64_t HashBytes(std::span<const std::byte> bytes);

template <typename Range>
std::uint64_t Hash(const Range& range) {
  return HashBytes(std::as_bytes(std::span(range)));
}

// Sixteen hexadecimal digits.
std::string FormatHash(std::uint64_t hash);
std::optional<std::uint64_t> ParseHash(std::string_view text);

}  // namespace coopt
