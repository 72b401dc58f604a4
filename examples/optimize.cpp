// example-cpp <strips.spv >optimized.spv: the C++ API, with specialization constant 0 fixed at 2.

#include <coopt/coopt.hpp>
#include <cstdio>

int main() {
  std::vector<std::uint32_t> words;
  for (std::uint32_t word; std::fread(&word, sizeof word, 1, stdin) == 1;) words.push_back(word);

  coopt::Options options;
  options.target = coopt::FindTarget("nvidia").value();
  options.specializations = {{0, "2"}};

  const coopt::Result result = coopt::Optimize(words, options);
  if (!result.ok()) {
    std::fprintf(stderr, "error: %s\n", result.error.c_str());
    return 1;
  }
  std::fwrite(result.words.data(), sizeof words[0], result.words.size(), stdout);
  for (const auto& [rewrite, count] : result.statistics.rewrites) {
    std::fprintf(stderr, "%s: %u\n", rewrite.c_str(), count);
  }
}
