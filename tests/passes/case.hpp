// A shader whose comments say how to optimize it and what must come of that:
//
//   // flags: --assume-in-bounds --spec=0=4
//   // expect: loads==1 loop_stores<=0 number.load-reused !hoist.load-hoisted
//   // execute: spec:1=0
//   // execute: spec:1=70 bind:2=1
//
// flags      Passes, --spec=ID=VALUE, --unroll-limit=N, --shared-memory=N, --fast-math and
//            --assume-in-bounds. Bindings count as distinct, unless --assume-bindings-alias gives
//            the optimizer's default.
//            The target is "unlimited", --target=NAME, or with --registers=N a GPU that has that
//            many, none reserved, and subgroups of 8: a Tile takes 8 of them. Its compiler merges
//            loads of a binding that nothing writes.
// expect     Bounds on the output's loads, stores, loop_loads, loop_stores, variables, loops and
//            barriers, or on how often an opcode occurs; remarks that must, or with "!" must not,
//            appear; "unchanged" for the input byte for byte; "same" for equal results alone.
// has        A regular expression that the output's disassembly must contain.
// execute    One dispatch for each line, or a plain one if there is none. spec:ID=BITS overrides a
//            constant, bind:BINDING=BUFFER binds a buffer again, address:OFFSET=BUFFER puts its
//            address in the push constants, and groups:y=COUNT widens the grid.
// tolerance  Results are floats that may differ by this fraction. Otherwise their bytes are equal.
// patch      "REGEX => TEXT", applied to the disassembly, for what GLSL cannot say.
// not-run    Why the case is not executed.
// only-simulated  Why lavapipe cannot execute it. The simulator does.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "coopt/coopt.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/execute.hpp"

namespace coopt::test {

struct Case {
  std::filesystem::path path;
  Options options;
  std::vector<std::string> expectations;
  std::vector<Inputs> dispatches;
  std::vector<std::string> patches;
  double tolerance = 0;
  std::string why_not_run;
  bool is_only_simulated = false;
};

// Both throw std::invalid_argument on a misspelt line or word.
Case ParseCase(const std::string& source);
Case ReadCase(const std::filesystem::path& path);

// Takes a patch as in a header. Throws std::invalid_argument if it matches nothing.
Words Patch(const Words& words, const std::vector<std::string>& patches);

// Its error, or why its rewrites were abandoned. Empty if all went well.
std::string FaultOf(const Result& result);

// The expectations that the result does not meet.
std::vector<std::string> Unmet(const std::vector<std::string>& expectations, const Result& result);

// The counts, the remarks and the code, for a failing test to show.
std::string Describe(const Result& result);

// The default options, but for the target "unlimited", with distinct bindings, and with the passes
// checked.
Options Unlimited();

// The push constants of common.glsl, and three buffers of floats that are all distinct. The first
// counts from 1.
Inputs StandardInputs();

}  // namespace coopt::test
