#pragma once

#include <gmock/gmock.h>

#include "src/io/file.hpp"
#include "src/platform/environment.hpp"
#include "tests/layer/mock_driver.hpp"
#include "tests/support/scratch.hpp"

namespace coopt::test {

inline Words Shader(const std::string& body, const std::string& source_qualifier = "") {
  return CompileGlsl("#version 450\n#define SRC " + source_qualifier +
                     "\n#include \"common.glsl\"\nlayout(constant_id = 0) const uint kStrips = 2;\n"
                     "void main() {" +
                     body + "}");
}

// Loads one tile per strip, and one more again and again.
inline Words Strips() {
  return Shader(
      "[[unroll]] for (uint i = 0; i < kStrips; i++) {"
      "  Tile a, b; LOAD(a, src, 64 + i * 64); LOAD(b, src, 0); OUTPUT(a + b, i); }",
      "restrict");
}

// Constant 0 has this value.
struct Constant {
  explicit Constant(std::uint32_t bits) : value(bits) {}
  std::uint32_t value;
  VkSpecializationMapEntry entry = {0, 0, sizeof value};
  VkSpecializationInfo info = {1, &entry, sizeof value, &value};
};

inline VkComputePipelineCreateInfo Pipeline(VkShaderModule module, const void* chain = nullptr,
                                            const VkSpecializationInfo* constants = nullptr) {
  return {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
          .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, chain, 0,
                    VK_SHADER_STAGE_COMPUTE_BIT, module, "main", constants}};
}

// What the driver gets for a module that lives as long as the call.
inline Words Received(MockDevice& device, const Words& words,
                      const VkSpecializationInfo* constants = {}, const void* chain = nullptr) {
  VkShaderModule module = device.CreateModule(words);
  Words received = device.CreatePipelines({Pipeline(module, chain, constants)})[0].words;
  device.DestroyModule(module);
  return received;
}

#ifdef _WIN32
inline constexpr bool kIsPosix = false;
#else
inline constexpr bool kIsPosix = true;
#endif

class LayerTest : public testing::Test {
 protected:
  LayerTest() {
    Set("COOPT_TARGET", "unlimited");
    Set("COOPT_LOG", "info");
    Set("COOPT_LOG_FILE", folder_ / "log");
  }

  ~LayerTest() override {
    for (const char* name : variables_) platform::UnsetVariable(name);
  }

  void Set(const char* name, const std::string& value) {
    platform::SetVariable(name, value);
    variables_.push_back(name);
  }

  MockDevice& Start() { return device_.emplace(instance_.emplace()); }

  std::string Log() const { return io::ReadFile(folder_ / "log"); }

  int Logged(const std::string& text) const {
    const std::string log = Log();
    int count = 0;
    for (auto at = log.find(text); at != std::string::npos; at = log.find(text, at + 1)) ++count;
    return count;
  }

  // A POSIX shell's command, in the folder.
  bool Run(const std::string& command) const {
    // NOLINTNEXTLINE(bugprone-command-processor)
    return std::system(("cd '" + folder_.path() + "' && " + command).c_str()) == 0;
  }

  const Words strips_ = Strips();
  ScratchFolder folder_;
  std::vector<const char*> variables_;
  std::optional<MockInstance> instance_;
  std::optional<MockDevice> device_;
};

}  // namespace coopt::test
