#include "src/io/module.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdio>

#include "src/io/spec.hpp"
#include "tests/support/compile.hpp"

namespace coopt::io {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::Pair;

constexpr const char* kCase = "tests/cases/basic_unrolled_reload.comp";

std::string ErrorFor(std::string_view bytes) {
  try {
    ParseModule(bytes);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(ModuleTest, ReadsBothByteOrders) {
  const test::Words words = test::CompileFile(kCase);
  std::string bytes(AsBytes(words));
  EXPECT_EQ(ParseModule(bytes), words);
  for (auto word = bytes.begin(); word != bytes.end(); word += 4) std::reverse(word, word + 4);
  EXPECT_EQ(ParseModule(bytes), words);
}

TEST(ModuleTest, AssemblyKeepsNumericIds) {
  test::Words words = test::CompileFile(kCase);
  const test::Words again = ParseModule(Disassemble(words, Ids::kNumeric));
  words[2] = again[2];  // The generator.
  EXPECT_EQ(again, words);
}

TEST(ModuleTest, VersionComesFromTheHeaderThenTheEnvironment) {
  EXPECT_EQ(Assemble("OpCapability Shader")[1], 0x10600U);
  EXPECT_EQ(Assemble("OpCapability Shader", "vulkan1.2")[1], 0x10500U);
  EXPECT_EQ(Assemble("; SPIR-V\n; Version: 1.3\nOpCapability Shader", "vulkan1.2")[1], 0x10300U);
}

TEST(ModuleTest, ErrorsNameTheCause) {
  const test::Words words = Assemble("OpCapability Shader");
  for (const std::size_t size : {1, 4, 19, 22, 24}) {
    EXPECT_THAT(ErrorFor(AsBytes(words).substr(0, size)), HasSubstr("truncated")) << size;
  }
  for (const char* blank : {"", " \n", "\xEF\xBB\xBF", "; a comment\n"}) {
    EXPECT_THAT(ErrorFor(blank), HasSubstr("empty"));
  }
  EXPECT_THAT(ErrorFor("// A kernel\n#version 450\nvoid main() {}"), HasSubstr("GLSL"));
  EXPECT_THAT(ErrorFor("[numthreads(1,1,1)] void main() {}"), HasSubstr("HLSL"));
  EXPECT_THAT(ErrorFor(std::string(64, '\0')), HasSubstr("magic number"));
  EXPECT_THAT(ErrorFor("OpCapability Shader\nOpWrong\n; #version 450"), HasSubstr("line 2"));
}

// The numbers in a format of printf's, one after the other.
template <typename Numbers>
std::string Printed(const Numbers& numbers, const char* format) {
  std::string text;
  for (const unsigned number : numbers) {
    char item[32];
    std::snprintf(item, sizeof item, format, number);
    text += item;
  }
  return text;
}

TEST(ModuleTest, ReadsListsOfWordsAndBytes) {
  const test::Words words = test::CompileFile(kCase);
  const std::vector<unsigned char> bytes(AsBytes(words).begin(), AsBytes(words).end());
  const std::string list = Printed(words, "0x%08x,\r\n");
  for (const std::string& text :
       {"\t// 1116.6.0\n\t" + list, "{" + list + "}\n",
        "// 1.0\n\t #pragma once\nconst uint32_t kernel[] = {\n" + list + "};",
        "\xEF\xBB\xBFnamespace a { /* { */ uint32_t k[]{" + Printed(words, "0x%Xu, ") + "}; }",
        "unsigned char k[] = {" + Printed(bytes, " 0x%02x,") + "};\nunsigned int k_len = 9;\n",
        Printed(words, "%08x "), Printed(words, "%u,"), Printed(bytes, "%02x "),
        Printed(bytes, "x%02x ")}) {
    EXPECT_EQ(ParseModule(text), words) << text.substr(0, 60);
  }
  EXPECT_THAT(ErrorFor("{" + list), HasSubstr("no closing brace"));
  EXPECT_THAT(ErrorFor("0x07230203,\n0x123456789"), HasSubstr("line 2: '0x123456789'"));
  EXPECT_THAT(ErrorFor("0x07230203, 0x10000"), HasSubstr("truncated"));
  EXPECT_THAT(ErrorFor("a = {" + list + "}; b = {" + list + "};"), HasSubstr("several modules"));
}

TEST(ModuleTest, ReadsColouredDisassembly) {
  EXPECT_EQ(ParseModule("\x1b[1;30m; Version: 1.3\n\x1b[0m\x1b[34m%1\x1b[0m = OpString "
                        "\"\x1b[32mname\x1b[0m\"\n"),
            Assemble("%1 = OpString \"name\"", "vulkan1.1"));
  const std::string plain = "%1 = OpString \"\x1b[32mgreen\"";
  EXPECT_EQ(ParseModule(plain), Assemble(plain));
}

TEST(ModuleTest, NamesWhatTextToolsDoToABinary) {
  const std::string bytes(AsBytes(test::CompileFile(kCase)));
  for (const char* end : {"\n", "\r\n", "\r\n\r\n"}) {
    EXPECT_THAT(ErrorFor(bytes + end), testing::AllOf(HasSubstr("trailing newline"),
                                                      HasSubstr(std::to_string(bytes.size()))));
  }
  EXPECT_THAT(ErrorFor(bytes + std::string(8, '\0')), HasSubstr("padding"));
  std::string converted;
  for (const char byte : bytes) converted += byte == '\n' ? "\r\n" : std::string(1, byte);
  EXPECT_THAT(ErrorFor(converted), HasSubstr("CR LF"));
}

TEST(SpecTest, SplitsIdsFromValues) {
  const std::vector<std::string> arguments = {"0=128", " 7 = -0.5", "0=128"};
  EXPECT_THAT(ParseSpecs(arguments).by_id, testing::ElementsAre(Pair(0, "128"), Pair(7, "-0.5")));
}

TEST(SpecTest, RejectsMistakes) {
  for (const char* bad : {"", "3", "=3", "3=", "-1=3", "3M=3", "4294967296=1", "1=2,2=3", "0=2"}) {
    const std::vector<std::string> arguments = {"0=1", bad};
    EXPECT_THROW(ParseSpecs(arguments), Error) << bad;
  }
}

TEST(CompileTest, GivesTheDebugInformationAskedFor) {
  const auto text = [](test::DebugInfo kind) {
    return Disassemble(test::CompileFile(kCase, {.debug_info = kind}));
  };
  EXPECT_THAT(text(test::DebugInfo::kNone), Not(HasSubstr("Line")));
  EXPECT_THAT(text(test::DebugInfo::kLines), HasSubstr("OpLine"));
  EXPECT_THAT(text(test::DebugInfo::kNonSemantic), HasSubstr("DebugDeclare"));
}

TEST(CompileTest, TakesDefinesAndIncludes) {
  const std::string source = "#version 450\n#include \"common.glsl\"\nvoid main() { dst[0] = X; }";
  EXPECT_THAT(Disassemble(test::CompileGlsl(source, {{{"X", "42.0"}}})), HasSubstr("%float_42"));
  EXPECT_THROW(test::CompileGlsl(source), std::runtime_error);
}

}  // namespace
}  // namespace coopt::io
