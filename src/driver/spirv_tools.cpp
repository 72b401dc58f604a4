#include "src/driver/spirv_tools.hpp"

#include <algorithm>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>
#include <utility>

#include "src/ir/module.hpp"

namespace coopt {
namespace {

using ir::kHeaderWords;
using ir::SwapBytes;

constexpr std::uint32_t kNewestVersion = 0x00010600;

spvtools::MessageConsumer CollectErrors(std::string& errors) {
  return
      [&errors](spv_message_level_t level, const char*, const spv_position_t&, const char* text) {
        if (level > SPV_MSG_ERROR) return;
        if (!errors.empty()) errors += '\n';
        errors += text;
        errors.erase(errors.find_last_not_of(" \n") + 1);
      };
}

spvtools::ValidatorOptions ToValidatorOptions(const ValidatorOptions& ours) {
  spvtools::ValidatorOptions theirs;
  theirs.SetRelaxBlockLayout(ours.relax_block_layout);
  theirs.SetUniformBufferStandardLayout(ours.uniform_buffer_standard_layout);
  theirs.SetScalarBlockLayout(ours.scalar_block_layout);
  theirs.SetWorkgroupScalarBlockLayout(ours.workgroup_scalar_block_layout);
  theirs.SetSkipBlockLayout(ours.skip_block_layout);
  theirs.SetRelaxStructStore(ours.relax_struct_store);
  theirs.SetBeforeHlslLegalization(ours.before_hlsl_legalization);
  theirs.SetRelaxLogicalPointer(ours.relax_logical_pointer || ours.before_hlsl_legalization);
  theirs.SetAllowLocalSizeId(ours.allow_local_size_id);
  return theirs;
}

// Whether the words stop in the middle of an instruction, a function or the declarations.
bool IsCutShort(std::span<const std::uint32_t> words) {
  bool has_whole_function = false;
  bool in_function = false;
  bool is_library = false;
  ir::WordWalker at(words);
  while (at.Next()) {
    const spv::Op opcode = at.opcode();
    is_library |= opcode == spv::Op::OpCapability && at.operands().size() == 1 &&
                  spv::Capability{at.operands().front()} == spv::Capability::Linkage;
    if (opcode == spv::Op::OpFunction) in_function = true;
    if (opcode == spv::Op::OpFunctionEnd) in_function = false;
    has_whole_function |= opcode == spv::Op::OpFunctionEnd;
  }
  if (!at.rest().empty()) return at.is_cut_short();
  return in_function || (!has_whole_function && !is_library);
}

// The validator crashes on a DebugFunctionDefinition that is in a function but in no block.
bool HasStrayFunctionDefinition(std::span<const std::uint32_t> words) {
  using enum spv::Op;
  bool is_between_blocks = false;
  constexpr std::size_t kNumberWord = 4;
  for (ir::WordWalker at(words); at.Next();) {
    const spv::Op opcode = at.opcode();
    if (opcode == OpExtInst || opcode == OpExtInstWithForwardRefsKHR) {
      if (is_between_blocks && at.words().size() > kNumberWord &&
          ir::DebugOp{at.words()[kNumberWord]} == ir::DebugOp::kFunctionDefinition) {
        return true;
      }
    } else if (opcode == OpFunction || (opcode >= OpBranch && opcode <= OpUnreachable) ||
               opcode == OpTerminateInvocation) {
      is_between_blocks = true;
    } else if (opcode == OpLabel) {
      is_between_blocks = false;
    }
  }
  return false;
}

// IREE declares the GLSL450 memory model beside matrices. Drivers take that, but the validator
// stops there. For such a module this gives a copy that declares the Vulkan model, to check all the
// rest.
std::optional<Words> RelabelGlslModel(std::span<const std::uint32_t> words) {
  using enum spv::Op;
  Words copy(words.begin(), words.begin() + kHeaderWords);
  const auto emit = [&](spv::Op opcode, const Words& operands) {
    copy.push_back(ir::FirstWord(opcode, operands.size() + 1));
    copy.insert(copy.end(), operands.begin(), operands.end());
  };
  bool has_matrices = false;
  bool is_relabelled = false;
  bool is_past_capabilities = false;
  ir::WordWalker walker(words);
  while (walker.Next()) {
    const spv::Op opcode = walker.opcode();
    const std::span<const std::uint32_t> instruction = walker.words();
    const auto holds = [&](spv::Op wanted, std::size_t at, auto value) {
      return opcode == wanted && at < instruction.size() &&
             instruction[at] == static_cast<std::uint32_t>(value);
    };
    has_matrices |= holds(OpCapability, 1, spv::Capability::CooperativeMatrixKHR);
    if (opcode != OpCapability && !std::exchange(is_past_capabilities, true)) {
      emit(OpCapability, {static_cast<unsigned>(spv::Capability::VulkanMemoryModel)});
      emit(OpCapability, {static_cast<unsigned>(spv::Capability::VulkanMemoryModelDeviceScope)});
      constexpr char kExtension[] = "SPV_KHR_vulkan_memory_model";
      Words name((sizeof kExtension + 3) / 4);
      for (std::size_t i = 0; i < sizeof kExtension; ++i) {
        name[i / 4] |= static_cast<std::uint32_t>(kExtension[i]) << (i % 4 * 8);
      }
      emit(OpExtension, name);
    }
    if (opcode == OpMemoryModel) {
      if (!has_matrices || !holds(OpMemoryModel, 2, spv::MemoryModel::GLSL450)) return std::nullopt;
      emit(OpMemoryModel, {instruction[1], static_cast<unsigned>(spv::MemoryModel::Vulkan)});
      is_relabelled = true;
      continue;
    }
    const auto decorates = [&](spv::Decoration banned) {
      return holds(OpDecorate, 2, banned) || holds(OpMemberDecorate, 3, banned);
    };
    if (!decorates(spv::Decoration::Coherent) && !decorates(spv::Decoration::Volatile)) {
      copy.insert(copy.end(), instruction.begin(), instruction.end());
    }
  }
  return is_relabelled && walker.rest().empty() ? std::optional(std::move(copy)) : std::nullopt;
}

}  // namespace

spv_target_env EnvironmentOf(const Options& options) {
  spv_target_env environment = SPV_ENV_UNIVERSAL_1_6;
  if (!options.target_env.empty() && !spvParseTargetEnv(options.target_env.c_str(), &environment)) {
    throw Failure{Status::kBadOptions, "unknown target environment '" + options.target_env +
                                           "'; try vulkan1.3 or spv1.6"};
  }
  return environment;
}

Words ToHostOrder(std::span<const std::uint32_t> words) {
  const auto reject = [](const std::string& why) { return Failure{Status::kInvalidInput, why}; };
  if (words.empty()) throw reject("the input is empty");
  Words host(words.begin(), words.end());
  if (host[0] == SwapBytes(spv::MagicNumber)) std::ranges::transform(host, host.begin(), SwapBytes);
  if (host[0] != spv::MagicNumber) {
    throw reject("the input is not a SPIR-V binary: it does not start with the magic number");
  }
  if (host.size() < kHeaderWords) throw reject("the input is truncated: it has no whole header");
  if (host[1] > kNewestVersion) {
    throw reject("the input is too new: it is SPIR-V " + std::to_string(host[1] >> 16 & 0xFF) +
                 "." + std::to_string(host[1] >> 8 & 0xFF) + ", and this build reads up to 1.6");
  }
  return host;
}

std::optional<std::string> Validate(std::span<const std::uint32_t> words, const Options& options) {
  if (HasStrayFunctionDefinition(words))
    return "a DebugFunctionDefinition stands outside any block";
  const std::optional<Words> relabelled = RelabelGlslModel(words);
  if (relabelled) words = *relabelled;
  std::string errors;
  spvtools::SpirvTools tools(EnvironmentOf(options));
  tools.SetMessageConsumer(CollectErrors(errors));
  try {
    if (tools.Validate(words.data(), words.size(), ToValidatorOptions(options.validator))) {
      return std::nullopt;
    }
  } catch (const std::logic_error& error) {
    // It does so while it quotes the source of some broken debug information.
    return std::string("the validator gave up on it: ") + error.what();
  }
  return errors;
}

std::string ExplainRejection(std::span<const std::uint32_t> words, const std::string& message) {
  const auto mentions = [&](const char* text) { return message.find(text) != std::string::npos; };
  if (IsCutShort(words)) return "it is truncated: " + message;
  if (mentions("Invalid opcode") || mentions("Invalid capability operand") ||
      (message.starts_with("Invalid ") && mentions(" operand"))) {
    return message + "\nThe module may be too new for SPIRV-Tools " + spvSoftwareVersionString() +
           ", which this build uses.";
  }
  if (mentions("OpSelect") && mentions("Expected scalar")) {
    return message +
           "\nIf this selects between matrices, as glslang does for `c ? a : b`, write it as an "
           "if.";
  }
  if (mentions("layout rules")) {
    return message + "\nIf the device has scalar block layout on, pass --scalar-block-layout.";
  }
  return message;
}

void CheckStockFlag(const std::string& flag, const Options& options) {
  std::string errors;
  spvtools::Optimizer optimizer(EnvironmentOf(options));
  optimizer.SetMessageConsumer(CollectErrors(errors));
  if (optimizer.RegisterPassFromFlag(flag)) return;
  const bool is_unknown = errors.empty() || errors.starts_with("Unknown flag");
  throw Failure{Status::kBadOptions,
                is_unknown ? "unknown pass '" + flag + "'" : "bad pass '" + flag + "': " + errors};
}

Words RunStockPasses(const std::vector<std::string>& flags, const Words& words,
                     const Options& options) {
  std::string errors;
  spvtools::Optimizer optimizer(EnvironmentOf(options));
  optimizer.SetMessageConsumer(CollectErrors(errors));
  optimizer.SetValidateAfterAll(options.validate_after_all)
      .SetPrintAll(options.print_all)
      .SetTimeReport(options.time_report);
  spvtools::OptimizerOptions settings;
  settings.set_run_validator(false);
  settings.set_validator_options(ToValidatorOptions(options.validator));
  settings.set_preserve_bindings(options.preserve_bindings);
  settings.set_preserve_spec_constants(options.preserve_spec_constants);
  Words output;
  if (!optimizer.RegisterPassesFromFlags(flags, options.preserve_interface) ||
      !optimizer.Run(words.data(), words.size(), &output, settings)) {
    throw Failure{Status::kPassFailed, "a pass of spirv-opt failed: " + errors};
  }
  return output;
}

}  // namespace coopt
