#include "src/runner/literal.hpp"

#include <charconv>
#include <string_view>

namespace coopt::runner {
namespace {

using vulkan::Scalar;

template <typename T>
std::optional<T> ParseWhole(std::string_view text, auto... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> ParseInteger(Scalar type, std::string_view text) {
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * SizeOf(type));
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  const auto magnitude =
      ParseWhole<std::uint64_t>(text.substr(hexadecimal ? 2 : 0), hexadecimal ? 16 : 10);
  std::uint64_t largest = IsSigned(type) && !hexadecimal ? mask / 2 : mask;
  if (negative) largest = IsSigned(type) ? mask / 2 + 1 : 0;
  if (!magnitude || *magnitude > largest) return std::nullopt;
  return (negative ? 0 - *magnitude : *magnitude) & mask;
}

}  // namespace

std::optional<std::uint64_t> ParseLiteral(Scalar type, const std::string& text) {
  if (type == Scalar::kBool) {
    if (text == "true" || text == "1") return 1;
    if (text == "false" || text == "0") return 0;
    return std::nullopt;
  }
  if (!IsFloat(type)) return ParseInteger(type, text);
  const auto value = ParseWhole<double>(text);
  if (!value || !CanHold(type, *value)) return std::nullopt;
  return Encode(type, *value);
}

std::string FormatLiteral(Scalar type, std::uint64_t bits) {
  if (type == Scalar::kBool) return bits != 0 ? "true" : "false";
  if (IsSigned(type)) {
    const std::uint32_t spare = 64 - 8 * SizeOf(type);
    return std::to_string(static_cast<std::int64_t>(bits << spare) >> spare);
  }
  if (!IsFloat(type)) return std::to_string(bits);
  char text[32];
  const double value = Decode(type, bits);
  const auto written = type == Scalar::kF64
                           ? std::to_chars(text, std::end(text), value)
                           : std::to_chars(text, std::end(text), static_cast<float>(value));
  return {text, written.ptr};
}

std::optional<std::uint32_t> ParseWord(const std::string& text) {
  // An integer that is too large must not turn into a float.
  const bool integral = text.find_first_not_of("-0123456789") == std::string::npos;
  auto bits = ParseLiteral(text.starts_with('-') ? Scalar::kI32 : Scalar::kU32, text);
  if (!bits && !integral) bits = ParseLiteral(Scalar::kF32, text);
  return bits ? std::optional(static_cast<std::uint32_t>(*bits)) : std::nullopt;
}

}  // namespace coopt::runner
