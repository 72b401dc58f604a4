#include "bench/ggml.hpp"

#include <algorithm>
#include <cstring>
#include <spirv-tools/optimizer.hpp>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>

#include "src/io/file.hpp"
#include "src/io/module.hpp"

namespace coopt::bench {
namespace {

constexpr spv_target_env kEnvironment = SPV_ENV_VULKAN_1_3;
constexpr std::size_t kHeaderBytes = 20;

std::uint32_t WordAt(std::string_view bytes, std::size_t at) {
  std::uint32_t word = 0;
  if (at + sizeof(word) <= bytes.size()) std::memcpy(&word, bytes.data() + at, sizeof(word));
  return word;
}

spv::Op OpcodeOf(std::uint32_t word) { return static_cast<spv::Op>(word & spv::OpCodeMask); }

// The module at the start of the bytes. The library is stripped, so only the end of the last
// function tells its size.
Words ModuleAt(std::string_view bytes, bool needs_matrices) {
  if (OpcodeOf(WordAt(bytes, kHeaderBytes)) != spv::Op::OpCapability) return {};
  bool has_matrices = false;
  for (std::size_t at = kHeaderBytes; WordAt(bytes, at) >> spv::WordCountShift != 0;) {
    const std::uint32_t word = WordAt(bytes, at);
    if (word == spv::MagicNumber) break;
    at += sizeof(word) * (word >> spv::WordCountShift);
    has_matrices |= OpcodeOf(word) == spv::Op::OpTypeCooperativeMatrixKHR;
    constexpr std::uint32_t kFunction =
        5 << spv::WordCountShift | static_cast<std::uint32_t>(spv::Op::OpFunction);
    if (OpcodeOf(word) == spv::Op::OpFunctionEnd && WordAt(bytes, at) != kFunction) {
      return has_matrices || !needs_matrices ? io::ParseModule(bytes.substr(0, at)) : Words();
    }
  }
  return {};
}

bool IsMatmul(const Words& words) {
  return std::ranges::all_of(
      std::initializer_list<std::string>{"cache_a", "cache_b", "sums", "coopmat_stage"},
      [&](const std::string& name) {
        return io::AsBytes(words).find(name + '\0') != std::string_view::npos;
      });
}

}  // namespace

std::vector<Module> ReadModules(const std::string& library, bool needs_matrices) {
  const std::string bytes = io::ReadFile(library);
  const std::string_view magic = io::AsBytes({&spv::MagicNumber, 1});
  std::vector<Module> modules;
  for (std::size_t at = bytes.find(magic); at != std::string::npos;
       at = bytes.find(magic, at + 1)) {
    Words words = ModuleAt(std::string_view(bytes).substr(at), needs_matrices);
    if (words.empty()) continue;
    const bool is_matmul = IsMatmul(words);
    std::string number = std::to_string(modules.size());
    number.insert(0, 3 - std::min<std::size_t>(3, number.size()), '0');
    modules.push_back({(is_matmul ? "matmul-" : "other-") + number, is_matmul, std::move(words)});
  }
  if (std::ranges::none_of(modules, &Module::is_matmul)) {
    throw io::Error(library + " holds none of ggml's cooperative-matrix matmuls");
  }
  return modules;
}

Specializations MatmulTile::ById() const {
  constexpr std::uint32_t kDepthPerBlock = 32;
  constexpr std::uint32_t kRowPasses = 2;  // Only the matmul without matrices uses it.
  return {{0, invocations},   {1, group_rows},       {2, group_columns},  {3, kDepthPerBlock},
          {4, subgroup_rows}, {5, subgroup_columns}, {6, kRowPasses},     {7, matrix_size},
          {8, matrix_size},   {9, matrix_size},      {10, subgroup_size}, {11, aligned}};
}

Options OurOptions(const Specializations& constants) {
  Options options = {.target = FindTarget("unlimited").value(),
                     .target_env = "vulkan1.3",
                     .validator = {.scalar_block_layout = true},
                     .remarks = false};
  for (const auto& [id, value] : constants) options.specializations[id] = std::uint64_t{value};
  return options;
}

Words OptimizeWithStock(std::span<const std::uint32_t> words, const Specializations& constants) {
  spvtools::Optimizer optimizer(kEnvironment);
  optimizer.SetMessageConsumer([](spv_message_level_t, const char*, auto, const char*) {});
  if (!constants.empty()) {
    std::unordered_map<std::uint32_t, Words> bits;
    for (const auto& [id, value] : constants) bits[id] = {value};
    optimizer.RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(bits))
        .RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
        .RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
  }
  optimizer.RegisterPerformancePasses();
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  Words optimized;
  return optimizer.Run(words.data(), words.size(), &optimized, options) ? optimized : Words();
}

std::string WhyInvalid(std::span<const std::uint32_t> words) {
  std::string problem;
  spvtools::SpirvTools tools(kEnvironment);
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, auto, const char* message) { problem += message; });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  if (tools.Validate(words.data(), words.size(), options)) return {};
  return problem.empty() ? "invalid" : problem;
}

std::string StockVersion() { return spvSoftwareVersionString(); }

}  // namespace coopt::bench
