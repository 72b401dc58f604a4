#include "src/analysis/dry_run.hpp"

#include <tuple>

#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::analysis {
namespace {

constexpr std::uint32_t kMaxTrips = 1024;
// Deeper loops are skipped, which also bounds the recursion here and in the unroller.
constexpr std::size_t kMaxWalkedDepth = 12;
// The whole run may take this many times the size limit in steps.
constexpr std::uint64_t kStepsPerInstruction = 8;

std::uint64_t Mix(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15 + 0x632BE59BD9B4E019;
  return hash ^ (hash >> 29);
}

class Runner {
 public:
  Runner(FunctionAnalyses& analyses, std::uint64_t size_limit)
      : analyses_(analyses),
        module_(analyses.module()),
        cfg_(analyses.cfg()),
        size_limit_(size_limit),
        values_(cfg_.instructions().size()),
        runs_(cfg_.constructs().size()) {
    result_.loops.resize(cfg_.constructs().size());
    result_.ever_unknown.resize(cfg_.instructions().size(), true);
  }

  DryRun Run(std::span<const Id> indices) && {
    FindSteps(indices);
    RunSteps(0, steps_.size(), nullptr);
    return std::move(result_);
  }

 private:
  struct Value {
    std::uint64_t bits = 0;
    bool known = false;
    bool visited = false;
  };
  struct Frame {
    const Loop* loop;
    std::uint64_t trip;  // Unique over the whole run.
    bool counting;
  };
  using Frames = ir::SmallVector<Frame, 4>;
  struct Sighting {
    Instruction* load;
    Frames frames;
  };
  enum class Outcome { kStays, kLeaves, kUnknown };

  // The steps are the loads and indices, the tests of the loops around them, and all that those
  // depend on. A loop's first step is its OpLoopMerge, which stands for its phis.
  void FindSteps(std::span<const Id> indices) {
    std::vector<bool> needed(cfg_.instructions().size());
    std::vector<const Instruction*> pending;
    const auto need = [&](const Instruction& instruction) {
      if (instruction.block == nullptr || instruction.Is(Op::OpLabel) ||
          needed.at(instruction.position)) {
        return;
      }
      needed[instruction.position] = true;
      pending.push_back(&instruction);
    };
    for (const Id index : indices) need(module_.Def(index));
    for (const Instruction* instruction : cfg_.instructions()) {
      if (instruction->Is(Op::OpCooperativeMatrixLoadKHR)) need(*instruction);
    }
    while (!pending.empty()) {
      const Instruction& instruction = *pending.back();
      pending.pop_back();
      const Loop* loop = cfg_.LoopOf(*instruction.block);
      if (instruction.Is(Op::OpLoopMerge)) {
        result_.loops[loop->index].shape = ShapeOf(cfg_, *loop);
        for (const LoopShape::Test& test : result_.loops[loop->index].shape.tests)
          need(*test.branch);
        loop = loop->outer_loop;
      }
      if (loop != nullptr) need(*loop->header->merge());
      if (const auto choice = ChoiceOf(module_, cfg_, instruction)) {
        need(module_.Def(choice->condition));
      } else if (instruction.Is(Op::OpPhi) && cfg_.HeadedBy(*instruction.block) == nullptr) {
        continue;
      }
      for (const ir::Operand& operand : instruction.operands) {
        if (operand.is_id) need(module_.Def(operand.word));
      }
    }

    for (const Block* block : cfg_.blocks()) {
      const Loop* loop = cfg_.HeadedBy(*block);
      if (loop != nullptr && needed[block->merge()->position]) steps_.push_back(block->merge());
      for (Instruction* instruction : block->instructions) {
        if (needed[instruction->position] && !instruction->Is(Op::OpLoopMerge)) {
          steps_.push_back(instruction);
        }
      }
    }
  }

  Value ValueOf(Id id) {
    const Instruction& definition = module_.Def(id);
    if (definition.block != nullptr) return values_[definition.position];
    if (const auto constant = ir::ConstantValue(module_, id)) return {*constant, true};
    return {Mix(1, analyses_.values().Of(id))};
  }

  void Set(const Instruction& instruction, Value value) {
    Value& slot = values_[instruction.position];
    result_.ever_unknown[instruction.position] =
        !value.known || (slot.visited && result_.ever_unknown[instruction.position]);
    slot = {value.bits, value.known, true};
  }

  Value Fresh() { return {Mix(2, ++serial_)}; }

  // Runs steps_[first, last), which are one trip of `loop` or the whole function.
  Outcome RunSteps(std::size_t first, std::size_t last, const Loop* loop) {
    Outcome outcome = Outcome::kUnknown;
    // The way on from the test that ended the loop. Exit arms may be laid out after it.
    const Block* not_taken = nullptr;
    for (std::size_t i = first; i < last;) {
      Instruction& step = *steps_[i++];
      if (not_taken != nullptr && cfg_.Dominates(*not_taken, *step.block)) continue;
      ++steps_taken_;
      if (step.Is(Op::OpLoopMerge)) {
        const Loop& inner = *cfg_.HeadedBy(*step.block);
        const auto end =
            std::partition_point(steps_.begin() + static_cast<std::ptrdiff_t>(i), steps_.end(),
                                 [&](const Instruction* each) { return inner.Contains(*each); });
        RunLoop(inner, i, end - steps_.begin());
        i = end - steps_.begin();
      } else if (step.Is(Op::OpBranchConditional)) {
        const Outcome tested = RunTest(step, *loop);
        if (tested != Outcome::kUnknown) outcome = tested;
        const Block& onward =
            module_.BlockOf(step[ir::Arm(ValueOf(step[ir::kCondition]).bits == 0)]);
        if (tested == Outcome::kLeaves && &onward != loop->header) not_taken = &onward;
      } else if (!step.Is(Op::OpPhi) || cfg_.HeadedBy(*step.block) == nullptr) {
        Set(step, Evaluate(step));
      }
    }
    return outcome;
  }

  Outcome RunTest(const Instruction& branch, const Loop& loop) {
    const Value condition = ValueOf(branch[ir::kCondition]);
    if (!condition.known || !frames_.back().counting) return Outcome::kUnknown;
    DryRun::LoopFacts& facts = result_.loops[loop.index];
    if (std::ranges::find(facts.known_tests, branch[ir::kCondition]) == facts.known_tests.end()) {
      facts.known_tests.push_back(branch[ir::kCondition]);
    }
    const auto test = std::ranges::find(facts.shape.tests, &branch, &LoopShape::Test::branch);
    return (condition.bits != 0) == test->stays_if ? Outcome::kStays : Outcome::kLeaves;
  }

  void RunLoop(const Loop& loop, std::size_t first, std::size_t last) {
    DryRun::LoopFacts& facts = result_.loops[loop.index];
    const bool is_first_run = runs_[loop.index]++ == 0;
    const bool may_count = (is_first_run || facts.counted) && loop.entry != nullptr &&
                           cfg_.IsReachable(*loop.latch) && frames_.size() < kMaxWalkedDepth;
    facts.counted = may_count && Count(loop, first, last);
    if (!facts.counted && frames_.size() < kMaxWalkedDepth) {
      for (const Instruction* phi : loop.header->phis()) Set(*phi, Fresh());
      frames_.push_back({&loop, ++serial_, false});
      RunSteps(first, last, &loop);
      frames_.pop_back();
    } else if (!facts.counted || !facts.shape.has_one_exit) {
      // Code after the loop cannot know in which trip it ended.
      for (std::size_t i = first; i < last; ++i) values_[steps_[i]->position] = Fresh();
    }
  }

  bool Count(const Loop& loop, std::size_t first, std::size_t last) {
    DryRun::LoopFacts& facts = result_.loops[loop.index];
    std::vector<Value> incoming;
    for (std::uint32_t trip = 1;; ++trip) {
      incoming.clear();
      for (const Instruction* phi : loop.header->phis()) {
        const Recurrence recurrence = *RecurrenceOf(loop, *phi);
        incoming.push_back(ValueOf(trip == 1 ? recurrence.first : recurrence.next));
      }
      for (std::size_t i = 0; i < incoming.size(); ++i)
        Set(*loop.header->instructions[i], incoming[i]);

      frames_.push_back({&loop, ++serial_, true});
      const Outcome outcome = RunSteps(first, last, &loop);
      frames_.pop_back();
      facts.trips = std::max(facts.trips, trip);
      if (outcome != Outcome::kStays) return outcome == Outcome::kLeaves;
      facts.too_long = trip > kMaxTrips ||
                       std::uint64_t{trip - 1} * loop.span.size() > size_limit_ ||
                       steps_taken_ > kStepsPerInstruction * (size_limit_ + steps_.size());
      if (facts.too_long) return false;
    }
  }

  Value Evaluate(Instruction& step) {
    if (const auto value = ir::EvaluateWith(module_, step, [&](Id id) {
          const Value operand = ValueOf(id);
          return operand.known ? std::optional(operand.bits) : std::nullopt;
        })) {
      return {*value, true};
    }
    if (step.Is(Op::OpIAdd) || step.Is(Op::OpISub) || step.Is(Op::OpIMul) ||
        step.Is(Op::OpBitcast)) {
      const auto stand_in = [&](Id id) { return std::optional(ValueOf(id).bits); };
      if (const auto value = ir::EvaluateWith(module_, step, stand_in)) return {*value};
    }
    if (const auto choice = ChoiceOf(module_, cfg_, step)) {
      std::uint64_t hash = 3;
      for (const Id operand : choice->operands()) hash = Mix(hash, ValueOf(operand).bits);
      return {hash};
    }
    const bool is_matrix_load = step.Is(Op::OpCooperativeMatrixLoadKHR);
    if (!is_matrix_load && !FollowsFromOperands(step)) return Fresh();
    std::uint64_t hash = Mix(static_cast<unsigned>(step.opcode), step.type);
    for (const ir::Operand& operand : step.operands) {
      hash = Mix(hash, operand.is_id ? ValueOf(operand.word).bits : operand.word);
    }
    if (is_matrix_load) NoteLoad(step, hash);
    return {hash};
  }

  bool FollowsFromOperands(Instruction& step) {
    if (!step.Is(Op::OpLoad)) return BehaviorOf(module_, step) == Behavior::kPure;
    const Access load = *ViewAccess(module_, step);
    if (load.is_volatile()) return false;
    if (analyses_.effects().ReadsFixedMemory(load)) return true;
    const Frame* outermost = std::ranges::find(frames_, true, &Frame::counting);
    return outermost != frames_.end() &&
           analyses_.events().FindAnyChange(analyses_.effects().RootOf(load),
                                            {&outermost->loop->span, 1}) == nullptr;
  }

  void NoteLoad(Instruction& load, std::uint64_t tile) {
    for (const Frame& frame : frames_) ++result_.loops[frame.loop->index].loads;
    Sighting& earlier = sightings_[tile];
    if (earlier.load != nullptr) {
      const auto [mine, theirs] =
          std::ranges::mismatch(frames_, earlier.frames, {}, &Frame::trip, &Frame::trip);
      ir::SmallVector<const Loop*, 4> loops;
      for (const Frame* frame = theirs; frame != earlier.frames.end(); ++frame)
        loops.push_back(frame->loop);
      for (const Frame* frame = mine; frame != frames_.end(); ++frame) {
        if (std::ranges::find(loops, frame->loop) == loops.end()) loops.push_back(frame->loop);
      }
      if (!loops.empty()) {
        const auto [entry, is_new] = repeat_index_.try_emplace(
            {earlier.load->position, load.position, loops[0]->index}, result_.repeats.size());
        if (is_new) result_.repeats.push_back({earlier.load, &load, {loops.begin(), loops.end()}});
        ++result_.repeats[entry->second].count;
      }
    }
    earlier.load = &load;
    earlier.frames = frames_;
  }

  FunctionAnalyses& analyses_;
  const ir::Module& module_;
  const Cfg& cfg_;
  std::uint64_t size_limit_;
  DryRun result_;
  std::vector<Instruction*> steps_;
  std::vector<Value> values_;
  std::vector<std::uint32_t> runs_;
  Frames frames_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<std::uint64_t, Sighting> sightings_{&arena_};
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, std::size_t> repeat_index_;
  std::uint64_t serial_ = 0;
  std::uint64_t steps_taken_ = 0;
};

}  // namespace

DryRun RunDry(FunctionAnalyses& analyses, std::span<const Id> indices, std::uint64_t size_limit) {
  return Runner(analyses, size_limit).Run(indices);
}

}  // namespace coopt::analysis
