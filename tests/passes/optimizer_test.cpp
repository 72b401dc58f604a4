// What a case's header cannot say: element types, specialization, remarks' sites, and limits.
#include <gmock/gmock.h>

#include <cmath>
#include <regex>

#include "tests/passes/case.hpp"

namespace coopt::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// The code starts at line 3.
Words Shader(const std::string& code, DebugInfo debug_info = DebugInfo::kNone) {
  return CompileGlsl("#version 450\n#include \"common.glsl\"\n" + code, {.debug_info = debug_info});
}

std::string Repeat(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

void ExpectOf(const Result& result, const std::vector<std::string>& expectations) {
  ASSERT_EQ(result.error, "");
  EXPECT_THAT(Unmet(expectations, result), IsEmpty()) << Describe(result);
}

const Remark& RemarkFor(const Result& result, const std::string& reason) {
  const auto found = std::ranges::find(result.remarks, reason, &Remark::reason);
  if (found == result.remarks.end()) throw std::runtime_error("no remark says " + reason);
  return *found;
}

struct Element {
  std::string name;
  std::string glsl;
  std::string sum;
};

const Element kElements[] = {{"f16", "float16_t", "float"},    {"f32", "float", "float"},
                             {"i8", "int8_t", "int"},          {"bf16", "bfloat16_t", "float"},
                             {"e4m3", "floate4m3_t", "float"}, {"e5m2", "floate5m2_t", "float"}};

class Elements : public testing::TestWithParam<Element> {
 protected:
  using Defines = std::map<std::string, std::string>;

  static Words Compile(Defines shape) {
    shape.insert({{"ELEMENT", GetParam().glsl}, {"SUM", GetParam().sum}});
    return CompileFile("tests/passes/cases/every_type.comp", {.defines = shape});
  }

  static Defines Shape(int m, int n, int k) {
    return {{"M", std::to_string(m)}, {"N", std::to_string(n)}, {"K", std::to_string(k)}};
  }
};

TEST_P(Elements, AreOptimizedAtEveryShape) {
  for (const Defines& shape :
       {Shape(8, 8, 8), Shape(16, 16, 16), Shape(16, 8, 16), Shape(16, 8, 32), Defines()}) {
    SCOPED_TRACE(testing::PrintToString(shape));
    ExpectOf(Optimize(Compile(shape), Unlimited()),
             {"variables==0", "loads==2", "loop_loads==1", "stores==1", "loop_stores==0"});
  }
}

TEST_P(Elements, ComputeTheSameBytes) {
  std::vector<double> values(8192);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i % 7) - 2;
  const Inputs inputs{.push = {3}, .buffers = {Pack(GetParam().name, values), Bytes(256)}};
  for (const Defines& shape : {Shape(8, 8, 8), Defines()}) {
    const Words input = Compile(shape);
    if (const std::string why = WhyNotExecutable(input); !why.empty()) GTEST_SKIP() << why;
    const std::vector<Bytes> expected = Execute(input, inputs);
    EXPECT_NE(expected[1], inputs.buffers[1]);
    EXPECT_EQ(Execute(Optimize(input, Unlimited()).words, inputs)[1], expected[1]);
  }
}

INSTANTIATE_TEST_SUITE_P(, Elements, testing::ValuesIn(kElements),
                         [](const auto& each) { return each.param.name; });

Result Specialize(std::map<std::uint32_t, SpecValue> values) {
  static const Words input = Shader(R"(
    layout(constant_id = 0) const uint u = 1;
    layout(constant_id = 1) const int i = 1;
    layout(constant_id = 2) const float f = 1.0;
    layout(constant_id = 3) const bool b = false;
    layout(constant_id = 4) const uint8_t narrow = uint8_t(1);
    layout(constant_id = 5) const int64_t wide = 1l;
    layout(constant_id = 6) const float16_t h = 1.0hf;
    layout(constant_id = 7) const int length = 1;
    layout(constant_id = 8) const uint rows = 8;
    shared float array[length];
    void main() {
      dst[u] = float(i) + f + float(b) + float(narrow) + float(wide) + float(h) + array[0];
      STORE((coopmat<float, gl_ScopeSubgroup, rows, 8, gl_MatrixUseAccumulator>(1.0)), dst, 64);
    })");
  Options options = Unlimited();
  options.passes = {"--coopt-specialize"};
  options.specializations = std::move(values);
  return Optimize(input, options);
}

TEST(Spec, ReadsValuesByTheConstantsType) {
  const std::tuple<std::uint32_t, SpecValue, const char*> table[] = {
      {0, "4294967295", "OpConstant %uint 4294967295"},
      {0, "0x11", "OpConstant %uint 17"},
      {0, "+017", "OpConstant %uint 17"},
      {0, std::uint64_t{19}, "OpConstant %uint 19"},
      {1, "-2147483648", "OpConstant %int -2147483648"},
      {1, "0xFFFFFFFD", "OpConstant %int -3"},
      {1, ~std::uint64_t{2}, "OpConstant %int -3"},
      {2, "-2.5e1", "OpConstant %float -25"},
      {2, "3", "OpConstant %float 3"},
      {2, std::uint64_t{0x3F000000}, "OpConstant %float 0.5"},
      {3, "true", "OpConstantTrue"},
      {3, "0", "OpConstantFalse"},
      {4, "255", "OpConstant %uchar 255"},
      {5, "-9223372036854775808", "OpConstant %long -9223372036854775808"},
      {6, "0.75", "OpConstant %half 0x1.8p-1"}};
  for (const auto& [id, value, expected] : table) {
    const Result result = Specialize({{id, value}});
    ASSERT_EQ(result.error, "") << expected;
    const std::string text = Disassemble(result.words);
    EXPECT_THAT(text, HasSubstr(expected));
    EXPECT_THAT(text, Not(HasSubstr("SpecId " + std::to_string(id))));
    EXPECT_THAT(text, HasSubstr("SpecId 7"));
  }
}

TEST(Spec, RejectsWhatTheConstantCannotHold) {
  const std::pair<std::uint32_t, SpecValue> table[] = {
      {0, "-1"},         {0, "4294967296"}, {0, "1.5"},         {0, ""},
      {0, "0x"},         {0, "12 "},        {0, "true"},        {0, std::uint64_t{1} << 32},
      {1, "2147483648"}, {1, "--1"},        {2, "abc"},         {2, "1e99"},
      {2, "1 OpNop"},    {2, ""},           {3, "2"},           {3, "yes"},
      {4, "256"},        {6, "1e9"},        {1, "-2147483649"}, {5, "9223372036854775808"}};
  for (const auto& [id, value] : table) {
    const Result result = Specialize({{id, value}});
    EXPECT_EQ(result.status, Status::kBadOptions) << testing::PrintToString(value);
    EXPECT_THAT(result.error, HasSubstr("constant " + std::to_string(id)));
    EXPECT_THAT(result.words, IsEmpty());
  }
}

TEST(Spec, RejectsTypesWithoutElements) {
  EXPECT_THAT(Specialize({{7, "0"}}).error, ContainsRegex("array.*no elements"));
  EXPECT_THAT(Specialize({{7, "-1"}}).error, ContainsRegex("array.*no elements"));
  EXPECT_THAT(Specialize({{8, "0"}}).error, ContainsRegex("matrix.*no elements"));
}

Result Specialized(const Words& input, const std::string& value,
                   const std::string& environment = "") {
  return Optimize(input, {.specializations = {{0, value}}, .target_env = environment});
}

void ExpectValueBlamed(const Result& result, const std::string& cause) {
  EXPECT_EQ(result.status, Status::kBadOptions);
  EXPECT_THAT(result.error, HasSubstr("specialization constant"));
  EXPECT_THAT(result.error, HasSubstr(cause));
}

Words WithBlock(const std::string& declarations) {
  return Shader("layout(constant_id = 0) const uint kCount = 4;" + declarations +
                "void main() { Tile t = Tile(bias); OUTPUT(t, 0); }");
}

TEST(Spec, RejectsAnArrayThatOutgrowsItsPlace) {
  const Words flat = WithBlock("layout(binding = 2) buffer B { float a[kCount]; float bias; };");
  const Words nested = WithBlock(R"(struct Row { float a[kCount]; };
                                    layout(binding = 2) buffer B { float bias; Row rows[]; };)");
  for (const std::string environment : {"", "vulkan1.3"}) {
    ExpectValueBlamed(Specialized(flat, "5", environment), "member 0 ends at byte 20");
    ExpectValueBlamed(Specialized(nested, "5", environment), "each takes 20 bytes");
    for (const Words& input : {flat, nested}) {
      EXPECT_EQ(FaultOf(Specialized(input, "4", environment)), "");
      EXPECT_EQ(FaultOf(Specialized(input, "2", environment)), "");
    }
  }
  const Words last = WithBlock("layout(binding = 2) buffer B { float bias; float a[kCount]; };");
  EXPECT_EQ(FaultOf(Specialized(last, "100", "vulkan1.3")), "");
}

Words WithTable(const std::string& global, const std::string& code) {
  return Assemble(R"(OpCapability Shader OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %length SpecId 0
    %void = OpTypeVoid %action = OpTypeFunction %void %uint = OpTypeInt 32 0
    %length = OpSpecConstant %uint 2 %Table = OpTypeArray %uint %length )" +
                  global + " %main = OpFunction %void None %action %entry = OpLabel " + code +
                  " OpReturn OpFunctionEnd");
}

TEST(Spec, RejectsALengthThatDoesNotFitTheElements) {
  const Words past_end = WithTable(R"(%table = OpSpecConstantComposite %Table %length %length
                                      %third = OpSpecConstantOp %uint CompositeExtract %table 2)",
                                   "");
  ExpectValueBlamed(Specialized(past_end, "3"), "lists 2 elements for an array of 3");
  ExpectValueBlamed(Specialized(past_end, "2"), "takes element 2 of a list of 2");
  const Words in_code =
      WithTable("%table = OpUndef %Table", "%second = OpCompositeExtract %uint %table 1");
  ExpectValueBlamed(Specialized(in_code, "1"), "out of bounds");
  EXPECT_EQ(FaultOf(Specialized(in_code, "2")), "");
}

TEST(Spec, GivesTheValueToEveryConstantWithTheId) {
  const Words input = Patch(Shader(R"(
    layout(constant_id = 0) const uint kFirst = 1;
    layout(constant_id = 1) const uint kSecond = 2;
    void main() { dst[kFirst] = float(kSecond); })"),
                            {"SpecId 1 => SpecId 0"});
  const Result result = Specialized(input, "7");
  ExpectOf(result, {"OpSpecConstant==0"});
  if (const std::string why = WhyNotExecutable(result.words); !why.empty()) GTEST_SKIP() << why;
  EXPECT_EQ(FromBytes<float>(Execute(result.words, StandardInputs())[1])[7], 7);
}

TEST(Remarks, AdviseSpecOnlyWhereAConstantIsLeftToFix) {
  const Words input = Shader(R"(
    layout(constant_id = 0) const uint kDepth = 2;
    void main() {
      Tile t[2] = {Tile(0.0), Tile(0.0)};
      for (uint k = 0; k < kDepth * one; k++) LOAD(t[k % 2], src, k * 64);
      OUTPUT(t[0] + t[1], 0);
    })");
  EXPECT_THAT(RemarkFor(Optimize(input, {}), "unknown-trip-count").message, HasSubstr("--spec"));
  EXPECT_THAT(RemarkFor(Specialized(input, "2"), "unknown-trip-count").message,
              Not(HasSubstr("--spec")));
}

TEST(Spec, ReportsAnUnknownId) {
  const Result result = Specialize({{99, "1"}});
  ExpectOf(result, {"unchanged", "specialize.unknown-spec-id"});
  EXPECT_THAT(RemarkFor(result, "unknown-spec-id").message, HasSubstr("99"));
}

constexpr const char* kOneLoadALine =
    "void main() { Tile first, second, third;\n"
    "  LOAD(first, dst, 1024);\n"
    "  LOAD(second, dst, 1024);\n"
    "  dst[1024 + zero] = 1.0;\n"
    "  LOAD(third, dst, 1024);\n"
    "  OUTPUT(first + second * third, 0); }\n";

TEST(Remarks, CarrySourceLines) {
  for (const DebugInfo debug_info : {DebugInfo::kLines, DebugInfo::kNonSemantic}) {
    const Result result = Optimize(Shader(kOneLoadALine, debug_info), Unlimited());
    const Remark& reused = RemarkFor(result, "load-reused");
    EXPECT_EQ(reused.kind, Remark::Kind::kApplied);
    EXPECT_EQ(reused.site.opcode, "OpCooperativeMatrixLoadKHR");
    EXPECT_EQ(reused.site.file, "shader.comp");
    EXPECT_EQ(reused.site.line, 5U);
    EXPECT_EQ(reused.related.value().line, 4U);

    const Remark& missed = RemarkFor(result, "may-be-overwritten");
    EXPECT_EQ(missed.kind, Remark::Kind::kMissed);
    EXPECT_EQ(missed.site.line, 7U);
    EXPECT_EQ(missed.blocker.value().opcode, "OpStore");
    EXPECT_EQ(missed.blocker.value().line, 6U);
  }
}

TEST(Remarks, NameVariablesAndAgreeWithTheStatistics) {
  const Result result = Optimize(Shader(kOneLoadALine), Unlimited());
  EXPECT_EQ(RemarkFor(result, "variable-promoted").site.name, "third");
  std::map<std::string, std::uint32_t> applied;
  for (const Remark& remark : result.remarks) {
    if (remark.kind == Remark::Kind::kApplied) ++applied[remark.pass + "." + remark.reason];
  }
  EXPECT_EQ(applied, result.statistics.rewrites);
}

TEST(DebugInformation, FollowsAPromotedVariable) {
  const std::string text =
      Disassemble(Optimize(Shader(kOneLoadALine, DebugInfo::kNonSemantic), Unlimited()).words);
  EXPECT_THAT(text, HasSubstr("DebugValue"));
  EXPECT_THAT(text, HasSubstr("DebugLine"));
  EXPECT_THAT(text, Not(HasSubstr("DebugDeclare")));
}

TEST(Decorations, StayOnWhatRemainsAndOnItsCopies) {
  const Result result = Optimize(Shader(R"(
    void main() {
      Tile tiles[3];
      for (uint k = 0; k < 3; k++) {
        precise float scale = src[k] * 0.3;
        tiles[k] = Tile(scale);
      }
      OUTPUT(tiles[0] + tiles[1] + tiles[2], 0);
    })"),
                                 Unlimited());
  ExpectOf(result, {"loops==0"});
  const std::string text = Disassemble(result.words);
  EXPECT_TRUE(std::regex_search(text, std::regex("(NoContraction[^;]*){3}"))) << text;
  EXPECT_THAT(text, HasSubstr("\"main\""));
  EXPECT_THAT(text, Not(HasSubstr("\"tiles\"")));
}

// Every key is masked, and the maximum is still at its starting value.
TEST(FastMath, CanOverflowInAMaskedSoftmaxThatIsExactByDefault) {
  const Words input = Shader(R"(
    void main() {
      float maximum = src[0];
      for (uint k = 0; k < three; k++) {
        float score = src[1 + k];
        OUTPUT((Tile(exp2((score - maximum) * 1.442695))), k);
      }
    })");
  if (const std::string why = WhyNotExecutable(input); !why.empty()) GTEST_SKIP() << why;
  const float masked = -std::numeric_limits<float>::infinity();
  Inputs inputs = StandardInputs();
  inputs.buffers[0] =
      ToBytes<float>({std::numeric_limits<float>::lowest(), masked, masked, masked});
  const auto weight = [&](const Result& result) {
    return FromBytes<float>(Execute(result.words, inputs)[1])[0];
  };

  Options options = Unlimited();
  const Result exact = Optimize(input, options);
  ExpectOf(exact, {"!fast-math.product-hoisted"});
  EXPECT_EQ(weight(exact), 0.0F);

  options.fast_math = true;
  const Result fast = Optimize(input, options);
  ExpectOf(fast, {"fast-math.product-hoisted"});
  EXPECT_TRUE(std::isnan(weight(fast))) << weight(fast);
}

// The validator rejects these two, so only a caller who turns it off can meet them.
Result OptimizeUnchecked(const Words& input) {
  Options options = Unlimited();
  options.validate = false;
  return Optimize(input, options);
}

TEST(LeftAlone, AModuleWithAnotherMemoryModel) {
  ExpectOf(OptimizeUnchecked(Patch(Shader(kOneLoadALine), {"Logical Vulkan => Logical Simple"})),
           {"unchanged", "pipeline.memory-model"});
}

TEST(LeftAlone, AFunctionWhoseContinueConstructNeverEnds) {
  const Words input = Patch(Shader(R"(
    void main() {
      Tile t; LOAD(t, src, 0);
      for (uint k = 0; k < three; k++) OUTPUT(t, k);
    })"),
                            {R"((OpIAdd %uint %\w+ %int_1\s+OpStore %k %\w+\s+)(OpBranch %\w+))"
                             " => $1OpUnreachable %back = OpLabel $2"});
  ExpectOf(OptimizeUnchecked(input), {"unchanged", "pipeline.endless-continue-construct"});
}

TEST(Limits, TooManyAccessesInBetweenKeepTheLoad) {
  const Words input =
      Shader("void main() { Tile a, b; LOAD(a, dst, 1024);" + Repeat("dst[4096] = 1.0;", 600) +
             "LOAD(b, dst, 1024); OUTPUT(a + b, 0); }");
  ExpectOf(Optimize(input, Unlimited()), {"loads==2", "number.analysis-limit"});
}

TEST(Limits, HundredsOfLoopsAreUnrolled) {
  const Words input = Shader("void main() { Tile t[2]; LOAD(t[0], src, 0); LOAD(t[1], src, 64);" +
                             Repeat("for (uint k = 0; k < 2; k++) t[k] = t[k] + t[1 - k];", 271) +
                             "OUTPUT(t[0], 0); }");
  ExpectOf(Optimize(input, Unlimited()), {"loops==0", "variables==0"});
}

TEST(Limits, DeepNestsAreOptimized) {
  const Words input = Shader("void main() { Tile sum = Tile(0.0), t;" +
                             Repeat("for (uint k = 0; k < one; k++)", 20) +
                             "{ LOAD(t, src, 0); sum = sum + t; } OUTPUT(sum, 0); }");
  ExpectOf(Optimize(input, Unlimited()), {"hoist.load-hoisted", "variables==0"});
}

TEST(DescribeAnalyses, ShowsUniformityFootprintsAndRegisters) {
  const Words words = CompileFile("tests/cases/deep_accumulator_in_shared.comp");
  EXPECT_THAT(DescribeAnalyses(words),
              testing::AllOf(testing::HasSubstr("uniform per workgroup, in loop %"),
                             testing::HasSubstr("8 x 32 bytes, 32 apart, at 0"),
                             testing::HasSubstr("one subgroup's own"),
                             testing::HasSubstr("subgroup barrier"),
                             testing::HasSubstr("registers on amd-rdna3: 4 live")));
  EXPECT_EQ(DescribeAnalyses({}), "the input is empty");
}

TEST(Targets, UnknownOrMeaninglessOnesAreRefused) {
  const Words words = CompileFile("tests/cases/basic_constant_element.comp");
  EXPECT_EQ(Optimize(words, {.target = {"voodoo"}}).error, "unknown target 'voodoo'");
  EXPECT_EQ(Optimize(words, {.target = {"mine", {{.subgroup_size = 0}}}}).status,
            Status::kBadOptions);
}

}  // namespace
}  // namespace coopt::test
