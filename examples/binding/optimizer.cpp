// example-optimizer <strips.spv >optimized.spv: our pipeline among spvtools::Optimizer's passes.

#include <coopt/passes.hpp>
#include <cstdio>

int main() {
  std::vector<std::uint32_t> words;
  for (std::uint32_t word; std::fread(&word, sizeof word, 1, stdin) == 1;) words.push_back(word);

  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  optimizer.SetMessageConsumer([](spv_message_level_t, const char*, const spv_position_t&,
                                  const char* text) { std::fprintf(stderr, "%s\n", text); });
  optimizer.RegisterPass(spvtools::CreateEliminateDeadFunctionsPass())
      .RegisterPass(coopt::CreatePipelinePass({.specializations = {{0, "2"}}}))
      .RegisterPass(spvtools::CreateStripDebugInfoPass());
  if (!optimizer.Run(words.data(), words.size(), &words)) return 1;
  std::fwrite(words.data(), sizeof words[0], words.size(), stdout);
}
