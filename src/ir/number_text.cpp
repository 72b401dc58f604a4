#include "src/ir/number_text.hpp"

#include <bit>
#include <charconv>
#include <spirv-tools/libspirv.hpp>

#include "src/ir/constants.hpp"

namespace coopt::ir {
namespace {

std::uint32_t WidthOf(Scalar type) { return 8 * SizeOf(type); }

template <typename T>
std::optional<T> ParseWhole(std::string_view text, auto... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool IsHexadecimal(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return text.starts_with("0x") || text.starts_with("0X");
}

std::optional<std::uint64_t> ParseInteger(Scalar type, std::string_view text) {
  const bool negative = text.starts_with('-');
  const bool is_hex = IsHexadecimal(text);
  text.remove_prefix((negative ? 1 : 0) + (is_hex ? 2 : 0));
  const auto magnitude = ParseWhole<std::uint64_t>(text, is_hex ? 16 : 10);
  const std::uint64_t mask = Truncate(~std::uint64_t{0}, WidthOf(type));
  // Hexadecimal gives bits, so it may fill the sign.
  std::uint64_t largest = IsSigned(type) && !is_hex ? mask / 2 : mask;
  if (negative) largest = IsSigned(type) ? mask / 2 + 1 : 0;
  if (!magnitude || *magnitude > largest) return std::nullopt;
  return (negative ? 0 - *magnitude : *magnitude) & mask;
}

// These mean what they do in SPIR-V assembly, which spells infinities and NaNs this way too.
std::optional<std::uint64_t> ParseHexadecimalFloat(Scalar type, std::string_view text) {
  if (text.find_first_not_of("0123456789abcdefABCDEFxXpP.+-") != std::string::npos) {
    return std::nullopt;
  }
  std::string assembly = "%1 = OpTypeFloat " + std::to_string(WidthOf(type));
  if (type == Scalar::kBF16) assembly += " BFloat16KHR";
  if (type == Scalar::kE4M3) assembly += " Float8E4M3EXT";
  if (type == Scalar::kE5M2) assembly += " Float8E5M2EXT";
  std::vector<std::uint32_t> words;
  if (!spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6)
           .Assemble(assembly + "\n%2 = OpConstant %1 " + std::string(text), &words)) {
    return std::nullopt;
  }
  if (type != Scalar::kF64) return words.back();
  return words[words.size() - 2] | std::uint64_t{words.back()} << 32;
}

std::optional<std::uint64_t> ParseFloat(Scalar type, std::string_view text) {
  if (IsHexadecimal(text)) return ParseHexadecimalFloat(type, text);
  // By way of a double, it would be rounded twice.
  if (const auto single = type == Scalar::kF32 ? ParseWhole<float>(text) : std::nullopt) {
    return std::bit_cast<std::uint32_t>(*single);
  }
  const auto value = ParseWhole<double>(text);
  if (!value || !CanHold(type, *value)) return std::nullopt;
  return Encode(type, *value);
}

}  // namespace

std::optional<std::uint64_t> ParseNumber(Scalar type, std::string_view text) {
  if (type == Scalar::kBool) {
    if (text == "true" || text == "1") return 1;
    if (text == "false" || text == "0") return 0;
    return std::nullopt;
  }
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return IsFloat(type) ? ParseFloat(type, text) : ParseInteger(type, text);
}

std::string FormatNumber(Scalar type, std::uint64_t bits) {
  if (type == Scalar::kBool) return bits != 0 ? "true" : "false";
  if (IsSigned(type)) return std::to_string(SignExtend(bits, WidthOf(type)));
  if (!IsFloat(type)) return std::to_string(bits);
  char text[32];
  const double value = Decode(type, bits);
  const auto written = type == Scalar::kF64
                           ? std::to_chars(text, std::end(text), value)
                           : std::to_chars(text, std::end(text), static_cast<float>(value));
  return {text, written.ptr};
}

std::optional<std::uint32_t> ParseWord(std::string_view text) {
  // An integer that is too large must not turn into a float.
  const bool integral = text.find_first_not_of("+-0123456789") == std::string::npos;
  auto bits = ParseNumber(text.starts_with('-') ? Scalar::kI32 : Scalar::kU32, text);
  if (!bits && !integral) bits = ParseNumber(Scalar::kF32, text);
  return bits ? std::optional(static_cast<std::uint32_t>(*bits)) : std::nullopt;
}

std::optional<std::uint64_t> FitBits(Scalar type, std::uint64_t bits) {
  if (type == Scalar::kBool) return bits != 0 ? 1 : 0;
  const std::uint64_t kept = Truncate(bits, WidthOf(type));
  const bool is_extended =
      IsSigned(type) && SignExtend(kept, WidthOf(type)) == static_cast<std::int64_t>(bits);
  return kept == bits || is_extended ? std::optional(kept) : std::nullopt;
}

std::string DescribeScalar(Scalar type) {
  if (type == Scalar::kBool) return "a boolean";
  const std::string width = std::to_string(WidthOf(type)) + "-bit ";
  if (IsFloat(type)) return "a " + width + "float";
  return (IsSigned(type) ? "a signed " : "an unsigned ") + width + "integer";
}

}  // namespace coopt::ir
