#include <gmock/gmock.h>

#include <set>

#include "coopt/coopt.hpp"
#include "tests/differential/check.hpp"
#include "tests/differential/generator.hpp"

namespace coopt::differential {
namespace {

std::vector<Verdict> ExpectSound(const CheckOptions& first, std::uint32_t count) {
  std::vector<Verdict> verdicts;
  CheckSeeds(first, count, [&](const CheckOptions& options, const Verdict& verdict) {
    EXPECT_EQ(verdict.failure, "")
        << "with " << verdict.configuration << "\nTo shrink it: coopt-campaign --count 1 --from "
        << options.seed;
    verdicts.push_back(verdict);
  });
  EXPECT_EQ(verdicts.size(), count);
  return verdicts;
}

TEST(Generated, ProgramsKeepTheirMeaningAndEveryPassFindsWork) {
  std::set<std::string> flags = {"--coopt"};
  for (const Verdict& verdict : ExpectSound({.seed = 1000, .driver = Driver::kNever}, 100)) {
    for (const auto& [name, count] : verdict.rewrites) {
      flags.insert("--coopt-" + name.substr(0, name.find('.')));
    }
  }
  for (const PassInfo& pass : Passes()) EXPECT_THAT(flags, testing::Contains(pass.flag));
}

TEST(Generated, ProgramsComputeTheSameBytesOnLavapipe) {
  for (const Verdict& verdict : ExpectSound({.seed = 20}, 4)) {
    if (!verdict.skipped.empty()) GTEST_SKIP() << verdict.skipped;
    EXPECT_FALSE(verdict.driver_disagrees);
    EXPECT_GT(verdict.executed, 2U);
  }
}

TEST(Generated, AFailureShrinksToItsCause) {
  Program program = Generate(3);
  Block& main = program.functions.back().body;
  main.insert(main.begin(), {.text = "sink += one / zero;"});
  const CheckOptions options = {.seed = 3, .driver = Driver::kNever};
  const Verdict verdict = Shrink(program, options, Check(program, options));
  EXPECT_EQ(verdict.failure, "a division by zero");
  EXPECT_EQ(std::ranges::count(main, false, &Statement::dropped), 1);
}

}  // namespace
}  // namespace coopt::differential
