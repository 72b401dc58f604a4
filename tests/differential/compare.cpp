#include "tests/differential/compare.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "tests/differential/configurations.hpp"
#include "tests/differential/properties.hpp"
#include "tests/interpreter/interpreter.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/execute.hpp"

namespace coopt::differential {
namespace {

using interpreter::Buffer;

constexpr std::array kBindings = {Root::kSrc, Root::kDst, Root::kWork, Root::kSpare,
                                  Root::kBufferCells};
constexpr std::uint32_t kWorkBinding = 2;
constexpr std::uint32_t kSpareBinding = 3;

interpreter::Dispatch DispatchOf(const Program& program) {
  interpreter::Dispatch dispatch{.matrices_keep_order = program.omits_subgroup_barriers};
  dispatch.push.assign(kPushConstants.begin(), kPushConstants.end());
  dispatch.spec.insert(program.specializations.begin(), program.specializations.end());
  for (const Root root : kBindings) {
    Buffer& words = dispatch.buffers.emplace_back(WordsIn(root));
    for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = InitialWord(root, i);
  }
  if (program.binds_work_twice) dispatch.rebind[kSpareBinding] = kWorkBinding;
  if (program.has_address_of_work) dispatch.addresses[sizeof(kPushConstants)] = kWorkBinding;
  return dispatch;
}

void RequireEqual(const std::vector<Buffer>& actual, const std::vector<Buffer>& wanted,
                  const std::string& where) {
  for (std::size_t binding = 0; binding < wanted.size(); ++binding) {
    const auto at = std::ranges::mismatch(actual[binding], wanted[binding]).in2;
    if (at == wanted[binding].end()) continue;
    throw std::runtime_error("the outputs differ " + where + ": first at binding " +
                             std::to_string(binding) + ", word " +
                             std::to_string(at - wanted[binding].begin()));
  }
}

class Comparison {
 public:
  Comparison(const Program& program, const CheckOptions& options,
             const std::function<void(const Verdict&)>& announce)
      : program_(program),
        options_(options),
        announce_(announce),
        random_(options.seed),
        dispatch_(DispatchOf(program)) {}

  Verdict Run() {
    try {
      TryConfigurations();
      verdict_.failure.clear();
      verdict_.configuration.clear();
    } catch (const std::exception& error) {
      verdict_.failure = error.what();
    }
    return verdict_;
  }

 private:
  void Announce(const char* culprit) {
    verdict_.failure = std::string(culprit) + " crashed or hung";
    announce_(verdict_);
  }

  void TryConfigurations() {
    using test::DebugInfo;
    Announce("glslang");
    DebugInfo debug_info = random_.Pick(
        {DebugInfo::kNone, DebugInfo::kNone, DebugInfo::kLines, DebugInfo::kNonSemantic});
    // The validation layer rejects what glslang says about a physical pointer.
    if (program_.has_address_of_work && options_.driver != Driver::kNever) {
      debug_info = std::min(debug_info, DebugInfo::kLines);
    }
    const Words input = test::CompileGlsl(
        Print(program_),
        {.include_folders = {test::SourcePath("tests")}, .debug_info = debug_info});
    RequireValid(input);
    Announce("the interpreter");
    expected_ = interpreter::Interpret(input, dispatch_);
    Interpret(input);
    if (options_.driver != Driver::kNever) {
      verdict_.skipped = test::WhyNotExecutable(input, dispatch_.spec);
      verdict_.driver_disagrees = verdict_.skipped.empty() && Execute(input) != expected_.buffers;
    }

    std::set<Words> seen = {input};
    const std::vector<Options> configurations = Configurations(program_, random_);
    std::vector<std::pair<std::string, Words>> outputs;
    for (const Options& configuration : configurations) {
      verdict_.configuration = Flags(configuration);
      if (!options_.only.empty() && options_.only != verdict_.configuration) continue;
      Announce("the optimizer");
      const Result result = Optimize(input, configuration);
      if (!result.ok()) throw std::runtime_error(result.error);
      if (!seen.insert(result.words).second) continue;
      for (const auto& [name, count] : result.statistics.rewrites) verdict_.rewrites[name] += count;
      RequireValid(result.words);
      RequireSameInterface(input, result.words, configuration);
      RequireStable(input, result.words, configuration);
      Announce("the interpreter");
      Interpret(result.words);
      outputs.emplace_back(verdict_.configuration, result.words);
    }
    ExecuteSome(outputs);
  }

  void ExecuteSome(const std::vector<std::pair<std::string, Words>>& outputs) {
    if (verdict_.executed == 0 || verdict_.driver_disagrees || outputs.empty()) return;
    const std::size_t sample = random_.Percent(50) ? 0 : random_.Below(outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (options_.driver == Driver::kSample && i != sample) continue;
      verdict_.configuration = outputs[i].first;
      RequireEqual(Execute(outputs[i].second), expected_.buffers, "on the driver");
    }
  }

  void Interpret(const Words& words) {
    ++verdict_.interpreted;
    for (const std::uint32_t first : {0, 1}) {
      dispatch_.first_subgroup = first;
      const interpreter::Outcome outcome = interpreter::Interpret(words, dispatch_);
      RequireEqual(outcome.buffers, expected_.buffers, "in the interpreter");
      if (!std::ranges::includes(expected_.reads, outcome.reads)) {
        throw std::runtime_error("a subgroup reads a word that it did not read before");
      }
      if (outcome.matrix_loads > expected_.matrix_loads) {
        throw std::runtime_error("more matrix loads run than before");
      }
    }
  }

  std::vector<Buffer> Execute(const Words& words) {
    Announce("the driver");
    ++verdict_.executed;
    test::Inputs inputs{.push = dispatch_.push,
                        .spec = dispatch_.spec,
                        .rebind = dispatch_.rebind,
                        .addresses = dispatch_.addresses};
    for (const Buffer& buffer : dispatch_.buffers) inputs.buffers.push_back(test::ToBytes(buffer));
    std::vector<Buffer> buffers;
    for (const test::Bytes& bytes : test::Execute(words, inputs)) {
      buffers.push_back(test::FromBytes<std::uint32_t>(bytes));
    }
    return buffers;
  }

  const Program& program_;
  const CheckOptions& options_;
  const std::function<void(const Verdict&)>& announce_;
  Random random_;
  interpreter::Dispatch dispatch_;
  interpreter::Outcome expected_;
  Verdict verdict_;
};

}  // namespace

Verdict Compare(const Program& program, const CheckOptions& options,
                const std::function<void(const Verdict&)>& announce) {
  return Comparison(program, options, announce).Run();
}

}  // namespace coopt::differential
