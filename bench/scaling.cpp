// Grows a shader along one axis at a time, and shows what ten times the size costs.

#include <algorithm>
#include <ctime>
#include <iomanip>
#include <iostream>
#include <stdexcept>

#include "bench/heap.hpp"
#include "coopt/coopt.hpp"
#include "tests/support/compile.hpp"

namespace coopt::bench {
namespace {

constexpr std::array kLoads = {100, 1000, 10000};
constexpr double kSecondsPerSize = 0.5;

// Each piece is repeated, with its number for `#`.
struct Axis {
  const char* name;
  int loads_per_piece;
  const char* global_piece;
  const char* piece;
  const char* late_piece = "";
  // Holds the pieces at `$`, and the late ones at `%`.
  const char* frame = "$ %";
};

constexpr Axis kAxes[] = {
    {"Loads", 2, "",
     "LOAD(a, src, # % 16 * 64); LOAD(b, src, # * 64); sum = coopMatMulAdd(a, b, sum);"},
    {"Loads and stores", 2, "",
     "LOAD(t, stage, # % 4 * 64); STORE(t + sum, stage, 256 + # % 4 * 64); LOAD(sum, stage, 256);"},
    {"Variables", 1, "", "Tile v#; LOAD(v#, src, # / 2 * 64);", "sum = sum + v#;"},
    {"Private variables", 1, "Tile v#;", "LOAD(v#, src, # / 2 * 64);", "sum = sum + v#;"},
    {"Blocks", 2, "",
     "LOAD(t, src, # * 64); sum = sum + t; if (three > #) { LOAD(t, src, # * 64); sum = sum * t; "
     "}"},
    {"Loops, hoisted from", 1, "",
     "for (uint k = 0; k < three; k++) { LOAD(t, src, # * 64); sum = sum * t; }"},
    {"Loops, carried through", 1, "",
     "for (uint k = 0; k < three; k++) { LOAD(t, stage, slot); STORE(t + sum, stage, slot); }"},
    {"Loops with barriers", 1, "",
     "for (uint k = 0; k < three; k++) { LOAD(t, stage, slot); barrier(); STORE(t + sum, stage, "
     "slot); barrier(); } barrier();"},
    {"Loop nests", 1, "",
     "for (uint i = 0; i < three; i++) for (uint k = 0; k < columns; k++) { LOAD(t, src, (k + #) * "
     "64); sum = sum * t; }"},
    {"Barriers", 2, "",
     "STORE(sum, stage, slot); barrier(); LOAD(t, stage, 0); barrier(); LOAD(sum, stage, 0); sum = "
     "sum + t; barrier();"},
    {"Functions", 2,
     "Tile f#(Tile x) { Tile t, u; LOAD(t, src, # * 64); LOAD(u, src, # * 64); return x * t + u; }",
     "sum = f#(sum);"},
    // These three have a case, a loop or a return where the others have a load.
    {"Cases of four switches", 1, "", "case #: dst[64 + gl_LocalInvocationIndex] += #.0; break;",
     "",
     "STORE(sum, stage, 0); subgroupBarrier();"
     "switch (three) { $ default: STORE(sum * 2.0, stage, 0); subgroupBarrier(); }"
     "switch (zero) { $ default: STORE(sum * 3.0, stage, 0); subgroupBarrier(); }"
     "switch (one) { $ default: STORE(sum * 4.0, stage, 0); subgroupBarrier(); }"
     "switch (five) { $ default: STORE(sum * 5.0, stage, 0); subgroupBarrier(); } LOAD(sum, stage, "
     "0);"},
    {"Loops with subgroup barriers", 1, "",
     "for (uint k = 0; k < three; k++) { LOAD(sum, stage, 0); LOAD(t, src, k * 64); "
     "subgroupBarrier(); STORE(sum + t, stage, 0); subgroupBarrier(); }",
     "", "STORE(sum, stage, 0); subgroupBarrier(); $"},
    {"Stores and returns in a loop", 1, "", "STORE(t, dst, # * 64);",
     "if (k + five == # + 7) return;",
     "for (uint k = 0; k < three; k++) { LOAD(t, src, k * 64); $ % }"},
};

std::string Repeat(const char* piece, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) {
    for (const char letter : std::string_view(piece)) {
      text += letter == '#' ? std::to_string(i) : std::string(1, letter);
    }
    text += '\n';
  }
  return text;
}

test::Words Compile(const Axis& axis, int loads) {
  const int pieces = loads / axis.loads_per_piece;
  std::string body;
  for (const char letter : std::string_view(axis.frame)) {
    if (letter == '$' || letter == '%') {
      body += Repeat(letter == '$' ? axis.piece : axis.late_piece, pieces);
    } else {
      body += letter;
    }
  }
  return test::CompileGlsl(
      "#version 450\n#include \"common.glsl\"\n"
      "layout(constant_id = 0) const uint columns = 2;\nshared float stage[512];\n" +
      Repeat(axis.global_piece, pieces) + R"(
      void main() {
        coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> a;
        coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> b;
        Tile t, sum = Tile(1.0);
        uint slot = gl_SubgroupID * 64;
        STAGE(stage, 512);)" +
      body + "barrier(); LOAD(t, stage, 0); OUTPUT(sum + t, 0); }");
}

struct Cost {
  double seconds;
  double bytes;
  double output_bytes;
};

Cost Measure(const test::Words& words) {
  double output_bytes = 0;
  const auto optimize = [&] {
    const Result result = Optimize(words, {.validate = false, .remarks = false});
    if (!result.changed) throw std::runtime_error("nothing was optimized. " + result.error);
    output_bytes = 4.0 * static_cast<double>(result.words.size());
  };
  Cost cost{1e9, static_cast<double>(PeakHeapBytes(optimize))};
  cost.output_bytes = output_bytes;
  double spent = 0;
  for (int runs = 0; runs < 3 || spent < kSecondsPerSize; ++runs) {
    const std::clock_t start = std::clock();
    optimize();
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    cost.seconds = std::min(cost.seconds, seconds);
    spent += seconds;
  }
  return cost;
}

void PrintRow(const Axis& axis) {
  std::vector<Cost> costs;
  costs.reserve(kLoads.size());
  for (const int loads : kLoads) costs.push_back(Measure(Compile(axis, loads)));
  std::cout << "| " << axis.name << std::fixed << std::setprecision(1);
  for (const auto& [part, scale, unit] : {std::tuple(&Cost::seconds, 1e3, " ms"),
                                          {&Cost::bytes, 1.0 / (1 << 20), " MiB"},
                                          {&Cost::output_bytes, 1.0 / (1 << 20), " MiB"}}) {
    std::cout << " | " << costs.back().*part * scale << unit << " | ";
    for (std::size_t i = 1; i < costs.size(); ++i) {
      std::cout << (i > 1 ? ", " : "") << costs[i].*part / costs[i - 1].*part << "×";
    }
  }
  std::cout << " |\n" << std::flush;
}

}  // namespace
}  // namespace coopt::bench

// The argument, if any, starts the names of the axes to measure.
int main(int argc, char** argv) {
  std::cout << "| Axis | CPU time at 10,000 loads | From 100 to 1,000, and to 10,000 | Peak heap | "
               "From 100 to 1,000, and to 10,000 | Output | From 100 to 1,000, and to 10,000 "
               "|\n|---|--:|--:|--:|--:|--:|--:|\n";
  try {
    for (const coopt::bench::Axis& axis : coopt::bench::kAxes) {
      if (std::string_view(axis.name).starts_with(argc > 1 ? argv[1] : "")) PrintRow(axis);
    }
  } catch (const std::exception& error) {
    std::cerr << "coopt-scaling: error: " << error.what() << "\n";
    return 1;
  }
}
