#include "tests/differential/compare.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "coopt/coopt.hpp"
#include "tests/differential/random.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/execute.hpp"

namespace coopt::differential {
namespace {

constexpr std::array kBindings = {Root::kSrc, Root::kDst, Root::kWork, Root::kSpare,
                                  Root::kBufferCells};

std::vector<Options> Configurations(const Program& program, Random& random) {
  const Options plain = {.target = FindTarget("unlimited").value(), .target_env = "vulkan1.3"};
  Options specialized = plain;
  for (const auto& [id, value] : program.specializations) {
    specialized.specializations[id] = std::uint64_t{value};
  }

  std::vector<Options> all;
  for (Options options : {plain, specialized}) {
    all.push_back(options);
    options.assume_in_bounds = true;
    all.push_back(options);
  }
  for (const PassInfo& pass : Passes()) {
    all.push_back(plain);
    all.back().passes = {std::string(pass.flag)};
  }
  for (int order = 0; order < 2 && !Passes().empty(); ++order) {
    Options options = specialized;
    options.specializations.erase(random.Below(4));
    options.assume_in_bounds = random.Percent(50);
    options.assume_bindings_alias = random.Percent(20);
    if (random.Percent(30)) options.target = random.Pick(BuiltInTargets());
    // Most passes find little to do until variables are promoted.
    if (random.Percent(70)) options.passes.emplace_back("--coopt-promote");
    for (std::uint32_t count = 2 + random.Below(5); count > 0; --count) {
      options.passes.emplace_back(Passes()[random.Below(Passes().size())].flag);
    }
    all.push_back(options);
  }
  return all;
}

std::string Flags(const Options& options) {
  std::string flags = "--target " + options.target.name;
  for (const auto& [id, value] : options.specializations) {
    flags += " --spec " + std::to_string(id) + "=" + std::to_string(std::get<std::uint64_t>(value));
  }
  if (options.assume_in_bounds) flags += " --assume-in-bounds";
  if (options.assume_bindings_alias) flags += " --assume-bindings-alias";
  for (const std::string& pass : options.passes) flags += " " + pass;
  return flags;
}

test::Inputs InputsOf(const Program& program) {
  test::Inputs inputs;
  inputs.push.assign(kPushConstants.begin(), kPushConstants.end());
  inputs.spec.insert(program.specializations.begin(), program.specializations.end());
  for (const Root root : kBindings) {
    std::vector<std::uint32_t> words(WordsIn(root));
    for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = InitialWord(root, i);
    inputs.buffers.push_back(test::ToBytes(words));
  }
  return inputs;
}

void RequireEqual(const std::vector<test::Bytes>& actual, const std::vector<test::Bytes>& wanted) {
  for (std::size_t binding = 0; binding < wanted.size(); ++binding) {
    const auto at = std::ranges::mismatch(actual[binding], wanted[binding]).in2;
    if (at == wanted[binding].end()) continue;
    throw std::runtime_error("the outputs differ: first at binding " + std::to_string(binding) +
                             ", word " + std::to_string((at - wanted[binding].begin()) / 4));
  }
}

class Comparison {
 public:
  Comparison(const Program& program, const CheckOptions& options,
             const std::function<void(const Verdict&)>& publish)
      : program_(program), options_(options), publish_(publish), inputs_(InputsOf(program)) {}

  void Run() {
    try {
      TryConfigurations();
      verdict_.failure.clear();
      verdict_.configuration.clear();
    } catch (const std::exception& error) {
      verdict_.failure = error.what();
    }
    publish_(verdict_);
  }

 private:
  void Announce(const char* culprit) {
    verdict_.failure = std::string(culprit) + " crashed or hung";
    publish_(verdict_);
  }

  std::vector<test::Bytes> Execute(const test::Words& words) {
    Announce("the driver");
    ++verdict_.executions;
    return test::Execute(words, inputs_);
  }

  void TryConfigurations() {
    using test::DebugInfo;
    Random random(options_.seed);
    Announce("glslang");
    const DebugInfo debug_info = random.Pick(
        {DebugInfo::kNone, DebugInfo::kNone, DebugInfo::kLines, DebugInfo::kNonSemantic});
    const test::Words input = test::CompileGlsl(
        Print(program_),
        {.include_folders = {test::SourcePath("tests")}, .debug_info = debug_info});

    if (options_.execute) verdict_.skipped = test::WhyNotExecutable(input, inputs_.spec);
    const bool executes = options_.execute && verdict_.skipped.empty();
    const std::vector<test::Bytes> expected = executes ? Execute(input) : inputs_.buffers;

    std::set<test::Words> seen = {input};
    for (const Options& configuration : Configurations(program_, random)) {
      verdict_.configuration = Flags(configuration);
      if (!options_.only.empty() && options_.only != verdict_.configuration) continue;
      Announce("the optimizer");
      const Result result = Optimize(input, configuration);
      if (result.status == Status::kInvalidInput) verdict_.configuration.clear();
      if (!result.ok()) throw std::runtime_error(result.error);
      if (!seen.insert(result.words).second) continue;
      for (const auto& [name, count] : result.statistics.rewrites) verdict_.rewrites[name] += count;
      if (executes) RequireEqual(Execute(result.words), expected);
    }
  }

  const Program& program_;
  const CheckOptions& options_;
  const std::function<void(const Verdict&)>& publish_;
  test::Inputs inputs_;
  Verdict verdict_;
};

}  // namespace

void Compare(const Program& program, const CheckOptions& options,
             const std::function<void(const Verdict&)>& publish) {
  Comparison(program, options, publish).Run();
}

}  // namespace coopt::differential
