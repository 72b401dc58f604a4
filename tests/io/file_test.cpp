#include "src/io/file.hpp"

#include <gmock/gmock.h>

#include "tests/support/scratch.hpp"

namespace coopt::io {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

class FileTest : public testing::Test {
 protected:
  test::ScratchFolder folder_;
  std::string file_ = folder_ / "out.spv";
};

TEST_F(FileTest, ReadErrorsNameTheCause) {
  EXPECT_THAT([&] { ReadFile(file_); }, ThrowsMessage<Error>(HasSubstr("No such file")));
  EXPECT_THAT([&] { ReadFile(folder_.path()); }, ThrowsMessage<Error>(HasSubstr("a folder")));
}

TEST_F(FileTest, WriteErrorsNameTheCause) {
  EXPECT_THAT([&] { WriteFile(folder_ / "a/b", "x"); }, ThrowsMessage<Error>(HasSubstr("No such")));
  EXPECT_THAT([&] { WriteFile(folder_.path(), "x"); }, ThrowsMessage<Error>(HasSubstr("a folder")));
}

TEST_F(FileTest, ReplacesAFileOfAnyNameByteForByte) {
  const std::string name = folder_ / "größe 行列.spv", bytes("\r\n\n\x1a\0\xff", 6);
  WriteFile(name, "a longer text than the next");
  WriteFile(name, bytes);
  EXPECT_EQ(ReadFile(name), bytes);
  const std::vector<fs::path> left(fs::directory_iterator(folder_.path()), {});
  ASSERT_EQ(left.size(), 1);
  EXPECT_EQ(left[0].filename().string(), "größe 行列.spv");
}

}  // namespace
}  // namespace coopt::io
