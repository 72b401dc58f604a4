#include "src/ir/number_text.hpp"

#include <charconv>
#include <spirv-tools/libspirv.hpp>

#include "src/ir/constants.hpp"

namespace coopt::ir {
namespace {

std::optional<std::uint64_t> ParseInteger(std::string_view text, const Instruction& type) {
  const std::uint32_t width = type[0];
  const bool is_signed = type[1] != 0;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);

  std::uint64_t magnitude = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), magnitude, is_hex ? 16 : 10);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  // Hexadecimal gives bits, so it may fill the sign.
  std::uint64_t largest = Truncate(~std::uint64_t{0}, is_signed && !is_hex ? width - 1 : width);
  if (negative) largest = is_signed ? std::uint64_t{1} << (width - 1) : 0;
  if (magnitude > largest) return std::nullopt;
  return Truncate(negative ? 0 - magnitude : magnitude, width);
}

// The assembler knows how to round to every float encoding.
std::optional<std::uint64_t> ParseFloat(std::string_view text, const Instruction& type) {
  if (text.empty() ||
      text.find_first_not_of("0123456789abcdefABCDEFxXpP.+-") != std::string::npos) {
    return std::nullopt;
  }
  std::vector<std::uint32_t> declaration = {spv::MagicNumber, spv::Version, 0, 2, 0};
  declaration.insert(declaration.end(),
                     {static_cast<std::uint32_t>((2 + type.operands.size()) << 16) |
                          static_cast<std::uint32_t>(type.opcode),
                      1});
  for (const Operand& operand : type.operands) declaration.push_back(operand.word);

  const spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  std::string assembly;
  std::vector<std::uint32_t> words;
  if (!tools.Disassemble(declaration, &assembly, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER) ||
      !tools.Assemble(assembly + "%2 = OpConstant %1 " + std::string(text), &words)) {
    return std::nullopt;
  }
  if (type[0] <= 32) return words.back();
  return words[words.size() - 2] | std::uint64_t{words.back()} << 32;
}

}  // namespace

std::optional<std::uint64_t> ParseNumber(std::string_view text, const Instruction& type) {
  if (type.Is(Op::OpTypeInt)) return ParseInteger(text, type);
  if (type.Is(Op::OpTypeFloat)) return ParseFloat(text, type);
  if (text == "true" || text == "1") return 1;
  if (text == "false" || text == "0") return 0;
  return std::nullopt;
}

std::optional<std::uint64_t> FitBits(std::uint64_t bits, const Instruction& type) {
  if (type.Is(Op::OpTypeBool)) return bits != 0 ? 1 : 0;
  const std::uint64_t kept = Truncate(bits, type[0]);
  const bool is_signed = type.Is(Op::OpTypeInt) && type[1] != 0;
  if (kept == bits || (is_signed && SignExtend(kept, type[0]) == static_cast<std::int64_t>(bits))) {
    return kept;
  }
  return std::nullopt;
}

std::string DescribeScalar(const Instruction& type) {
  if (type.Is(Op::OpTypeBool)) return "a boolean";
  const std::string width = std::to_string(type[0]) + "-bit ";
  if (type.Is(Op::OpTypeFloat)) return "a " + width + "float";
  return (type[1] != 0 ? "a signed " : "an unsigned ") + width + "integer";
}

}  // namespace coopt::ir
