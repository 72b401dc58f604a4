#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "src/io/file.hpp"
#include "src/platform/self.hpp"
#include "tests/support/scratch.hpp"

namespace coopt::io {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

class PosixFileTest : public testing::Test {
 protected:
  static void IgnoreWriteSignals() {
    int count = 0;
    char** words = nullptr;
    platform::BeginProgram(count, words);
  }

  test::ScratchFolder folder_;
  std::string file_ = folder_ / "out.spv";
};

TEST_F(PosixFileTest, ReportsALoopOfLinks) {
  fs::create_symlink("out.spv", file_);
  EXPECT_THAT([&] { WriteFile(file_, "x"); }, ThrowsMessage<Error>(HasSubstr("symbolic links")));
}

TEST_F(PosixFileTest, KeepsPermissionsAndLinks) {
  const std::string link = folder_ / "link";
  fs::create_symlink("out.spv", link);
  WriteFile(link, "through a dangling link");
  fs::permissions(file_, fs::perms{0640});
  WriteFile(link, "new");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(ReadFile(file_), "new");
  EXPECT_EQ(fs::status(file_).permissions(), fs::perms{0640});
}

TEST_F(PosixFileTest, RunningOutOfRoomLeavesTheOldFileAlone) {
  WriteFile(file_, "old");
  IgnoreWriteSignals();
  rlimit before = {};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &before), 0);
  const rlimit small = {100, before.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  EXPECT_THROW(WriteFile(file_, std::string(1000, 'x')), Error);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &before), 0);
  EXPECT_EQ(ReadFile(file_), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_.path()), {}), 1);
}

TEST_F(PosixFileTest, AKillWhileWritingLeavesTheOldFileAlone) {
  WriteFile(folder_ / "out", "precious");
  const auto die_halfway = [&] {
    const rlimit little{.rlim_cur = 4096, .rlim_max = 4096};
    setrlimit(RLIMIT_FSIZE, &little);
    std::signal(SIGXFSZ, [](int) { raise(SIGKILL); });
    WriteFile(folder_ / "out", std::string(8192, 'x'));
  };
  EXPECT_EXIT(die_halfway(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(ReadFile(folder_ / "out"), "precious");
}

TEST_F(PosixFileTest, AppendsThroughAnOpenDescriptor) {
  WriteFile(file_, "one ");
  const int descriptor = open(file_.c_str(), O_WRONLY | O_APPEND);
  WriteFile("/dev/fd/" + std::to_string(descriptor), "two");
  close(descriptor);
  EXPECT_EQ(ReadFile(file_), "one two");
}

TEST_F(PosixFileTest, ReportsAClosedPipe) {
  IgnoreWriteSignals();
  std::array<int, 2> ends = {};
  ASSERT_EQ(pipe(ends.data()), 0);
  close(ends[0]);
  EXPECT_THAT([&] { WriteFile("/dev/fd/" + std::to_string(ends[1]), "x"); },
              ThrowsMessage<Error>(HasSubstr("Broken pipe")));
  close(ends[1]);
}

}  // namespace
}  // namespace coopt::io
