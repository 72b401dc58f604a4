#include <gmock/gmock.h>

#include <thread>

#include "coopt/coopt.h"
#include "coopt/coopt.hpp"
#include "tests/support/compile.hpp"

namespace coopt::test {
namespace {

using testing::HasSubstr;

class CApiTest : public testing::Test {
 protected:
  ~CApiTest() override {
    coopt_result_destroy(result_);
    coopt_options_destroy(options_);
  }

  coopt_status Run(const Words& words) {
    coopt_result_destroy(result_);
    return coopt_optimize(words.data(), words.size(), options_, &result_);
  }

  static Words WordsOf(const coopt_result* result) {
    const std::uint32_t* words = coopt_result_words(result);
    return {words, words + coopt_result_word_count(result)};
  }

  coopt_status Specialize(std::vector<coopt_specialization_entry> entries) {
    const std::uint8_t data[] = {9, 2, 0, 0, 0, 9};
    const coopt_specialization_info info = {static_cast<std::uint32_t>(entries.size()),
                                            entries.data(), sizeof data, data};
    return coopt_options_set_specialization(options_, &info);
  }

  const Words module_ = CompileFile("examples/strips.comp");
  coopt_options* options_ = coopt_options_create();
  coopt_result* result_ = nullptr;
};

TEST_F(CApiTest, APipelinesEntriesCountOnlyWhereTheModuleHasTheirId) {
  const std::uint32_t two = 2;
  const auto run = [&](const std::vector<coopt_specialization_entry>& entries) {
    const coopt_specialization_info info = {static_cast<std::uint32_t>(entries.size()),
                                            entries.data(), sizeof two, &two};
    coopt_result_destroy(result_);
    return coopt_optimize_for_pipeline(module_.data(), module_.size(), &info, 0, nullptr, &result_);
  };
  ASSERT_EQ(run({{0, 0, 4}, {77, 0, 3}, {78, 0, 0}}), COOPT_OK);
  EXPECT_THAT(Disassemble(WordsOf(result_)), testing::Not(HasSubstr("SpecId")));
  EXPECT_EQ(run({{0, 0, 3}}), COOPT_BAD_OPTIONS);
  EXPECT_THAT(coopt_result_error(result_), HasSubstr("3 bytes"));
}

TEST_F(CApiTest, GivesWhatTheCppApiGives) {
  ASSERT_EQ(coopt_options_set_target(options_, "unlimited"), COOPT_OK);
  ASSERT_EQ(Specialize({{0, 1, 4}}), COOPT_OK);
  ASSERT_EQ(Run(module_), COOPT_OK);
  const Result expected =
      Optimize(module_, {.specializations = {{0, "2"}}, .target = *FindTarget("unlimited")});
  EXPECT_EQ(WordsOf(result_), expected.words);
  EXPECT_TRUE(coopt_result_changed(result_));
  EXPECT_STREQ(coopt_result_error(result_), "");
  EXPECT_EQ(coopt_result_counts_before(result_)->loop_matrix_loads, 2U);
  EXPECT_LE(coopt_result_counts_after(result_)->loop_matrix_loads, 1U);
  EXPECT_EQ(coopt_result_counts_after(result_)->words, expected.words.size());

  ASSERT_EQ(coopt_result_remark_count(result_), expected.remarks.size());
  for (std::size_t i = 0; i < expected.remarks.size(); ++i) {
    const coopt_remark& remark = *coopt_result_remark(result_, i);
    EXPECT_EQ(remark.reason, expected.remarks[i].reason);
    EXPECT_EQ(remark.site->opcode, expected.remarks[i].site.opcode);
    EXPECT_EQ(remark.related != nullptr, expected.remarks[i].related.has_value());
  }
  EXPECT_EQ(coopt_result_remark(result_, expected.remarks.size()), nullptr);
}

TEST_F(CApiTest, NamesTheVersionAndTheTargets) {
  EXPECT_EQ(coopt_version(), Version());
  std::size_t count = 0;
  for (; coopt_target_name(count) != nullptr; ++count) {
    EXPECT_EQ(coopt_options_set_target(options_, coopt_target_name(count)), COOPT_OK);
  }
  EXPECT_EQ(count, BuiltInTargets().size());
}

TEST_F(CApiTest, ACustomTargetDecidesWhatFits) {
  ASSERT_EQ(Specialize({{0, 1, 4}}), COOPT_OK);
  ASSERT_EQ(coopt_options_set_target_for_device(options_, 0x10DE, 0, "any"), COOPT_OK);
  ASSERT_EQ(Run(module_), COOPT_OK);
  const Words roomy = WordsOf(result_);
  EXPECT_EQ(roomy, Optimize(module_, {.specializations = {{0, "2"}}, .target = {"nvidia"}}).words);
  EXPECT_EQ(coopt_options_set_gpu_property(options_, COOPT_GPU_SUBGROUP_SIZE, 0),
            COOPT_BAD_OPTIONS);
  ASSERT_EQ(coopt_options_set_gpu_property(options_, COOPT_GPU_SUBGROUP_SIZE, 1), COOPT_OK);
  ASSERT_EQ(Run(module_), COOPT_OK);
  EXPECT_NE(WordsOf(result_), roomy);
}

TEST_F(CApiTest, FlagsAndPassesTakeEffect) {
  ASSERT_EQ(coopt_options_set_flag(options_, COOPT_FLAG_REMARKS, 0), COOPT_OK);
  ASSERT_EQ(coopt_options_add_pass(options_, "--strip-debug"), COOPT_OK);
  ASSERT_EQ(Run(module_), COOPT_OK);
  EXPECT_EQ(WordsOf(result_), Optimize(module_, {.passes = {"--strip-debug"}}).words);
  ASSERT_EQ(coopt_options_add_pass(options_, "--coopt"), COOPT_OK);
  ASSERT_EQ(Run(module_), COOPT_OK);
  EXPECT_EQ(coopt_result_remark_count(result_), 0U);
}

TEST_F(CApiTest, AFailedSetterNamesTheCauseAndChangesNothing) {
  ASSERT_EQ(Specialize({{0, 1, 4}}), COOPT_OK);
  const auto expect_error = [&](coopt_status status, const char* text) {
    EXPECT_EQ(status, COOPT_BAD_OPTIONS);
    EXPECT_THAT(coopt_options_error(options_), HasSubstr(text));
  };
  expect_error(Specialize({{0, 3, 4}}), "outside the data");
  expect_error(Specialize({{0, 1, SIZE_MAX}}), "outside the data");
  expect_error(Specialize({{0, 0, 3}}), "has 3 bytes");
  expect_error(Specialize({{0, 0, 4}, {0, 0, 4}}), "twice");
  expect_error(coopt_options_set_target(options_, "voodoo"), "voodoo");
  expect_error(coopt_options_set_target(options_, nullptr), "null");
  expect_error(coopt_options_set_flag(options_, COOPT_FLAG_MAX_ENUM, 1), "unknown flag");
  ASSERT_EQ(Run(module_), COOPT_OK);
  EXPECT_EQ(WordsOf(result_), Optimize(module_, {.specializations = {{0, "2"}}}).words);
}

TEST_F(CApiTest, AFailureHasACauseAndNoWords) {
  EXPECT_EQ(Run({module_.begin(), module_.end() - 9}), COOPT_INVALID_INPUT);
  EXPECT_THAT(coopt_result_error(result_), HasSubstr("truncated"));
  EXPECT_EQ(coopt_result_words(result_), nullptr);
  EXPECT_EQ(Run({}), COOPT_INVALID_INPUT);
  ASSERT_EQ(coopt_options_set_target_env(options_, "metal"), COOPT_OK);
  EXPECT_EQ(Run(module_), COOPT_BAD_OPTIONS);
  EXPECT_THAT(coopt_result_error(result_), HasSubstr("metal"));
}

TEST_F(CApiTest, AcceptsNull) {
  EXPECT_EQ(coopt_optimize(module_.data(), module_.size(), nullptr, nullptr), COOPT_BAD_OPTIONS);
  EXPECT_EQ(coopt_optimize(nullptr, 5, nullptr, &result_), COOPT_BAD_OPTIONS);
  EXPECT_EQ(coopt_options_set_unroll_limit(nullptr, 1), COOPT_BAD_OPTIONS);
  EXPECT_EQ(coopt_options_set_specialization(options_, nullptr), COOPT_OK);
  EXPECT_EQ(coopt_options_clone(nullptr), nullptr);
  EXPECT_EQ(coopt_result_words(nullptr), nullptr);
  EXPECT_EQ(coopt_result_remark(nullptr, 0), nullptr);
}

TEST_F(CApiTest, ThreadsShareOptions) {
  ASSERT_EQ(Specialize({{0, 1, 4}}), COOPT_OK);
  ASSERT_EQ(Run(module_), COOPT_OK);
  coopt_options* const clone = coopt_options_clone(options_);
  std::vector<Words> outputs(8);
  std::vector<std::jthread> threads;
  threads.reserve(outputs.size());
  for (Words& output : outputs) {
    threads.emplace_back([&] {
      coopt_result* result = nullptr;
      coopt_optimize(module_.data(), module_.size(), clone, &result);
      output = WordsOf(result);
      coopt_result_destroy(result);
    });
  }
  threads.clear();
  coopt_options_destroy(clone);
  EXPECT_THAT(outputs, testing::Each(WordsOf(result_)));
}

}  // namespace
}  // namespace coopt::test
