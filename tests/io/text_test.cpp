#include "src/io/text.hpp"

#include <gtest/gtest.h>

namespace coopt::io {
namespace {

template <typename Unit>
std::string Encode(std::basic_string_view<Unit> text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (std::size_t i = 0; i < sizeof(Unit); ++i) {
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof(Unit) - 1 - i : i));
    }
  }
  return bytes;
}

TEST(TextTest, DecodesUtf8AndMarkedUtf16) {
  const std::string expected = "; é€😀\nb\n";
  EXPECT_EQ(DecodeText("\xEF\xBB\xBF; é€😀\r\nb\r"), expected);
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(DecodeText(Encode<char16_t>(u"\uFEFF; é€😀\r\nb\r\n", big_endian)), expected);
    EXPECT_THROW(DecodeText(Encode<char16_t>(u"; unmarked", big_endian)), Error);
    EXPECT_THROW(DecodeText(Encode<char32_t>(U"\uFEFF; wider", big_endian)), Error);
  }
}

TEST(TextTest, TakesShortAndForeignText) {
  for (const char* text : {"", "a", "-O", "; caf\xE9\n"}) EXPECT_EQ(DecodeText(text), text);
  EXPECT_EQ(DecodeText("\xFF\xFE"), "");
}

TEST(TextTest, RejectsBrokenUtf16) {
  EXPECT_THROW(DecodeText(Encode<char16_t>({u"\uFEFFa\0b", 4}, false)), Error);
  EXPECT_THROW(DecodeText("\xFF\xFEx"), Error);
  EXPECT_THROW(DecodeText("\xFF\xFE\x01\xD8"), Error);
}

TEST(TextTest, MendsInvalidUtf8) {
  EXPECT_EQ(ValidUtf8("é\xFF!\xC0\x80\xE2\x82"), "é\uFFFD!\uFFFD\uFFFD\uFFFD\uFFFD");
}

TEST(TextTest, DisarmsTerminalCommands) {
  EXPECT_EQ(TerminalSafe("é\x1b[2J\n\xC2\x9B\xFF"), "é\\x1b[2J\\x0a\\xc2\\x9b\\xff");
  EXPECT_EQ(TerminalSafeLines("a\n\tb\r"), "a\n\tb\\x0d");
}

}  // namespace
}  // namespace coopt::io
