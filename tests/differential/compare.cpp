#include "tests/differential/compare.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>
#include <set>
#include <stdexcept>

#include "src/simulator/simulator.hpp"
#include "tests/differential/configurations.hpp"
#include "tests/differential/dialect.hpp"
#include "tests/differential/listing.hpp"
#include "tests/differential/properties.hpp"
#include "tests/differential/through_layer.hpp"
#include "tests/support/compile.hpp"
#include "tests/support/execute.hpp"

namespace coopt::differential {
namespace {

using test::Bytes;

constexpr std::array kBindings = {Root::kSrc,   Root::kDst,         Root::kWork,
                                  Root::kSpare, Root::kBufferCells, Root::kNarrow};
constexpr std::uint32_t kWorkBinding = 2;
constexpr std::uint32_t kSpareBinding = 3;
constexpr std::uint32_t kSpecIds = 4;
constexpr std::uint32_t kChanceOfRepeat = 25;  // For the checks that run the optimizer again.
constexpr const char* kPreloaded = "sequences.sequence-preloaded";
constexpr const char* kPadded = "pad.rows-padded";
constexpr const char* kReordered = "swizzle.workgroups-reordered";
constexpr const char* kWidened = "widen.loop-widened";

simulator::Settings SettingsOf(const Program& program) {
  return {.matrices_keep_order = program.omits_subgroup_barriers,
          // glslang forgets the flags of a matrix access through a physical pointer.
          .implies_coherence = program.omits_coherence || program.addresses != Addresses::kNone,
          .lists_reads = true};
}

test::Inputs InputsOf(const Program& program) {
  test::Inputs inputs = {.groups = program.groups};
  inputs.push.assign(kPushConstants.begin(), kPushConstants.end());
  inputs.spec.insert(program.specializations.begin(), program.specializations.end());
  for (const Root root : kBindings) {
    std::vector<std::uint32_t> words(WordsIn(root));
    for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = InitialWord(root, i);
    inputs.buffers.push_back(test::ToBytes(words));
  }
  if (program.binds_work_twice) inputs.rebind[kSpareBinding] = kWorkBinding;
  for (std::uint32_t i = 0; i <= kWorkBinding && program.addresses != Addresses::kNone; ++i) {
    inputs.addresses[sizeof(kPushConstants) + i * sizeof(std::uint64_t)] = i;
  }
  return inputs;
}

// It runs one subgroup at a time, in lockstep, and has no split barriers or tensors. The validation
// layer rejects matrices under the GLSL450 model, and the debug scopes that a newer spirv-opt
// writes.
bool RunsOnLavapipe(const Program& program, std::uint32_t seed) {
  const Dialect& dialect = program.dialect;
  const bool has_new_scopes = (dialect.ssa || dialect.merged_blocks) &&
                              ChooseDebugInfo(program, seed) == test::DebugInfo::kNonSemantic;
  return program.subgroup_size == kLavapipeSubgroupSize && !program.takes_turns &&
         !program.has_split_barriers && !program.has_tensors && !dialect.glsl450 && !has_new_scopes;
}

// As a driver may, takes each instruction's halves up or down. A copy has another id, and so has
// an even chance of going the other way.
Words WithRoundingChosen(const Words& words, bool is_second) {
  enum : std::size_t { kResult = 1, kNumber = 3 };
  Listing listing(words);
  const auto glsl = std::ranges::find_if(listing.lines, [](const Line& line) {
    return line.opcode == spv::Op::OpExtInstImport && TextOf(line, 1) == "GLSL.std.450";
  });
  for (Line& line : listing.lines) {
    if (line.opcode != spv::Op::OpExtInst || glsl == listing.lines.end() ||
        line[kNumber - 1] != (*glsl)[0] || line[kNumber] != GLSLstd450Round) {
      continue;
    }
    const bool is_odd = std::popcount(line[kResult]) % 2 != 0;
    line[kNumber] = is_odd != is_second ? GLSLstd450Ceil : GLSLstd450Floor;
  }
  return listing.ToWords();
}

void RequireEqual(const std::vector<Bytes>& actual, const std::vector<Bytes>& wanted,
                  const std::string& where) {
  for (std::size_t binding = 0; binding < wanted.size(); ++binding) {
    if (actual[binding] == wanted[binding]) continue;
    const auto at = std::ranges::mismatch(actual[binding], wanted[binding]).in2;
    throw std::runtime_error("the outputs differ " + where + ": first at binding " +
                             std::to_string(binding) + ", byte " +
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
        inputs_(InputsOf(program)),
        launch_(test::LaunchOf(inputs_)) {}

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
    for (const std::string& trait : TraitsOf(program_)) Count(Topic::kTrait, trait);
    Announce("the front end");
    input_ = CompileProgram(program_, ChooseDebugInfo(program_, options_.seed));
    RequireValid(input_);
    Announce("the simulator");
    for (const bool is_second : {false, true}) expected_[is_second] = Simulate(input_, is_second);
    ++verdict_.simulated;
    if (options_.driver != Driver::kNever && RunsOnLavapipe(program_, options_.seed)) {
      verdict_.skipped = test::WhyNotExecutable(WithMainAlone(input_), inputs_.spec);
      uses_driver_ = verdict_.skipped.empty();
    }

    std::set<Words> seen = {input_};
    std::vector<std::pair<std::string, Words>> outputs;
    const auto choose = options_.staging ? TuningConfigurations : Configurations;
    for (const Configuration& configuration : choose(program_, random_)) {
      const bool repeats = random_.Percent(kChanceOfRepeat) || !options_.only.empty();
      verdict_.configuration = Flags(configuration);
      if (!options_.only.empty() && options_.only != verdict_.configuration) continue;
      Announce("the optimizer");
      const Words output = Apply(configuration);
      if (!seen.insert(output).second) continue;
      Judge(output, configuration, repeats);
      outputs.emplace_back(verdict_.configuration, output);
    }
    ExecuteSome(outputs);
  }

  void Count(Topic topic, const std::string& name, std::uint32_t times = 1) {
    verdict_.counts[{topic, name}] += times;
  }

  Words Apply(const Configuration& configuration) {
    const Options& options = configuration.options;
    if (configuration.through_layer) {
      Count(Topic::kTrait, "through the layer");
      rewrites_ = {{kPreloaded, 1}};  // It does not say.
      return ThroughLayer(input_, options);
    }
    Result result = Optimize(input_, options);
    if (!result.ok()) throw std::runtime_error(result.error);
    const auto abandoned = std::ranges::find(result.remarks, kAbandonedReason, &Remark::reason);
    if (abandoned != result.remarks.end()) throw std::runtime_error(abandoned->message);
    rewrites_ = result.statistics.rewrites;
    for (const auto& [name, times] : rewrites_) {
      Count(Topic::kRewrite, name, times);
      if (configuration.is_whole_pipeline()) Count(Topic::kPipelineRewrite, name, times);
    }
    if (configuration.is_whole_pipeline()) {
      Count(Topic::kTarget, options.target.name);
      for (const Remark& remark : result.remarks) {
        if (remark.reason == "register-pressure") Count(Topic::kRefusal, options.target.name);
      }
    }
    return std::move(result.words);
  }

  void Judge(const Words& output, const Configuration& configuration, bool repeats) {
    Options options = configuration.options;
    // The layer fixes every constant.
    for (std::uint32_t id = 0; id < kSpecIds && configuration.through_layer; ++id) {
      options.specializations.try_emplace(id);
    }
    RequireValid(output);
    RequireSameInterface(input_, output, options, /*may_grow=*/rewrites_.contains(kReordered) ||
                                                      rewrites_.contains(kWidened));
    Announce("the simulator");
    ++verdict_.simulated;
    for (const bool is_second : {false, true})
      RequireNoWorse(Simulate(output, is_second), expected_[is_second]);
    if (configuration.through_layer || !repeats) return;
    Announce("the optimizer");
    RequireSameBytesAgain(input_, output, options);
    if (configuration.is_whole_pipeline()) RequireNoSecondChange(output, options);
  }

  void ExecuteSome(const std::vector<std::pair<std::string, Words>>& outputs) {
    if (!uses_driver_ || outputs.empty()) return;
    const std::size_t sample =
        options_.staging || random_.Percent(50) ? 0 : random_.Below(outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (options_.driver == Driver::kSample && i != sample) continue;
      verdict_.configuration = outputs[i].first;
      const std::vector<Bytes> actual = Execute(outputs[i].second);
      verdict_.driver_disagrees =
          actual != expected_[0].buffers && Execute(input_) != expected_[0].buffers;
      if (verdict_.driver_disagrees) return;
      RequireEqual(actual, expected_[0].buffers, "on the driver");
    }
  }

  // The first schedule has lavapipe's mapping. The second has the other, and the other order.
  simulator::Outcome Simulate(const Words& words, bool is_second) const {
    simulator::Settings settings = SettingsOf(program_);
    if (is_second) {
      settings.mapping = simulator::Mapping::kBlocked;
      settings.order = simulator::Order::kDescending;
    }
    simulator::Outcome outcome =
        simulator::Simulate(WithRoundingChosen(words, is_second),
                            {inputs_.spec, program_.subgroup_size, "main"}, launch_, settings);
    if (outcome.faults.empty()) return outcome;
    const simulator::Fault& fault = outcome.faults[0];
    throw std::runtime_error(Name(fault.kind) + ": " + fault.message + ", at " +
                             simulator::Describe(fault.site));
  }

  void RequireNoWorse(const simulator::Outcome& outcome, const simulator::Outcome& expected) const {
    RequireEqual(outcome.buffers, expected.buffers, "in the simulator");
    if (outcome.counts.subgroup_barriers % kSubgroups != 0 &&
        expected.counts.subgroup_barriers % kSubgroups == 0) {
      throw std::runtime_error("one subgroup meets more barriers than its neighbor");
    }
    const auto require_within = [](const auto& reads, const auto& earlier) {
      if (std::ranges::all_of(reads, [&](auto read) { return earlier.contains(read); })) return;
      throw std::runtime_error("a subgroup reads a word that it did not read before");
    };
    // Those three rewrites give a word another reader, or another address.
    const bool is_reordered = rewrites_.contains(kReordered) || rewrites_.contains(kWidened);
    if (!is_reordered) require_within(outcome.buffer_reads, expected.buffer_reads);
    if (rewrites_.contains(kPreloaded)) return;
    if (!is_reordered && !rewrites_.contains(kPadded))
      require_within(outcome.shared_reads, expected.shared_reads);
    if (outcome.counts.matrix_loads > expected.counts.matrix_loads) {
      throw std::runtime_error("more matrix loads run than before");
    }
  }

  std::vector<Bytes> Execute(const Words& words) {
    Announce("the driver");
    ++verdict_.executed;
    return test::Execute(WithMainAlone(words), inputs_);
  }

  const Program& program_;
  const CheckOptions& options_;
  const std::function<void(const Verdict&)>& announce_;
  Random random_;
  const test::Inputs inputs_;
  const reflect::Launch launch_;
  Words input_;
  std::array<simulator::Outcome, 2> expected_;
  bool uses_driver_ = false;
  decltype(Statistics::rewrites) rewrites_;  // That made the last output.
  Verdict verdict_;
};

}  // namespace

test::DebugInfo ChooseDebugInfo(const Program& program, std::uint32_t seed) {
  Random random(~seed);
  if (random.Percent(60)) return test::DebugInfo::kNone;
  // What glslang says about a physical pointer does not validate.
  if (program.addresses != Addresses::kNone || random.Percent(50)) return test::DebugInfo::kLines;
  return test::DebugInfo::kNonSemantic;
}

Words CompileProgram(const Program& program, test::DebugInfo debug_info) {
  const Words words = test::CompileGlsl(
      Print(program), {.include_folders = {test::SourcePath("tests")}, .debug_info = debug_info});
  return Translate(words, program.dialect, program.subgroup_size);
}

Verdict Compare(const Program& program, const CheckOptions& options,
                const std::function<void(const Verdict&)>& announce) {
  return Comparison(program, options, announce).Run();
}

}  // namespace coopt::differential
