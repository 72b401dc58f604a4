#include <gmock/gmock.h>

#include <memory>

#include "coopt/coopt.h"
#include "coopt/coopt.hpp"
#include "coopt/facts.hpp"
#include "tests/support/compile.hpp"

namespace coopt::test {
namespace {

TEST(CApiConstants, TextAndSubgroupSizeGiveWhatTheCppApiGives) {
  const Words module = CompileFile("examples/strips.comp");
  const std::unique_ptr<coopt_options, void (*)(coopt_options*)> options(coopt_options_create(),
                                                                         coopt_options_destroy);
  ASSERT_EQ(coopt_options_set_target(options.get(), "nvidia"), COOPT_OK);
  ASSERT_EQ(coopt_options_set_subgroup_size(options.get(), 1), COOPT_OK);
  ASSERT_EQ(coopt_options_set_specialization_text(options.get(), 0, "0x2"), COOPT_OK);
  EXPECT_EQ(coopt_options_set_specialization_text(options.get(), 0, nullptr), COOPT_BAD_OPTIONS);
  EXPECT_EQ(coopt_options_set_subgroup_size(options.get(), 24), COOPT_BAD_OPTIONS);
  EXPECT_THAT(coopt_options_error(options.get()), testing::HasSubstr("no subgroups of 24"));

  const Options same = {.specializations = {{0, "2"}}, .target = {"nvidia"}};
  const Words expected = Optimize(module, OptionsForPipeline(module, {1, false}, same)).words;
  ASSERT_NE(expected, Optimize(module, same).words) << "the subgroup size must matter";
  coopt_result* result = nullptr;
  EXPECT_EQ(coopt_optimize(module.data(), module.size(), options.get(), &result), COOPT_OK);
  const std::uint32_t* words = coopt_result_words(result);
  EXPECT_EQ(Words(words, words + coopt_result_word_count(result)), expected);
  coopt_result_destroy(result);
}

TEST(CApiConstants, FindsConstantsByName) {
  const Words module = Assemble(R"(
      OpName %1 "rows"  OpName %2 "size"  OpName %3 "size"  OpName %4 "plain"
      OpDecorate %1 SpecId 7  OpDecorate %2 SpecId 8  OpDecorate %3 SpecId 9)");
  std::uint32_t id = 0;
  const auto find = [&](const char* name) {
    return coopt_find_specialization(module.data(), module.size(), name, &id);
  };
  EXPECT_EQ(find("size"), 2);
  for (const char* name : {"row", "rows_", "plain", ""}) EXPECT_EQ(find(name), 0) << name;
  EXPECT_EQ(find(nullptr), 0);
  EXPECT_EQ(coopt_find_specialization(module.data(), 3, "rows", &id), 0);
  EXPECT_EQ(id, 0);
  EXPECT_EQ(find("rows"), 1);
  EXPECT_EQ(id, 7);
}

}  // namespace
}  // namespace coopt::test
