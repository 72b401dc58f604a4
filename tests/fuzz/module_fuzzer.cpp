// Fuzzes the reader and the passes. With COOPT_VALIDATE, a valid module must give a valid one.

#include <algorithm>

#include "coopt/coopt.hpp"
#include "tests/differential/random.hpp"
#include "tests/fuzz/input.hpp"

namespace coopt::fuzz {
namespace {

#ifdef COOPT_VALIDATE
constexpr bool kValidate = true;
#else
constexpr bool kValidate = false;
#endif

Options ChooseOptions(differential::Random random) {
  Options options{.target = random.Pick(BuiltInTargets()),
                  .assume_in_bounds = random.Percent(50),
                  .fast_math = random.Percent(40),
                  .unroll_limit = random.Pick({100U, 2000U, 2000U}),
                  .validate = kValidate,
                  .remarks = random.Percent(50),
                  .check_passes = kValidate,
                  .assume_bindings_distinct = random.Percent(70)};
  if (random.Percent(10)) options.rewrite_limit = random.Below(30);
  if (random.Percent(20)) options.target = {"small", {{"small", 24, 24, 0, 8}}};
  for (std::uint32_t id = 0; id < 4 && random.Percent(40); ++id) {
    options.specializations[id] = std::uint64_t{random.Pick({0U, 1U, 2U, 3U, 8U, ~0U})};
  }
  if (random.Percent(75)) return options;
  if (random.Percent(50)) options.passes = {"--coopt-promote"};
  for (std::uint32_t count = 1 + random.Below(4); count > 0; --count) {
    options.passes.emplace_back(Passes()[random.Below(Passes().size())].flag);
  }
  return options;
}

void Test(const Words& words) {
  const Options options = ChooseOptions(differential::Random(SeedOf(words)));
  const Result result = Optimize(words, options);
  Require(result.ok() == result.error.empty() && result.ok() != result.words.empty(),
          "the status, the error and the words disagree");
  if (kValidate) {
    // A constant may be fixed at a value that makes the module invalid, as a driver's would be.
    const bool is_our_fault =
        result.status == Status::kPassFailed || result.status == Status::kInvalidOutput ||
        std::ranges::count(result.remarks, kAbandonedReason, &Remark::reason) != 0;
    Require(!is_our_fault, result.error);
  }
  if (SeedOf(words) % 8 == 0) DescribeAnalyses(words, options);
}

}  // namespace
}  // namespace coopt::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  coopt::fuzz::Test(coopt::fuzz::ToWords(data, size));
  return 0;
}
