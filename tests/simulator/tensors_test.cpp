#include <functional>

#include "tests/simulator/kernel.hpp"

namespace coopt::simulator {
namespace {

using Element = std::function<std::uint32_t(std::uint32_t row, std::uint32_t column)>;

Outcome RunOnWide(const std::string& body, Mapping mapping = Mapping::kStrided) {
  return Kernel{.body = "Wide w = Wide(7u);" + body + "coopMatStore(w, dst, 0, 8, ROWS);",
                .globals =
                    "#extension GL_NV_cooperative_matrix2 : require\n#extension "
                    "GL_EXT_buffer_reference : require\n"
                    "#define Wide coopmat<uint, gl_ScopeWorkgroup, 8, 8, gl_MatrixUseAccumulator>\n"
                    "#define SIZED(clamp, rows, columns) "
                    "setTensorLayoutDimensionNV(createTensorLayoutNV(2, clamp), rows, columns)\n"
                    "layout(buffer_reference, buffer_reference_align = 4) buffer Pair { uint "
                    "first, second; };"
                    "uint decode(const in Pair block, const in uint at[2], const in uint "
                    "within[2]) { return block.second * 100 + at[1] * 10 + within[1]; }"
                    "uint weigh(const in uint row, const in uint column, const in uint own, const "
                    "in uint other, const in uint by) { return row > column ? own : other * by; }"
                    "uint add(const in uint a, const in uint b) { return a + b; }"}
      .Run({.mapping = mapping});
}

// `src` counts from 0.
void ExpectElements(const std::string& body, const Element& element) {
  std::vector<std::uint32_t> expected(64);
  for (std::uint32_t i = 0; i < expected.size(); ++i) expected[i] = element(i / 8, i % 8);
  for (const Mapping mapping : {Mapping::kStrided, Mapping::kBlocked}) {
    const Outcome outcome = RunOnWide(body, mapping);
    EXPECT_TRUE(outcome.faults.empty()) << body << outcome.faults[0].message;
    EXPECT_THAT(std::span<const std::uint32_t>(WordsOf(outcome)).first(64),
                testing::ElementsAreArray(expected))
        << body;
  }
}

TEST(Tensors, AreSlicedAndViewed) {
  const std::string load =
      "coopMatLoadTensorNV(w, src, 4, sliceTensorLayoutNV(SIZED(0, 20, 20), 2, 8, 3, 8)";
  ExpectElements(load + ");",
                 [](auto row, auto column) { return 4 + (row + 2) * 20 + column + 3; });
  ExpectElements(load + ", createTensorViewNV(2, false, 1, 0));",
                 [](auto row, auto column) { return 4 + (column + 2) * 20 + row + 3; });
  ExpectElements(
      load + ", setTensorViewClipNV(createTensorViewNV(2), 1, 2, 0, 8));",
      [](auto row, auto column) { return row - 1 < 2 ? 4 + (row + 1) * 20 + column + 3 : 7; });
  ExpectElements(
      "coopMatLoadTensorNV(w, src, 0, SIZED(0, 8, 8), "
      "setTensorViewDimensionsNV(createTensorViewNV(3, true, 0, 2, 1), 8, 2, 4));",
      [](auto row, auto column) { return row * 8 + column % 2 * 4 + column / 2; });
}

TEST(Tensors, AreClamped) {
  const auto load = [](int mode) {
    return "coopMatLoadTensorNV(w, src, 0, sliceTensorLayoutNV(setTensorLayoutClampValueNV(SIZED(" +
           std::to_string(mode) + ", 8, 3), 99), 0, 8, -2, 8));";
  };
  const auto by_column = [](std::array<std::uint32_t, 8> columns) {
    return [=](auto row, auto column) {
      return columns[column] == 99 ? 99 : row * 3 + columns[column];
    };
  };
  ExpectElements(load(1), by_column({99, 99, 0, 1, 2, 99, 99, 99}));
  ExpectElements(load(2), by_column({0, 0, 0, 1, 2, 2, 2, 2}));
  ExpectElements(load(3), by_column({1, 2, 0, 1, 2, 0, 1, 2}));
  ExpectElements(load(4), by_column({2, 1, 0, 1, 2, 1, 0, 1}));
  EXPECT_EQ(RunOnWide(load(0)).faults.at(0).kind, FaultKind::kOutOfBounds);
  const auto stored = WordsOf(
      RunOnWide(
          "coopMatStoreTensorNV(w, work, 0, sliceTensorLayoutNV(SIZED(3, 2, 3), 0, 8, 0, 8));"),
      2);
  EXPECT_THAT(std::span(stored).first(8), testing::ElementsAre(7, 7, 7, 7, 7, 7, 6, 7));
}

TEST(Tensors, AreDecodedByBlocks) {
  ExpectElements(
      "coopMatLoadTensorNV(w, src, 0, "
      "setTensorLayoutDimensionNV(setTensorLayoutBlockSizeNV(createTensorLayoutNV(2), 1, 4), 8, "
      "8), decode);",
      [](auto row, auto column) {
        return (row * 4 + column / 4 * 2 + 1) * 100 + column / 4 * 10 + column % 4;
      });
}

TEST(WorkgroupMatrices, AreReducedMappedAndMultiplied) {
  const std::string load = "coopMatLoad(w, src, 0, 8, ROWS);";
  ExpectElements(load + "coopMatReduceNV(w, w, gl_CooperativeMatrixReduceRowNV, add);",
                 [](auto row, auto) { return row * 64 + 28; });
  ExpectElements(load + "coopMatReduceNV(w, w, gl_CooperativeMatrixReduceColumnNV, add);",
                 [](auto, auto column) { return column * 8 + 224; });
  ExpectElements(load + "coopMatReduceNV(w, w, gl_CooperativeMatrixReduceRowAndColumnNV, add);",
                 [](auto, auto) { return 2016; });
  ExpectElements(
      "coopmat<uint, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator> large; coopMatLoad(large, "
      "src, 0, 16, ROWS); coopMatReduceNV(w, large, gl_CooperativeMatrixReduce2x2NV, add);",
      [](auto row, auto column) { return row * 128 + column * 8 + 34; });
  ExpectElements(load + "coopMatPerElementNV(w, Wide(1u), weigh, w, five);",
                 [](auto row, auto column) { return row > column ? 1 : (row * 8 + column) * 5; });
  ExpectElements(
      load +
          "w = coopMatMulAdd(coopmat<uint8_t, gl_ScopeWorkgroup, 8, 8, gl_MatrixUseA>(w), "
          "coopmat<uint8_t, gl_ScopeWorkgroup, 8, 8, gl_MatrixUseB>(2), Wide(1u));",
      [](auto row, auto) { return row * 128 + 57; });
}

TEST(WorkgroupMatrices, NeedTheWholeWorkgroupAndItsBarriers) {
  const auto fault_of = [](const std::string& body) {
    const Outcome outcome = RunOnWide(body);
    return outcome.faults.empty() ? "none" : Name(outcome.faults[0].kind);
  };
  const std::string store = "coopMatStore(w, stage, 0, 8, ROWS);",
                    load = "coopMatLoad(w, stage, 0, 8, ROWS);";
  EXPECT_EQ(fault_of(store + "barrier();" + load), "none");
  EXPECT_EQ(fault_of(store + "subgroupBarrier();" + load), "data-race");
  EXPECT_EQ(fault_of(store + "sink = stage[me];"), "data-race");
  EXPECT_EQ(fault_of("if (gl_SubgroupID == 0) w = w + w;"), "divergence");
  EXPECT_EQ(fault_of("coopMatLoad(w, src, slot, 8, ROWS);"), "divergence");
}

}  // namespace
}  // namespace coopt::simulator
