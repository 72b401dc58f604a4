#include <algorithm>

#include "tests/cli/fixture.hpp"

namespace coopt::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

TEST_F(CliTest, WritesWhatTheLibraryReturnsAndSaysNothing) {
  const Outcome outcome = Succeed("in.spv -o out.spv");
  EXPECT_EQ(outcome.out + outcome.err, "");
  EXPECT_EQ(Module("out.spv"), Optimize(input_).words);
  EXPECT_NE(Module("out.spv"), input_);
}

TEST_F(CliTest, WorksInPlaceAndInAPipe) {
  const std::string piped = Succeed("- -o - <in.spv").out;
  Succeed("in.spv -o in.spv");
  EXPECT_EQ(Get("in.spv"), piped);
  EXPECT_EQ(Module("in.spv"), Optimize(input_).words);
}

TEST_F(CliTest, ReadsBigEndianBinary) {
  std::string bytes = Get("in.spv");
  for (auto word = bytes.begin(); word != bytes.end(); word += 4) std::reverse(word, word + 4);
  Put("big.spv", bytes);
  EXPECT_EQ(Succeed("big.spv -o -").out, Succeed("in.spv -o -").out);
}

TEST_F(CliTest, ReadsAssemblyAsWindowsSavesIt) {
  const std::string text = Disassemble(input_);
  std::string crlf;
  for (const char letter : text) crlf += letter == '\n' ? "\r\n" : std::string(1, letter);
  std::string utf16 = "\xFF\xFE";
  for (const char letter : crlf) utf16 += {letter, '\0'};

  Put("plain.spvasm", text);
  const std::string expected = Succeed("plain.spvasm -o -").out;
  EXPECT_EQ(Count(io::ParseModule(expected)), Optimize(input_).statistics.after);
  for (const std::string& variant : {crlf, "\xEF\xBB\xBF" + crlf, utf16}) {
    Put("variant.txt", variant);
    EXPECT_EQ(Succeed("variant.txt -o -").out, expected);
  }
}

TEST_F(CliTest, ChoosesTheFormatByFlagThenByName) {
  Succeed("in.spv -o out.spvasm");
  EXPECT_THAT(Get("out.spvasm"), AllOf(StartsWith("; SPIR-V"), HasSubstr("%main = OpFunction")));
  EXPECT_EQ(Succeed("in.spv -S -o -").out, Get("out.spvasm"));
  EXPECT_THAT(Succeed("in.spv --format assembly --raw-id -o -").out, HasSubstr("%4 = OpFunction"));
  Succeed("in.spv --format binary -o out.spvasm");
  EXPECT_EQ(Get("out.spvasm"), Succeed("in.spv -o -").out);
}

TEST_F(CliTest, BadInputNamesItsCauseAndLeavesTheOutputAlone) {
  Words too_new = input_;
  too_new[1] = 0x10900;
  Words invalid = input_;
  invalid.insert(invalid.end(), {0x000100FD});  // An OpReturn outside any function.
  const std::pair<std::string, const char*> cases[] = {
      {"", "empty"},
      {Get("in.spv").substr(0, 1001), "truncated"},
      {io::ReadFile(SourcePath("tests/cases/basic_unrolled_reload.comp")), "GLSL"},
      {std::string(io::AsBytes(too_new)), "new"},
      {std::string(io::AsBytes(invalid)), "input"},
  };
  Put("out.spv", "precious");
  for (const auto& [bytes, cause] : cases) {
    Put("bad", bytes);
    EXPECT_THAT(Fail("bad -o out.spv"), AllOf(HasSubstr("error: bad: "), HasSubstr(cause)));
    EXPECT_EQ(Get("out.spv"), "precious");
    Fail("bad -o bad");
    EXPECT_EQ(Get("bad"), bytes);
  }
}

TEST_F(CliTest, ReportsFilesThatItCannotUse) {
  EXPECT_THAT(Fail("missing.spv -o out.spv"), HasSubstr("cannot read missing.spv"));
  EXPECT_THAT(Fail(". -o out.spv"), HasSubstr("a folder"));
  EXPECT_THAT(Fail("- -o out.spv"), HasSubstr("standard input: the input is empty"));
  EXPECT_THAT(Fail("in.spv -o missing/out.spv"), HasSubstr("cannot write missing/out.spv"));
  EXPECT_THAT(Fail("in.spv -o - >&-"), HasSubstr("cannot write standard output"));
  EXPECT_FALSE(Exists("out.spv"));
}

TEST_F(CliTest, FileNamesCannotCommandTheTerminal) {
  EXPECT_THAT(Fail("'a\x1b[2J' -o out.spv"), HasSubstr("a\\x1b[2J"));
}

}  // namespace
}  // namespace coopt::test
