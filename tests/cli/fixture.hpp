#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "coopt/coopt.hpp"
#include "src/io/file.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/scratch.hpp"

namespace coopt::test {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

// Runs the program in a scratch folder that holds in.spv, a module with a duplicate load.
class CliTest : public testing::Test {
 protected:
  CliTest() { Put("in.spv", input_); }

  // The arguments are a shell's, redirections included.
  Outcome Run(const std::string& arguments) const {
    const std::string command = "cd '" + folder_.path() + "' && '" COOPT_BIN_DIR "/spirv-coopt' " +
                                "</dev/null >.out 2>.err " + arguments;
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, Get(".out"), Get(".err")};
  }

  Outcome Succeed(const std::string& arguments) const {
    Outcome outcome = Run(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << "\n" << outcome.err;
    return outcome;
  }

  // Returns the message.
  std::string Fail(const std::string& arguments) const {
    const Outcome outcome = Run(arguments);
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    return outcome.err;
  }

  void Put(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories(std::filesystem::path(folder_ / name).parent_path());
    io::WriteFile(folder_ / name, bytes);
  }
  void Put(const std::string& name, const Words& words) const { Put(name, io::AsBytes(words)); }
  std::string Get(const std::string& name) const { return io::ReadFile(folder_ / name); }
  Words Module(const std::string& name) const { return io::ReadModule(folder_ / name); }
  bool Exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }

  ScratchFolder folder_;
  Words input_ = CompileFile("tests/cases/basic_unrolled_reload.comp");
};

}  // namespace coopt::test
