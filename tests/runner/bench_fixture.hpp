#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>

#include "src/io/file.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/execute.hpp"
#include "tests/support/scratch.hpp"

namespace coopt::test {

// Runs spirv-coopt-bench in a scratch folder.
class BenchTest : public testing::Test {
 protected:
  void SetUp() override {
    const std::string why = WhyNotExecutable(CompileFile("tests/cases/keep_aliased_blocks.comp"));
    if (!why.empty()) GTEST_SKIP() << why;
  }

  // Returns standard output followed by standard error.
  std::string Run(int status, const std::string& arguments,
                  const std::string& variables = "") const {
    const std::string command = "cd '" + folder_.path() + "' && env -i " + variables +
                                " '" COOPT_BIN_DIR "/spirv-coopt-bench' >.out 2>.err " + arguments +
                                "; exit $?";
    const int result = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    const std::string text = Get(".out") + Get(".err");
    EXPECT_TRUE(WIFEXITED(result) && WEXITSTATUS(result) == status) << arguments << "\n" << text;
    return text;
  }

  std::string Compare(int status, const std::string& arguments) const {
    return Run(status, "compare --device lavapipe --validate --seconds 0 " + arguments);
  }

  // A shader with the buffers src and dst, and the push constants three, zero, one and five.
  void Shader(const std::string& name, const std::string& body,
              const std::string& globals = "") const {
    const Words words =
        CompileGlsl("#version 450\n#include \"common.glsl\"\n" + globals +
                    "\nvoid main() { uint i = gl_GlobalInvocationID.x;" + body + "}");
    io::WriteFile(folder_ / name, io::AsBytes(words));
  }

  std::string Get(const std::string& name) const { return io::ReadFile(folder_ / name); }

  ScratchFolder folder_;
};

}  // namespace coopt::test
