// Creates a pipeline from standard input under the layer, and prints the module that the driver
// got.
#include <cstdio>

#include "tests/layer/mock_driver.hpp"

int main() {
  using namespace coopt::test;
  Words words;
  for (std::uint32_t word = 0; std::fread(&word, sizeof word, 1, stdin) == 1;)
    words.push_back(word);
  MockInstance instance;
  MockDevice device(instance);
  VkShaderModule module = device.CreateModule(words);
  const VkComputePipelineCreateInfo info = {
      .stage = {.stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = "main"}};
  words = device.CreatePipelines({info})[0].words;
  device.DestroyModule(module);
  return std::fwrite(words.data(), sizeof words[0], words.size(), stdout) == words.size() ? 0 : 1;
}
