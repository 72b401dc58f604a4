#include "src/ir/number_text.hpp"

#include <gtest/gtest.h>

namespace coopt::ir {
namespace {

TEST(NumberText, TakesEverySpelling) {
  using enum Scalar;
  const std::tuple<Scalar, const char*, std::uint64_t> kValues[] = {
      {kU32, "+16", 16},
      {kI8, "-128", 0x80},
      {kI16, "0xFFFF", 0xFFFF},
      {kF32, "+0.5", 0x3F000000},
      {kF32, "-inf", 0xFF800000},
      {kF32, "0x1p+128", 0x7F800000},
      {kF16, "0.3", 0x34CD},
      {kF16, "-0x1.8p1", 0xC200},
      {kBF16, "1e2", 0x42C8},
      {kF32, "1e-50", 0},
      {kF64, "0x1p0", 0x3FFULL << 52},
      {kBool, "true", 1},
      // Just above the middle between two floats, by less than a double can tell.
      {kF32, "1.00000005960464477539062501", 0x3F800001}};
  for (const auto& [type, text, bits] : kValues) {
    EXPECT_EQ(ParseNumber(type, text), bits) << text;
    EXPECT_EQ(ParseNumber(type, FormatNumber(type, bits)), bits) << text;
  }
}

TEST(NumberText, RefusesWhatDoesNotFit) {
  using enum Scalar;
  const std::pair<Scalar, const char*> kMistakes[] = {
      {kU8, "256"}, {kU32, "-1"},  {kI8, "128"},  {kI32, "+-1"},        {kI32, "1.5"},
      {kF32, ""},   {kF32, "1,5"}, {kF16, "1e5"}, {kF32, "0x3F800000"}, {kBool, "2"}};
  for (const auto& [type, text] : kMistakes) EXPECT_FALSE(ParseNumber(type, text)) << text;
}

}  // namespace
}  // namespace coopt::ir
