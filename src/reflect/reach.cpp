#include "src/reflect/reach.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "src/reflect/flow.hpp"
#include "src/reflect/interval_machine.hpp"

namespace coopt::reflect {
namespace {

using spv::Op;

// A loop is followed trip by trip, until it has taken so many steps and trips. From then on,
// whatever a trip changes may be anything.
constexpr std::uint64_t kStepsOfLoop = 500'000;
constexpr std::uint64_t kTripsOfLoop = 4;
constexpr std::uint64_t kStepsInAll = 20'000'000;
constexpr std::size_t kDeepestCall = 64;

struct TooLong {};

void Join(std::optional<Knowledge>& into, Knowledge more) {
  if (!into) {
    into = std::move(more);
    return;
  }
  std::erase_if(*into, [&](const auto& entry) { return !more.contains(entry.first); });
  for (auto& [id, value] : *into) value = Hull(std::move(value), more.at(id));
}

class Follower {
 public:
  Follower(const SpecializedModule& module, const DispatchFacts& facts)
      : module_(module), machine_(module, facts) {
    for (const ir::Function& function : module->functions) functions_[function.id()] = &function;
  }

  std::map<Slot, Reach> Run(const ModuleInfo& info) {
    const auto entry = std::ranges::find_if(module_->preamble, [&](const Instruction* each) {
      return each->Is(Op::OpEntryPoint) && each->Text(ir::kEntryName) == info.entry_point &&
             spv::ExecutionModel((*each)[ir::kExecutionModel]) == spv::ExecutionModel::GLCompute;
    });

    Call((**entry)[ir::kEntryFunction], machine_.Inputs(info.local_size), 0);
    return machine_.reach();
  }

 private:
  struct OpenLoop {
    std::size_t header;
    const Flow::Loop* loop;
    std::uint64_t first_step;
    std::uint64_t trips = 0;
    Knowledge at_header;
  };

  // Blocks run in the order of their positions, so all ways into one have met before it runs. A
  // value that crosses such a meeting travels with the variables, under its own id.
  struct Frame {
    ir::Id function;
    const Flow& flow;
    std::map<std::size_t, std::optional<Knowledge>> waiting;
    std::vector<OpenLoop> loops;
    std::optional<Knowledge> returned;
  };

  // A matrix instruction may call its function any number of times, so whatever that changes may be
  // anything afterwards.
  void RunCallback(const Instruction& user, ir::Id function, Knowledge& known, std::size_t depth) {
    std::vector<Bounds> arguments;
    if (user.Is(Op::OpCooperativeMatrixPerElementOpNV)) {
      for (const std::size_t side : {ir::kRows, ir::kColumns}) {
        const auto size = module_.KnownConstant(module_->Def(user.type)[side]);
        arguments.push_back(size ? Bounds{{{0, static_cast<std::int64_t>(*size) - 1}}} : Bounds());
      }
      arguments.emplace_back();
      for (const ir::Operand& extra : user.operands.subspan(ir::kFirstExtra))
        arguments.push_back(machine_[extra.word]);
    }
    for (std::size_t changed = 1; changed != 0;) {
      for (std::size_t i = 0; const Instruction* each : functions_.at(function)->prologue) {
        if (each->Is(Op::OpFunctionParameter))
          machine_[each->result] = i < arguments.size() ? arguments[i++] : Bounds();
      }
      const Knowledge after = Call(function, known, depth + 1).value_or(known);
      changed = std::erase_if(known, [&](const auto& entry) {
        return !after.contains(entry.first) || after.at(entry.first) != entry.second;
      });
    }
  }

  // Empty if it never returns.
  std::optional<Knowledge> Call(ir::Id function, Knowledge known, std::size_t depth) {
    if (depth > kDeepestCall) throw TooLong();
    Frame frame = {function, flows_.try_emplace(function, *functions_.at(function)).first->second};
    frame.waiting[0] = std::move(known);
    while (!frame.waiting.empty()) {
      auto next = frame.waiting.extract(frame.waiting.begin());
      if (Enter(frame, next.key(), *next.mapped()))
        RunBlock(frame, next.key(), std::move(*next.mapped()), depth);
    }
    for (const Instruction* each : frame.flow.blocks.front()->instructions) {
      if (frame.returned && each->Is(Op::OpVariable)) frame.returned->erase(each->result);
    }
    return std::move(frame.returned);
  }

  // Returns whether the block has anything new to do.
  bool Enter(Frame& frame, std::size_t position, Knowledge& known) {
    for (; !frame.loops.empty() && frame.loops.back().loop->end <= position;
         frame.loops.pop_back()) {
      for (const ir::Id id : frame.loops.back().loop->outliving) Take(id, known);
    }
    if (!frame.flow.loops.contains(position)) return true;
    if (frame.loops.empty() || frame.loops.back().header != position) {
      frame.loops.push_back({position, &frame.flow.loops.at(position), steps_, 0, known});
      return true;
    }
    OpenLoop& open = frame.loops.back();
    if (++open.trips >= kTripsOfLoop && steps_ - open.first_step > kStepsOfLoop) {
      std::erase_if(known, [&](const auto& entry) {
        const auto earlier = open.at_header.find(entry.first);
        return earlier == open.at_header.end() || earlier->second != entry.second;
      });
    }
    steps_ += known.size();
    return std::exchange(open.at_header, known) != known;
  }

  void Take(ir::Id id, Knowledge& known) {
    auto entry = known.extract(id);
    machine_[id] = entry ? std::move(entry.mapped()) : Bounds();
  }

  void RunBlock(Frame& frame, std::size_t position, Knowledge known, std::size_t depth) {
    const ir::Block& block = *frame.flow.blocks[position];
    steps_ += block.instructions.size();
    if (steps_ > kStepsInAll) throw TooLong();
    for (const Instruction* each : block.instructions) {
      if (each->Is(Op::OpPhi)) {
        Take(each->result, known);
      } else if (!each->Is(Op::OpFunctionCall)) {
        for (const ir::Operand& operand :
             each->Is(Op::OpExtInst) ? std::span<ir::Operand>() : each->operands) {
          if (operand.is_id && functions_.contains(operand.word))
            RunCallback(*each, operand.word, known, depth);
        }
        machine_.Execute(*each, known);
      } else if (!RunCall(*each, known, depth)) {
        return;
      }
    }
    const Instruction& end = block.terminator();
    if (end.Is(Op::OpReturnValue) && machine_[end[ir::kReturned]].root == 0)
      known[frame.function] = machine_[end[ir::kReturned]];
    if (end.Is(Op::OpReturn) || end.Is(Op::OpReturnValue))
      return Join(frame.returned, std::move(known));
    const std::vector<ir::Id> targets = PossibleTargets(end);
    for (std::size_t i = 1; i < targets.size(); ++i) {
      steps_ += known.size();
      Go(frame, block, targets[i], known);
    }
    if (!targets.empty()) Go(frame, block, targets.front(), std::move(known));
  }

  bool RunCall(const Instruction& call, Knowledge& known, std::size_t depth) {
    const ir::Id callee = call[ir::kCallee];
    std::size_t argument = ir::kFirstArgument;
    for (const Instruction* each : functions_.at(callee)->prologue) {
      if (each->Is(Op::OpFunctionParameter)) machine_[each->result] = machine_[call[argument++]];
    }
    std::optional<Knowledge> after = Call(callee, std::move(known), depth + 1);
    if (!after) return false;
    known = std::move(*after);
    Take(callee, known);
    machine_[call.result] = std::exchange(machine_[callee], {});
    return true;
  }

  std::vector<ir::Id> PossibleTargets(const Instruction& end) {
    if (end.Is(Op::OpBranchConditional)) {
      const Interval condition = AsUnsigned(machine_[end[ir::kCondition]].part(), 1);
      if (condition.is_single()) return {end[ir::Arm(condition.low != 0)]};
    }
    std::vector<ir::Id> targets;
    ForEachTarget(end, [&](ir::Id target) { targets.push_back(target); });
    return targets;
  }

  void Go(Frame& frame, const ir::Block& from, ir::Id target, Knowledge known) {
    const std::size_t position = frame.flow.positions.at(target);
    if (!frame.loops.empty() && frame.loops.back().loop->end <= position) {
      for (const ir::Id id : frame.loops.back().loop->outliving) known[id] = machine_[id];
    }
    for (const Instruction* phi : frame.flow.blocks[position]->phis()) {
      const Bounds& value = machine_[IncomingValue(*phi, from.label)];
      machine_.LetEscape(value, known);
      known[phi->result] = value.root == 0 ? value : Bounds();
    }
    Join(frame.waiting[position], std::move(known));
  }

  const SpecializedModule& module_;
  IntervalMachine machine_;
  std::unordered_map<ir::Id, const ir::Function*> functions_;
  std::map<ir::Id, Flow> flows_;

  std::uint64_t steps_ = 0;
};

}  // namespace

std::optional<std::map<Slot, Reach>> FindReach(std::span<const std::uint32_t> words,
                                               const ModuleInfo& module,
                                               const DispatchFacts& facts) {
  try {
    return Follower(SpecializedModule(words, facts.spec), facts).Run(module);
  } catch (const TooLong&) {
    return std::nullopt;
  }
}

}  // namespace coopt::reflect
