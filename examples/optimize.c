// example-c <strips.spv >optimized.spv: the C API, with specialization constant 0 fixed at 2.

#include <coopt/coopt.h>
#include <stdio.h>

enum { kMaxWords = 1 << 20 };

int main(void) {
  static uint32_t words[kMaxWords];
  const size_t count = fread(words, sizeof words[0], kMaxWords, stdin);

  const uint32_t strips = 2;
  const coopt_specialization_entry entry = {0, 0, sizeof strips};
  const coopt_specialization_info constants = {1, &entry, sizeof strips, &strips};
  coopt_options* options = coopt_options_create();
  if (coopt_options_set_target(options, "nvidia") != COOPT_OK ||
      coopt_options_set_specialization(options, &constants) != COOPT_OK) {
    fprintf(stderr, "error: %s\n", coopt_options_error(options));
    coopt_options_destroy(options);
    return 1;
  }

  coopt_result* result = NULL;
  const coopt_status status = coopt_optimize(words, count, options, &result);
  if (status == COOPT_OK) {
    fwrite(coopt_result_words(result), sizeof words[0], coopt_result_word_count(result), stdout);
    for (size_t i = 0; i < coopt_result_remark_count(result); ++i) {
      const coopt_remark* remark = coopt_result_remark(result, i);
      fprintf(stderr, "%s.%s\n", remark->pass, remark->reason);
    }
  } else {
    fprintf(stderr, "error: %s\n", coopt_result_error(result));
  }
  coopt_result_destroy(result);
  coopt_options_destroy(options);
  return status != COOPT_OK;
}
