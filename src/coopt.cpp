#include "coopt/coopt.hpp"

namespace coopt {

Result Optimize(std::span<const std::uint32_t> words, const Options& /*options*/) {
  return {.words = {words.begin(), words.end()}};
}

std::optional<Counts> Count(std::span<const std::uint32_t> /*words*/) { return std::nullopt; }

std::span<const PassInfo> Passes() { return {}; }

std::string Version() { return COOPT_VERSION; }

}  // namespace coopt
