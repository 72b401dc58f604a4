// Fuzzes the C API: a random run of setters, good and bad, and then every getter of the result.

#include "coopt/coopt.h"
#include "tests/differential/random.hpp"
#include "tests/fuzz/input.hpp"

namespace coopt::fuzz {
namespace {

using differential::Random;

std::uint32_t AnyNumber(Random& random) {
  return random.Pick({0U, 1U, 8U, 32U, random.Below(300), 65536U, 65537U, random.Below(~0U), ~0U});
}

const char* AnyText(Random& random, const std::vector<const char*>& good) {
  return random.Percent(85) ? random.Pick(good)
                            : random.Pick<const char*>({nullptr, "", "--", "%s\xFF"});
}

coopt_status SetSpecialization(coopt_options* options, Random& random) {
  Words data(random.Below(6));
  for (std::uint32_t& word : data) word = random.Percent(70) ? random.Below(9) : AnyNumber(random);
  std::vector<coopt_specialization_entry> entries(random.Below(4));
  for (coopt_specialization_entry& entry : entries) {
    entry = {random.Below(6), random.Percent(90) ? 4 * random.Below(4) : AnyNumber(random),
             random.Pick<std::size_t>({4, 4, 4, 4, 1, 2, 8, 0, 3, SIZE_MAX})};
  }
  const coopt_specialization_info info = {
      static_cast<std::uint32_t>(entries.size()), random.Percent(95) ? entries.data() : nullptr,
      4 * data.size(), random.Percent(95) ? data.data() : nullptr};
  return coopt_options_set_specialization(options, random.Percent(90) ? &info : nullptr);
}

coopt_status SetAnything(coopt_options* options, Random& random) {
  const std::uint32_t number = AnyNumber(random);
  switch (random.Below(10)) {
    case 0:
      return coopt_options_set_flag(options, COOPT_FLAG_VALIDATE, 0);
    case 1:
      return coopt_options_set_flag(options, static_cast<coopt_flag>(random.Below(20)),
                                    number != 0);
    case 2:
      return coopt_options_set_target(options,
                                      AnyText(random, {coopt_target_name(random.Below(6))}));
    case 3:
      return coopt_options_set_target_for_device(options, random.Pick({0x10DEU, 0x1002U, 0U}),
                                                 number, AnyText(random, {"NAVI31", "GFX1201"}));
    case 4:
      return coopt_options_set_gpu_property(
          options, static_cast<coopt_gpu_property>(random.Below(21)), number);
    case 5:
      return coopt_options_set_target_env(options,
                                          AnyText(random, {"vulkan1.3", "spv1.6", "vulkan1.0"}));
    case 6:
      return coopt_options_set_unroll_limit(options, number % 3000);
    case 7:
      return coopt_options_set_rewrite_limit(options, number);
    case 8:
      return coopt_options_add_pass(options, AnyText(random, {"--coopt", "--coopt-promote",
                                                              "--coopt-unroll", "--coopt-carry"}));
    default:
      return SetSpecialization(options, random);
  }
}

// The sanitizers check that all of it can be read.
std::string TextOf(const coopt_site* site) {
  return site != nullptr ? std::string(site->opcode) + site->name + site->file : "";
}

void Inspect(coopt_status status, const coopt_result* result) {
  const bool failed = status != COOPT_OK;
  const std::uint32_t* first = coopt_result_words(result);
  const Words words(first, first + coopt_result_word_count(result));
  Require(failed == words.empty() && failed != std::string(coopt_result_error(result)).empty() &&
              coopt_result_counts_after(result)->words == words.size() &&
              (coopt_result_changed(result) != 0 ||
               coopt_result_counts_before(result)->words == words.size()),
          "the parts of the result disagree");
  std::size_t count = 0;
  for (; const coopt_remark* remark = coopt_result_remark(result, count); ++count) {
    const std::string text = TextOf(remark->site) + TextOf(remark->blocker) +
                             TextOf(remark->related) + remark->pass + remark->reason +
                             remark->message;
    Require(remark->site != nullptr && !text.empty(), "a remark is empty");
  }
  Require(count == coopt_result_remark_count(result), "the remarks are miscounted");
}

void Test(const Words& words) {
  Random random(SeedOf(words));
  coopt_options* original = random.Percent(97) ? coopt_options_create() : nullptr;
  for (std::uint32_t count = random.Below(10); count > 0; --count) {
    const bool failed = SetAnything(original, random) != COOPT_OK;
    Require(
        original == nullptr ? failed : failed != std::string(coopt_options_error(original)).empty(),
        "a setter's status and error disagree");
  }
  coopt_options* options = coopt_options_clone(original);
  coopt_options_destroy(original);
  coopt_result* result = nullptr;
  const coopt_status status = coopt_optimize(words.data(), words.size(), options, &result);
  coopt_options_destroy(options);
  Inspect(status, result);
  coopt_result_destroy(result);
}

}  // namespace
}  // namespace coopt::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  coopt::fuzz::Test(coopt::fuzz::ToWords(data, size));
  return 0;
}
