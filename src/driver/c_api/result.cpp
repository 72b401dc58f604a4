#include "src/driver/c_api/result.hpp"

#include <deque>
#include <stdexcept>

#include "coopt/coopt.hpp"
#include "coopt/facts.hpp"
#include "src/driver/c_api/options.hpp"
#include "src/driver/c_api/specialization.hpp"

// A Result, and the C structs that point into it.
struct coopt_result {
  explicit coopt_result(coopt::Result from)
      : result(std::move(from)),
        before(View(result.statistics.before)),
        after(View(result.statistics.after)) {
    remarks.reserve(result.remarks.size());
    for (const coopt::Remark& remark : result.remarks) {
      remarks.push_back({remark.kind == coopt::Remark::Kind::kApplied, remark.pass.c_str(),
                         remark.reason.c_str(), remark.message.c_str(), View(remark.site),
                         remark.blocker ? View(*remark.blocker) : nullptr,
                         remark.related ? View(*remark.related) : nullptr});
    }
  }

  static coopt_counts View(const coopt::Counts& counts) {
    return {counts.words,
            counts.instructions,
            counts.matrix_variables,
            counts.matrix_loads,
            counts.matrix_stores,
            counts.multiply_adds,
            counts.loop_matrix_loads,
            counts.loop_matrix_stores,
            counts.loops};
  }

  const coopt_site* View(const coopt::Site& site) {
    sites.push_back(
        {site.opcode.c_str(), site.id, site.name.c_str(), site.file.c_str(), site.line});
    return &sites.back();
  }

  const coopt::Result result;
  const coopt_counts before;
  const coopt_counts after;
  std::deque<coopt_site> sites;
  std::vector<coopt_remark> remarks;
};

namespace {

coopt_status ToC(coopt::Status status) {
  switch (status) {
    case coopt::Status::kOk:
      return COOPT_OK;
    case coopt::Status::kBadOptions:
      return COOPT_BAD_OPTIONS;
    case coopt::Status::kInvalidInput:
      return COOPT_INVALID_INPUT;
    case coopt::Status::kInvalidOutput:
      return COOPT_INVALID_OUTPUT;
    case coopt::Status::kPassFailed:
      break;
  }
  return COOPT_PASS_FAILED;
}

}  // namespace

coopt_status coopt::Deliver(const uint32_t* words, size_t word_count, coopt_result** result,
                            const std::function<Result(std::span<const std::uint32_t>)>& make) {
  if (result == nullptr) return COOPT_BAD_OPTIONS;
  const auto attempt = [&]() -> Result {
    try {
      if (words == nullptr && word_count != 0) throw std::invalid_argument("the words are null");
      return make({words, word_count});
    } catch (const std::invalid_argument& error) {
      return {Status::kBadOptions, error.what()};
    }
  };
  try {
    *result = new coopt_result(attempt());
    return ToC((*result)->result.status);
  } catch (...) {
    *result = nullptr;
    return COOPT_OUT_OF_MEMORY;
  }
}

coopt_status coopt_optimize(const uint32_t* words, size_t word_count, const coopt_options* options,
                            coopt_result** result) {
  return coopt::Deliver(words, word_count, result, [&](auto module) {
    return coopt::Optimize(module, options ? options->options : coopt::Options());
  });
}

coopt_status coopt_optimize_for_pipeline(const uint32_t* words, size_t word_count,
                                         const coopt_specialization_info* constants,
                                         uint32_t subgroup_size, const coopt_options* options,
                                         coopt_result** result) {
  return coopt::Deliver(words, word_count, result, [&](auto module) {
    coopt::Options given = options ? options->options : coopt::Options();
    if (constants != nullptr) {
      for (const auto& [id, bits] : coopt::ReadPipelineConstants(*constants, module)) {
        given.specializations[id] = bits;
      }
    }
    return coopt::Optimize(module, coopt::OptionsForPipeline(module, {subgroup_size}, given));
  });
}

void coopt_result_destroy(coopt_result* result) { delete result; }

const char* coopt_result_error(const coopt_result* result) {
  return result != nullptr ? result->result.error.c_str() : "out of memory";
}

const uint32_t* coopt_result_words(const coopt_result* result) {
  return coopt_result_word_count(result) != 0 ? result->result.words.data() : nullptr;
}

size_t coopt_result_word_count(const coopt_result* result) {
  return result != nullptr ? result->result.words.size() : 0;
}

int coopt_result_changed(const coopt_result* result) {
  return result != nullptr && result->result.changed;
}

const coopt_counts* coopt_result_counts_before(const coopt_result* result) {
  return result != nullptr ? &result->before : nullptr;
}

const coopt_counts* coopt_result_counts_after(const coopt_result* result) {
  return result != nullptr ? &result->after : nullptr;
}

size_t coopt_result_remark_count(const coopt_result* result) {
  return result != nullptr ? result->remarks.size() : 0;
}

const coopt_remark* coopt_result_remark(const coopt_result* result, size_t index) {
  return index < coopt_result_remark_count(result) ? &result->remarks[index] : nullptr;
}
