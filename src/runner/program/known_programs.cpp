#include "src/runner/program/known_programs.hpp"

#include <algorithm>

namespace coopt::runner {

const platform::Variables& NamingVariables() {
  static const platform::Variables variables = {{"GGML_VK_DEBUG_MARKERS", "1"}};
  return variables;
}

std::vector<std::string> AdviceOn(const RecordedKernel& kernel, const KernelResult& result) {
  std::vector<std::string> advice;
  if (result.addresses_tensors && result.status != KernelStatus::kWinner) {
    advice.emplace_back(
        "Some kernels load whole tensors (VK_NV_cooperative_matrix2), which leaves our passes "
        "little to do. "
        "llama.cpp has others: `run --tune --env GGML_VK_DISABLE_COOPMAT2=1` tunes those, and "
        "times them against its default.");
  }
  const auto has_decode_vector = [](const auto& launch) {
    return launch.second.obstacle.find("capability operand: 5447") != std::string::npos;
  };
  if (std::ranges::any_of(kernel.launches, has_decode_vector)) {
    advice.emplace_back(
        "This build cannot read VK_NV_cooperative_matrix_decode_vector. llama.cpp does without it "
        "under "
        "`--env GGML_VK_DISABLE_COOPMAT2_DECODE_VECTOR=1`.");
  }
  return advice;
}

}  // namespace coopt::runner
