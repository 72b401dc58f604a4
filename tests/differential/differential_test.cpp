#include <gmock/gmock.h>

#include "tests/differential/check.hpp"
#include "tests/differential/generator.hpp"

namespace coopt::differential {
namespace {

using testing::Contains;
using testing::Key;
using testing::StartsWith;

Verdict ExpectSound(const CheckOptions& options) {
  const Verdict verdict = Check(Generate(options.seed), options);
  EXPECT_EQ(verdict.failure, "") << "with " << verdict.configuration
                                 << "\nTo shrink it: coopt-campaign --count 1 --from "
                                 << options.seed;
  return verdict;
}

TEST(DifferentialTest, ManyProgramsStayValidAndEveryPassFindsWork) {
  std::map<std::string, std::uint32_t> rewrites;
  for (std::uint32_t seed = 1000; seed < 1040; ++seed) {
    rewrites.merge(ExpectSound({.seed = seed, .execute = false}).rewrites);
  }
  for (const char* pass : {"promote.", "unroll.", "number."}) {
    EXPECT_THAT(rewrites, Contains(Key(StartsWith(pass))));
  }
}

class ExecutedTest : public testing::TestWithParam<std::uint32_t> {};

TEST_P(ExecutedTest, ComputesTheSameBytes) {
  const Verdict verdict = ExpectSound({.seed = GetParam()});
  if (!verdict.skipped.empty()) GTEST_SKIP() << verdict.skipped;
  EXPECT_GT(verdict.executions, 1U);
}

INSTANTIATE_TEST_SUITE_P(Differential, ExecutedTest, testing::Range(0U, 20U));

}  // namespace
}  // namespace coopt::differential
