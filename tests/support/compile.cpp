#include "tests/support/compile.hpp"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <deque>
#include <stdexcept>
#include <utility>

#include "src/io/file.hpp"
#include "src/io/text.hpp"

namespace coopt::test {
namespace {

namespace fs = std::filesystem;

class Includer : public glslang::TShader::Includer {
 public:
  explicit Includer(std::vector<fs::path> folders) : folders_(std::move(folders)) {
    folders_.push_back(SourcePath("tests/cases"));
  }

  IncludeResult* includeLocal(const char* name, const char* includer, std::size_t depth) override {
    IncludeResult* beside = Open(fs::path(includer).parent_path() / name);
    return beside ? beside : includeSystem(name, includer, depth);
  }

  IncludeResult* includeSystem(const char* name, const char*, std::size_t) override {
    for (const fs::path& folder : folders_) {
      if (IncludeResult* found = Open(folder / name)) return found;
    }
    return nullptr;
  }

  void releaseInclude(IncludeResult*) override {}

 private:
  IncludeResult* Open(const fs::path& path) {
    if (!fs::is_regular_file(path)) return nullptr;
    const std::string& text = texts_.emplace_back(io::DecodeText(io::ReadFile(path)));
    return &results_.emplace_back(path.generic_string(), text.data(), text.size(), nullptr);
  }

  std::vector<fs::path> folders_;
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
};

Words Compile(const std::string& source, const std::string& name, const CompileOptions& options) {
  [[maybe_unused]] static const bool initialized = glslang::InitializeProcess();

  std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const auto& [macro, value] : options.defines) {
    preamble += "#define " + macro + " " + value + "\n";
  }
  const bool has_lines = options.debug_info != DebugInfo::kNone;
  const bool non_semantic = options.debug_info == DebugInfo::kNonSemantic;
  const auto messages = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules |
                                                 (has_lines ? EShMsgDebugInfo : EShMsgDefault));

  glslang::TShader shader(EShLangCompute);
  const char* text = source.c_str();
  const char* file = name.c_str();
  shader.setStringsWithLengthsAndNames(&text, nullptr, &file, 1);
  shader.setPreamble(preamble.c_str());
  shader.setDebugInfo(non_semantic);
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_3);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_6);
  Includer includer(options.include_folders);
  if (!shader.parse(GetDefaultResources(), 450, false, messages, includer)) {
    throw std::runtime_error(name + " does not compile:\n" + shader.getInfoLog());
  }

  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(messages)) {
    throw std::runtime_error(name + " does not link:\n" + program.getInfoLog());
  }

  glslang::SpvOptions spirv_options;
  spirv_options.generateDebugInfo = has_lines;
  spirv_options.emitNonSemanticShaderDebugInfo = non_semantic;
  spirv_options.emitNonSemanticShaderDebugSource = non_semantic;
  Words words;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), words, &spirv_options);
  return words;
}

}  // namespace

fs::path SourcePath(const fs::path& relative) { return COOPT_SOURCE_DIR / relative; }

Words CompileGlsl(const std::string& source, const CompileOptions& options) {
  return Compile(source, "shader.comp", options);
}

Words CompileFile(const fs::path& path, const CompileOptions& options) {
  const fs::path file = SourcePath(path);
  if (file.extension() == ".spvasm") return io::ReadModule(file.string());
  return Compile(io::DecodeText(io::ReadFile(file)), file.generic_string(), options);
}

}  // namespace coopt::test
