#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "tests/cli/fixture.hpp"

namespace coopt::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Terminal {
 public:
  Terminal() : master_(posix_openpt(O_RDWR | O_NOCTTY)) {
    if (master_ >= 0 && grantpt(master_) == 0 && unlockpt(master_) == 0) path_ = ptsname(master_);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { close(master_); }

  const std::string& path() const { return path_; }

  // What a program wrote to it before ending.
  std::string Screen() const {
    std::string screen;
    std::array<char, 4096> chunk = {};
    pollfd request = {master_, POLLIN, 0};
    ssize_t count = 0;
    while (poll(&request, 1, 1000) > 0 && (count = read(master_, chunk.data(), chunk.size())) > 0) {
      screen.append(chunk.data(), count);
    }
    return screen;
  }

 private:
  int master_;
  std::string path_;
};

TEST_F(CliTest, ManyFilesGoToAFolder) {
  const Words other = CompileFile("tests/cases/basic_constant_element.comp");
  for (int i = 0; i < 20; ++i) Put("all/" + std::to_string(i) + ".spv", i % 2 ? input_ : other);
  EXPECT_EQ(Succeed("all/*.spv -j 4 -o new/folder").err, "");
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(Module("new/folder/" + std::to_string(i) + ".spv"),
              Optimize(i % 2 ? input_ : other).words);
  }
}

TEST_F(CliTest, OutputNamesFollowTheFormat) {
  Succeed("in.spv -S --output-dir text");
  Succeed("text/in.spvasm -o binary/");
  EXPECT_EQ(Count(Module("binary/in.spv")), Optimize(input_).statistics.after);
}

TEST_F(CliTest, OneBadFileDoesNotStopTheOthers) {
  Put("bad.spv", "");
  Put("last.spv", input_);
  EXPECT_THAT(Fail("in.spv bad.spv last.spv -j 1 -o out"),
              AllOf(HasSubstr("bad.spv: the input is empty"), HasSubstr("1 of 3 files failed")));
  EXPECT_TRUE(Exists("out/in.spv") && Exists("out/last.spv"));
  EXPECT_FALSE(Exists("out/bad.spv"));
}

TEST_F(CliTest, CollisionsAreRefusedBeforeAnyWork) {
  Put("other/in.spv", input_);
  EXPECT_THAT(Fail("in.spv other/in.spv -o out"), HasSubstr("both be written to out/in.spv"));
  EXPECT_THAT(Fail("in.spv other/in.spv -o out.spv"), HasSubstr("need an output folder"));
  EXPECT_THAT(Fail("in.spv other/in.spv -o -"), HasSubstr("need an output folder"));
  EXPECT_THAT(Fail("in.spv - -o out"), HasSubstr("standard input has no name"));
  EXPECT_FALSE(Exists("out"));

  std::filesystem::create_symlink("other/in.spv", folder_ / "link.spv");
  EXPECT_THAT(Fail("in.spv link.spv -o other"), HasSubstr("would replace link.spv"));
}

TEST_F(CliTest, ATerminalGetsProgressButNoBinary) {
  const Terminal terminal;
  if (terminal.path().empty()) GTEST_SKIP() << "this system has no pseudo-terminals";
  setenv("TERM", "xterm", 1);
  Put("second.spv", input_);
  Succeed("in.spv second.spv -o out 2>" + terminal.path());
  EXPECT_THAT(terminal.Screen(), AllOf(HasSubstr("[1/2]"), HasSubstr("[2/2] 2 changed, 0 failed")));
  EXPECT_THAT(Fail("in.spv -o - >" + terminal.path()), HasSubstr("terminal"));
}

}  // namespace
}  // namespace coopt::test
