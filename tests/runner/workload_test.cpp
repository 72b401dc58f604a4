#include "src/formats/workload.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "src/io/file.hpp"
#include "src/runner/measure/outputs.hpp"
#include "src/runner/vocabulary.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/scratch.hpp"

namespace coopt::runner {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;
using testing::ThrowsMessage;
using enum Scalar;

std::vector<double> Values(Scalar type, const Bytes& bytes) {
  std::vector<double> values;
  for (std::size_t at = 0; at < bytes.size(); at += SizeOf(type)) {
    values.push_back(Decode(type, ReadBits(type, &bytes[at])));
  }
  return values;
}

Bytes Floats(const std::vector<double>& values) {
  Bytes bytes(4 * values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    WriteBits(kF32, Encode(kF32, values[i]), &bytes[4 * i]);
  return bytes;
}

std::string Npy(const std::string& descr, const std::string& shape, const std::string& data) {
  const std::string header =
      "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         data;
}

class WorkloadTest : public testing::Test {
 protected:
  Plan PlanOf(const std::string& json) const {
    const Workload workload = formats::ParseWorkload(json, folder_ / "w.json");
    const auto module = reflect::Reflect(words_, formats::ResolveSettings(workload, words_).spec);
    return MakePlan(workload, {&module, 1}, 1 << 30);
  }

  Bytes FirstBuffer(const std::string& keys) const {
    return PlanOf(R"({"version": 1, "buffers": [{"binding": 0, )" + keys + "}]}").launch.buffers[0];
  }

  test::ScratchFolder folder_;
  Words words_ = test::CompileGlsl(R"(#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_buffer_reference : require
    layout(constant_id = 7) const int SHIFT = -2;
    layout(buffer_reference) buffer Far { int8_t far[]; };
    layout(binding = 0) buffer A { float16_t halves[]; };
    layout(binding = 1) uniform U { float scale; Far inner; };
    layout(push_constant) uniform P { uint count; Far outer; };
    void main() { halves[count] = float16_t(scale * (inner.far[0] + outer.far[SHIFT + 2])); })");
};

TEST_F(WorkloadTest, DefaultsSuitEachElementType) {
  const Plan plan = PlanOf(R"({"version": 1})");
  const std::vector<Bytes>& buffers = plan.launch.buffers;
  ASSERT_EQ(buffers.size(), 4);
  EXPECT_EQ(buffers[0].size(), 4 << 20);
  EXPECT_EQ(buffers[1].size(), 16);
  const auto halves = Values(kF16, {buffers[0].begin(), buffers[0].begin() + 2000});
  EXPECT_THAT(halves, Each(AllOf(Ge(-1), Le(1))));
  EXPECT_LT(std::ranges::min(halves), -0.9);
  EXPECT_EQ(std::ranges::min(Values(kI8, {buffers[2].begin(), buffers[2].begin() + 4000})), -128);
  EXPECT_TRUE(buffers[2] != buffers[3]);
  EXPECT_THAT(plan.launch.addresses,
              ElementsAre(FieldsAre(2, std::nullopt, 8, 0), FieldsAre(3, 1, 8, 0)));
}

TEST_F(WorkloadTest, WhatARecordingAddsSurvivesWritingAndIsChecked) {
  const auto with = [](const std::string& robustness) {
    return R"({"version": 1, "open_subgroup_size": true, "robustness": [")" + robustness + R"("],
      "buffers": [{"name": "all", "bytes": 64, "offset": 16, "after": "00000000000000ff",
                   "parts": [{"binding": 0, "offset": 32, "bytes": 32}],
                   "addresses": [{"address": "all", "plus": 8, "offset": 0}]}]})";
  };
  const Workload workload = formats::ParseWorkload(
      formats::FormatWorkload(formats::ParseWorkload(with("robustBufferAccess2"), "w")), "w");
  EXPECT_TRUE(workload.open_subgroup_size);
  EXPECT_THAT(workload.robustness, ElementsAre("robustBufferAccess", "robustBufferAccess2"));
  const BufferDescription& buffer = workload.buffers.at(0);
  EXPECT_EQ(buffer.offset, 16);
  EXPECT_EQ(buffer.after.value().Text(), "00000000000000ff");
  EXPECT_THAT(buffer.parts.at({0, 0}), FieldsAre(32, 32));
  EXPECT_EQ(buffer.addresses->at(0).plus, 8);
  EXPECT_THAT([&] { PlanOf(with("all")); }, ThrowsMessage<Error>(HasSubstr("robustness")));
}

TEST_F(WorkloadTest, SeedDecidesTheContents) {
  const auto contents = [&](const std::string& seed) {
    return PlanOf(R"({"version": 1, "buffers": [{"binding": 0, "count": 9}], "seed": )" + seed +
                  "}")
        .launch.buffers[0];
  };
  EXPECT_EQ(contents("5"), contents("5"));
  EXPECT_NE(contents("5"), contents("6"));
}

TEST_F(WorkloadTest, AcceptsByteOrderMarkCrLfAndComments) {
  const Workload workload = formats::ParseWorkload(
      "\xef\xbb\xbf{ // mine\r\n\"version\": 1, /* two\r\nlines */ \"groups\": [4e0, 2.0],\r\n"
      "\"tolerance\": {\"relative\": 1e-3}, \"operations\": 2e9, \"subgroup_size\": 32}\r\n",
      "w.json");
  EXPECT_THAT(workload.groups, ElementsAre(4, 2, 1));
  EXPECT_THAT(*workload.tolerance, FieldsAre(0, 1e-3));
  EXPECT_EQ(workload.operations, 2e9);
  EXPECT_EQ(workload.subgroup_size, 32);
}

TEST_F(WorkloadTest, PacksValuesWithNaturalAlignment) {
  const Plan plan = PlanOf(R"({"version": 1, "buffers": [{"name": "x", "count": 3, "constant": -5}],
      "push": [{"type": "u8", "value": "0xab"}, -2, {"address": "x"}, 1.0, true]})");
  EXPECT_THAT(Values(kU32, plan.launch.push_constants),
              ElementsAre(0xab, 0xfffffffe, 0, 0, 0x3f800000, 1));
  EXPECT_THAT(plan.launch.addresses[0], FieldsAre(0, std::nullopt, 8, 0));
  EXPECT_THAT(Values(kI8, plan.launch.buffers[0]), ElementsAre(-5, -5, -5));
}

TEST_F(WorkloadTest, ReadsRawAndNumPyFiles) {
  io::WriteFile(folder_ / "raw.bin", std::string("\x00\x3c\x00\xc0", 4));
  EXPECT_THAT(Values(kF16, FirstBuffer(R"("file": "raw.bin", "count": 3)")), ElementsAre(1, -2, 0));
  io::WriteFile(folder_ / "big.npy",
                Npy(">f4", "(1, 2)", std::string("\x3f\0\0\0\xc0\x40\0\0", 8)));
  EXPECT_THAT(Values(kF16, FirstBuffer(R"("file": "big.npy")")), ElementsAre(0.5, -3));
  io::WriteFile(folder_ / "bits.npy", Npy("<u2", "(1,)", std::string("\x00\x3c", 2)));
  EXPECT_THAT(Values(kF16, FirstBuffer(R"("file": "bits.npy")")), ElementsAre(1));
  EXPECT_THAT(Values(kF32, FirstBuffer(R"("file": "bits.npy", "type": "f32")")),
              ElementsAre(0x3c00));
}

TEST_F(WorkloadTest, RejectsBrokenNumPyFiles) {
  const std::string good = Npy("<f2", "(2,)", "abcd");
  std::vector<std::string> files = {Npy("<c8", "(1,)", "12345678"), Npy("<f2", "(3,)", "abcd")};
  for (std::size_t size = 0; size < good.size(); size += 9) files.push_back(good.substr(0, size));
  for (const std::string& file : files) {
    io::WriteFile(folder_ / "a.npy", file);
    EXPECT_THAT([&] { FirstBuffer(R"("file": "a.npy")"); },
                ThrowsMessage<Error>(AllOf(HasSubstr("buffers[0]"), HasSubstr("a.npy"))));
  }
}

TEST_F(WorkloadTest, NamesWhatIsWrongAndWhere) {
  const std::pair<std::string, std::string> cases[] = {
      {R"("grups": [1])", "w.json:2: grups: unknown key; the keys here are version,"},
      {R"("groups": [1, 0])", "w.json:2: groups[1]: expected an integer from 1"},
      {R"("groups": [1.5])", "groups[0]: expected an integer from 1"},
      {R"("groups": "4")", "groups: expected a list, not \"4\""},
      {"\"seed\": 1,\n\"seed\": 2", "w.json:3: seed: this key appears twice"},
      {"\"seed\": -1\n", "w.json:2: seed: expected an integer"},
      {R"("seed": 1,)", "w.json:2: not valid JSON"},
      {R"("spec": {"x": 1})", "spec.x: the key must be"},
      {R"("spec": {"7": 0.5})", "spec.7: constant 7 is i32 and cannot hold '0.5'"},
      {R"("push": [4294967296])", "push[0]: 4294967296 does not fit"},
      {R"("push": [{"address": "y"}])", "push[0].address: no buffer is named \"y\""},
      {R"("tolerance": {"absolute": -1})", "tolerance.absolute: must not be negative"},
      {R"("buffers": [{"binding": 0, "type": "half"}])", "buffers[0].type: unknown type"},
      {R"("buffers": [{"binding": 0}, {"binding": [1, 0]}])",
       "buffers[1].binding[1]: binding 0 is"},
      {R"("buffers": [{"binding": 0, "constant": 1e6}])", "buffers[0]: 1e+06 does not fit f16"},
      {R"("buffers": [{"binding": 0, "count": 60000000000}])", "more than the device allows"},
      {R"("buffers": [{"binding": 0, "constant": 0, "file": "x"}])", "give only one of"},
      {R"("buffers": [{"binding": 0, "file": "absent"}])", "absent"},
      {R"("buffers": [{"binding": 1, "count": 4}])", "give bytes in place of count"},
      {"\"push\": " + std::string(9999, '['), "nested too deeply"}};
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { PlanOf("{\"version\": 1,\n" + mistake.first + "}"); },
                ThrowsMessage<Error>(HasSubstr(mistake.second)));
  }
  EXPECT_THAT([&] { PlanOf("{}"); }, ThrowsMessage<Error>(HasSubstr("\"version\" is missing")));
  EXPECT_THAT([&] { PlanOf(R"({"version": 2, "new": 1})"); },
              ThrowsMessage<Error>(HasSubstr("only version 1")));
}

TEST_F(WorkloadTest, StartingWorkloadReadsBack) {
  const std::string text =
      formats::FormatWorkload(StartingWorkload({.push = {{.bits = 9}}}, reflect::Reflect(words_)));
  EXPECT_THAT(text, HasSubstr(R"("7": {"name": "SHIFT", "value": -2})"));
  EXPECT_THAT(text, HasSubstr(R"({"name": "count", "offset": 0, "type": "u32", "value": 9})"));
  const Plan plan = PlanOf(text);
  const Plan defaults = PlanOf(R"({"version": 1})");
  ASSERT_EQ(plan.launch.buffers.size(), 4);
  for (const int i : {0, 2, 3}) EXPECT_TRUE(plan.launch.buffers[i] == defaults.launch.buffers[i]);
  EXPECT_EQ(plan.launch.addresses.size(), 2);
}

TEST(Outputs, CountEveryBitUnlessGivenATolerance) {
  const std::vector<BufferLabel> labels = {{"x", {{"v", kF32, 0, 5, 4}}}};
  const Bytes expected = Floats({0.0, 100, NAN, INFINITY, 1, 1});
  const Bytes actual = Floats({-0.0, 100.5, -NAN, 1, 1, 2});
  const Differences exact = FindDifferences(labels, {expected}, {actual}, std::nullopt);
  EXPECT_EQ(exact.count,
            4 + 2);  // The last float lies outside the field, and differs in two bytes.
  EXPECT_THAT(exact.first[1], FieldsAre("x", 4, "v[1]", "100 (0x42c80000)", "100.5 (0x42c90000)"));
  const Differences lenient = FindDifferences(labels, {expected}, {actual}, Tolerance{0, 0.01});
  EXPECT_EQ(lenient.tolerated, 3);
  EXPECT_EQ(lenient.count, 1 + 2);
  EXPECT_EQ(lenient.first[0].element, "v[3]");
}

}  // namespace
}  // namespace coopt::runner
