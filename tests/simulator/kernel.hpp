#pragma once

#include <gmock/gmock.h>

#include <numeric>

#include "src/simulator/simulator.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/execute.hpp"

namespace coopt::simulator {

// A shader with the generated programs' declarations, and six buffers that count from 0.
struct Kernel {
  std::string body;
  std::string globals;
  std::string coherent = "workgroupcoherent";
  std::uint32_t subgroup_size = 8;
  std::uint32_t invocations = 16;
  std::uint32_t groups = 1;

  test::Words Compile() const {
    return test::CompileGlsl(
        "#version 450\n#define NARROW\n#define COHERENT " + coherent + "\n#define INVOCATIONS " +
            std::to_string(invocations) +
            "\n#include \"differential/prelude.glsl\"\n"
            "#include \"differential/split_barriers.glsl\"\n"
            "#define LOAD(memory, at) coopMatLoad(t, memory, at, 8, ROWS)\n"
            "#define STORE(memory, at) coopMatStore(t, memory, at, 8, ROWS)\n" +
            globals +
            "\nvoid main() { Tile t = Tile(7u); uint slot = gl_SubgroupID * 64;"
            "uint me = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID;\n#line 100\n" +
            body + "}",
        {.include_folders = {test::SourcePath("tests")}, .debug_info = test::DebugInfo::kLines});
  }

  test::Inputs Inputs() const {
    std::vector<std::uint32_t> numbers(512);
    std::iota(numbers.begin(), numbers.end(), 0);
    return {.groups = {groups, 1, 1},
            .push = {3, 0, 1, 5},
            .buffers = std::vector(6, test::ToBytes(numbers))};
  }

  Outcome Run(const Settings& settings = {}) const {
    return Simulate(Compile(), {.subgroup_size = subgroup_size}, test::LaunchOf(Inputs()),
                    settings);
  }
};

inline std::vector<std::uint32_t> WordsOf(const Outcome& outcome, std::size_t buffer = 1) {
  return test::FromBytes<std::uint32_t>(outcome.buffers[buffer]);
}

}  // namespace coopt::simulator
