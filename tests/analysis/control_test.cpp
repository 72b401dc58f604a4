// Control flow, paths, uniformity, value numbers and ranges.
#include <gmock/gmock.h>

#include "tests/analysis/analyzed.hpp"

namespace coopt::test {
namespace {

using analysis::Point;
using analysis::Range;
using analysis::Scope;
using ::testing::ElementsAre;

// for (i = first; test; i += step) { if (breaks) break; }, its blocks out of order.
std::string Loop(const std::string& first, const std::string& test, const std::string& step,
                 const std::string& breaks = "OpIEqual %bool %x %y") {
  return R"(
    OpBranch %header
    %header = OpLabel
    %i = OpPhi %uint )" +
         first + R"( %entry %next %latch
    %goes_on = )" +
         test + R"(
    OpLoopMerge %exit %latch None
    OpBranchConditional %goes_on %body %exit
    %body = OpLabel
    %breaks = )" +
         breaks + R"(
    OpSelectionMerge %rest None
    OpBranchConditional %breaks %leave %rest
    %rest = OpLabel
    OpBranch %latch
    %latch = OpLabel
    %next = OpIAdd %uint %i )" +
         step + R"(
    OpBranch %header
    %leave = OpLabel
    OpBranch %exit
    %exit = OpLabel
  )";
}

std::string CountedLoop() { return Loop("%0", "OpULessThan %bool %i %8", "%1"); }

// if (value < 1) { then } else {}, with a phi of two constants after it.
std::string Branch(const std::string& value, const std::string& then = "") {
  return "%test = OpULessThan %bool " + value + R"( %1
    OpSelectionMerge %join None
    OpBranchConditional %test %then %else
    %then = OpLabel
  )" + then +
         R"(
    OpBranch %join
    %else = OpLabel
    OpBranch %join
    %join = OpLabel
    %chosen = OpPhi %uint %1 %then %2 %else
  )";
}

bool Holds(const analysis::Region& region, const ir::Instruction& instruction) {
  return std::ranges::any_of(
      region.spans, [&](analysis::Span span) { return span.Contains(instruction.position); });
}

TEST(Cfg, FindsEdgesAndDominators) {
  Analyzed code({Branch("%x")});
  const analysis::Cfg& cfg = code.analyses().cfg();
  EXPECT_THAT(cfg.Successors(code.Block("entry")),
              ElementsAre(&code.Block("then"), &code.Block("else")));
  EXPECT_EQ(cfg.Predecessors(code.Block("join")).size(), 2U);
  EXPECT_EQ(cfg.Dominator(code.Block("join")), &code.Block("entry"));
  EXPECT_EQ(cfg.Dominator(code.Block("entry")), nullptr);
  EXPECT_FALSE(cfg.Dominates(code.Block("then"), code.Block("join")));
  EXPECT_TRUE(cfg.Dominates(code.Def("x"), code.Def("y")));
  EXPECT_FALSE(cfg.Dominates(code.Def("y"), code.Def("x")));
  EXPECT_FALSE(cfg.Dominates(code.Def("x"), code.Def("x")));
  EXPECT_TRUE(cfg.loops().empty());
}

TEST(Cfg, FindsLoopsAndWhatLeavesThem) {
  Analyzed code({CountedLoop()});
  const analysis::Cfg& cfg = code.analyses().cfg();
  ASSERT_EQ(cfg.loops().size(), 1U);
  const analysis::Loop& loop = *cfg.loops()[0];
  EXPECT_EQ(loop.entry, &code.Block("entry"));
  EXPECT_EQ(loop.latch, &code.Block("latch"));
  EXPECT_EQ(cfg.LoopOf(code.Block("leave")), &loop);
  EXPECT_EQ(cfg.LoopOf(code.Block("exit")), nullptr);
  EXPECT_FALSE(loop.escapes);
  EXPECT_TRUE(cfg.MergedAt(code.Block("rest"))->escapes);
  EXPECT_TRUE(cfg.RunsEveryTrip(code.Block("rest"), loop));
  EXPECT_FALSE(cfg.RunsEveryTrip(code.Block("leave"), loop));
  EXPECT_TRUE(cfg.IsInContinueConstruct(code.Block("latch")));
  EXPECT_FALSE(cfg.IsInContinueConstruct(code.Block("leave")));
}

TEST(Cfg, ALoopThatRunsOnceIsNoLoop) {
  Analyzed code({R"(
    OpBranch %header
    %header = OpLabel
    OpLoopMerge %exit %latch None
    OpBranch %exit
    %latch = OpLabel
    OpBranch %header
    %exit = OpLabel)"});
  EXPECT_TRUE(code.analyses().cfg().loops().empty());
  EXPECT_FALSE(code.analyses().cfg().IsReachable(code.Block("latch")));
}

TEST(Paths, GoRoundABackEdgeOnlyFromOutsideTheLoop) {
  Analyzed code({CountedLoop()});
  analysis::Paths& paths = code.analyses().paths();
  const Point to = Point::Before(code.Def("breaks"));
  const Point outside = Point::After(code.Def("x"));
  EXPECT_TRUE(Holds(paths.Between(outside, to), code.Def("next")));
  EXPECT_TRUE(paths.Hull(outside, to).Contains(code.Def("next").position));
  EXPECT_FALSE(Holds(paths.Between(outside, to), code.Block("leave").terminator()));
  EXPECT_FALSE(Holds(paths.Between(Point::After(code.Def("i")), to), code.Def("next")));
}

TEST(Paths, EndAtStops) {
  Analyzed code({Branch("%x", "%inside = OpIAdd %uint %x %y")});
  analysis::Paths& paths = code.analyses().paths();
  const Point end = Point::End(code.Block("join"));
  const std::array on_one_path = {code.Def("inside").position};
  const std::array on_both = {code.Def("test").position};
  EXPECT_TRUE(paths.Before(end, on_one_path).reaches_caller);
  EXPECT_FALSE(paths.Before(end, on_both).reaches_caller);
  EXPECT_FALSE(Holds(paths.Before(end, on_both), code.Def("x")));
  EXPECT_TRUE(paths.After(Point::After(code.Def("x")), on_one_path).reaches_caller);
  EXPECT_FALSE(paths.After(Point::After(code.Def("x")), on_both).reaches_caller);
}

TEST(Uniformity, FollowsValues) {
  Analyzed code({R"(
    %mixed = OpIAdd %uint %x %subgroup
    %reduced = OpGroupNonUniformIAdd %uint %3 Reduce %lane
    %scanned = OpGroupNonUniformIAdd %uint %3 InclusiveScan %x
    %element = OpCompositeExtract %float %halves 0
    %own_at = OpAccessChain %in_buffer %a %0 %lane
    %own = OpLoad %float %own_at
    %common_at = OpAccessChain %in_buffer %a %0 %x
    %common = OpLoad %float %common_at
    %polled = OpLoad %float %common_at Volatile)"});
  const std::pair<const char*, Scope> table[] = {
      {"x", Scope::kWorkgroup},        {"subgroup", Scope::kSubgroup},
      {"lane", Scope::kInvocation},    {"local", Scope::kInvocation},
      {"mixed", Scope::kSubgroup},     {"reduced", Scope::kSubgroup},
      {"scanned", Scope::kInvocation}, {"own", Scope::kInvocation},
      {"common", Scope::kWorkgroup},   {"element", Scope::kInvocation},
      {"polled", Scope::kInvocation}};
  for (const auto& [name, scope] : table) {
    EXPECT_EQ(code.analyses().uniformity().OfValue(code.Id(name)), scope) << name;
  }
}

TEST(Uniformity, ABranchIsAsUniformAsItsCondition) {
  for (const auto& [value, scope] :
       {std::pair{"%x", Scope::kWorkgroup}, std::pair{"%subgroup", Scope::kSubgroup},
        std::pair{"%lane", Scope::kInvocation}}) {
    Analyzed code({Branch(value)});
    const analysis::Uniformity& uniformity = code.analyses().uniformity();
    EXPECT_EQ(uniformity.OfBlock(code.Block("then")), scope) << value;
    EXPECT_EQ(uniformity.OfJoin(code.Block("join")), scope) << value;
    EXPECT_EQ(uniformity.OfValue(code.Id("chosen")), scope) << value;
    EXPECT_EQ(uniformity.OfBlock(code.Block("join")), Scope::kWorkgroup) << value;
  }
}

TEST(Uniformity, MatricesAndWorkgroupBarriersProveABranchUniform) {
  for (const auto& [then, scope] : {std::pair{"%n = OpFNegate %tile %halves", Scope::kSubgroup},
                                    std::pair{"OpControlBarrier %2 %2 %0", Scope::kWorkgroup},
                                    std::pair{"OpControlBarrier %3 %3 %0", Scope::kInvocation}}) {
    Analyzed code({Branch("%local", then)});
    EXPECT_EQ(code.analyses().uniformity().OfBlock(code.Block("else")), scope) << then;
  }
}

TEST(Uniformity, ADivergentBreakReachesBackToTheHeader) {
  Analyzed code({Loop("%0", "OpULessThan %bool %i %8", "%1", "OpIEqual %bool %i %lane")});
  const analysis::Uniformity& uniformity = code.analyses().uniformity();
  EXPECT_EQ(uniformity.OfBlock(code.Block("header")), Scope::kInvocation);
  EXPECT_EQ(uniformity.OfValue(code.Id("i")), Scope::kInvocation);
  EXPECT_EQ(uniformity.OfBlock(code.Block("exit")), Scope::kWorkgroup);
}

TEST(Values, IntegersArePolynomialsThatWrap) {
  Analyzed code({R"(
    %sum = OpIAdd %uint %x %y
    %difference = OpISub %uint %x %y
    %product = OpIMul %uint %sum %difference
    %xx = OpIMul %uint %x %x
    %yy = OpIMul %uint %y %y
    %squares = OpISub %uint %xx %yy
    %reversed = OpISub %uint %y %x
    %shifted = OpShiftLeftLogical %uint %x %16
    %scaled = OpIMul %uint %65536 %x
    %wrapped = OpIMul %uint %scaled %65536
    %nothing = OpCopyObject %uint %0
    %divided = OpUDiv %uint %scaled %65536)"});
  EXPECT_EQ(code.Number("product"), code.Number("squares"));
  EXPECT_EQ(code.Number("shifted"), code.Number("scaled"));
  EXPECT_EQ(code.Number("wrapped"), code.Number("nothing"));
  EXPECT_NE(code.Number("difference"), code.Number("reversed"));
  EXPECT_NE(code.Number("divided"), code.Number("x"));
}

TEST(Values, LoadsAreEqualUntilTheirMemoryMayChange) {
  Analyzed code({R"(
    %p = OpAccessChain %in_shared %shared %x
    %q = OpAccessChain %in_shared %other_shared %x
    %first = OpLoad %float %p
    OpStore %q %half
    %second = OpLoad %float %p
    OpControlBarrier %2 %2 %264
    %past_barrier = OpLoad %float %p
    OpStore %p %half
    %past_store = OpLoad %float %p
    %x_again = OpLoad %uint %x_at
    %x_polled = OpLoad %uint %x_at Volatile)"});
  const analysis::Number first = code.Number("first");
  EXPECT_EQ(code.Number("second"), first);
  const analysis::Number past_barrier = code.Number("past_barrier");
  EXPECT_NE(past_barrier, first);
  EXPECT_NE(code.Number("past_store"), past_barrier);
  EXPECT_EQ(code.Number("x_again"), code.Number("x"));
  EXPECT_NE(code.Number("x_polled"), code.Number("x"));
}

TEST(Values, ACounterSettlesInsideItsLoop) {
  Analyzed code({CountedLoop()});
  const std::uint32_t start = code.analyses().cfg().loops()[0]->span.begin;
  EXPECT_GT(code.analyses().values()[code.Number("next")].settled_at, start);
  EXPECT_LE(code.analyses().values()[code.Number("breaks")].settled_at, start);
}

std::pair<std::uint64_t, std::uint64_t> RangeOf(Analyzed& code, const std::string& value,
                                                const std::string& block) {
  const Range range = code.analyses().ranges().Of(code.Number(value), code.Block(block));
  return {range.low, range.high};
}

auto Is(std::uint64_t low, std::uint64_t high) { return testing::Pair(low, high); }

TEST(Ranges, FollowFromBuiltInsAndArithmetic) {
  Analyzed code({R"(
    %masked = OpBitwiseAnd %uint %x %7
    %remainder = OpUMod %uint %x %10
    %by_unknown = OpUMod %uint %local %y
    %top = OpShiftRightLogical %uint %x %28
    %quarter = OpUDiv %uint %local %4
    %product = OpIMul %uint %masked %remainder
    %mirrored = OpISub %uint %20 %local
    %halved = OpShiftRightLogical %uint %x %1
    %lifted = OpIAdd %uint %halved %20
    %overflows = OpIAdd %uint %lifted %halved
    %wraps = OpISub %uint %local %1)"});
  EXPECT_THAT(RangeOf(code, "local", "entry"), Is(0, 15));
  EXPECT_THAT(RangeOf(code, "masked", "entry"), Is(0, 7));
  EXPECT_THAT(RangeOf(code, "remainder", "entry"), Is(0, 9));
  EXPECT_THAT(RangeOf(code, "top", "entry"), Is(0, 15));
  EXPECT_THAT(RangeOf(code, "quarter", "entry"), Is(0, 3));
  EXPECT_THAT(RangeOf(code, "product", "entry"), Is(0, 63));
  EXPECT_THAT(RangeOf(code, "mirrored", "entry"), Is(5, 20));
  for (const char* unknown : {"x", "by_unknown", "wraps", "overflows"}) {
    EXPECT_THAT(RangeOf(code, unknown, "entry"), Is(0, Range::kMax)) << unknown;
  }
}

TEST(Ranges, AConditionHoldsOnlyUnderIt) {
  Analyzed code({Branch("%x")});
  EXPECT_THAT(RangeOf(code, "x", "then"), Is(0, 0));
  EXPECT_EQ(RangeOf(code, "x", "else").second, Range::kMax);
  EXPECT_THAT(RangeOf(code, "x", "join"), Is(0, Range::kMax));
}

TEST(Ranges, ACounterRunsFromItsStartToItsBound) {
  Analyzed code({Loop("%64", "OpULessThan %bool %i %128", "%16")});
  EXPECT_THAT(RangeOf(code, "i", "body"), Is(64, 127));
  EXPECT_GE(RangeOf(code, "i", "exit").second, 128U);
  EXPECT_TRUE(code.analyses().ranges().NeverFalls(
      code.Number("i"), *code.analyses().cfg().loops()[0], code.Block("body"), Range::kMax));
}

TEST(Ranges, ACounterThatMayWrapHasNoLowerBound) {
  for (const auto& [test, step] : {std::pair{"OpULessThan %bool %i %x", "%16"},
                                   std::pair{"OpULessThanEqual %bool %i %x", "%1"},
                                   std::pair{"OpINotEqual %bool %i %128", "%3"},
                                   std::pair{"OpULessThan %bool %i %128", "%4294967295"}}) {
    Analyzed code({Loop("%64", test, step)});
    EXPECT_EQ(RangeOf(code, "i", "body").first, 0U) << test;
    EXPECT_FALSE(code.analyses().ranges().NeverFalls(
        code.Number("i"), *code.analyses().cfg().loops()[0], code.Block("body"), Range::kMax));
  }
}

}  // namespace
}  // namespace coopt::test
