#include "tests/differential/model.hpp"

#include <algorithm>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "src/simulator/lanes.hpp"

namespace coopt::differential {
namespace {

using Kind = Statement::Kind;
using Mode = Access::Mode;
using Mask = simulator::Lanes;
using Lanes = std::vector<std::uint32_t>;  // A value for each invocation.

constexpr std::uint32_t kTileLines = 8;
constexpr std::size_t kRoots = static_cast<std::size_t>(Root::kSharedCells) + 1;
constexpr int kMaxTrips = 12;
constexpr int kMaxSteps = 4000;

Lanes Calculate(std::string_view op, const std::vector<Lanes>& operands) {
  const auto each = [&](auto operation) {
    Lanes result(operands[0].size());
    std::ranges::transform(operands[0], operands[1], result.begin(), operation);
    return result;
  };
  if (op == "+") return each(std::plus());
  if (op == "*") return each(std::multiplies());
  if (op == "-") return each(std::minus());
  if (op == "&") return each(std::bit_and());
  if (op == "|") return each(std::bit_or());
  if (op == "^") return each(std::bit_xor());
  if (op == "<") return each(std::less());
  if (op == "<=") return each(std::less_equal());
  if (op == ">") return each(std::greater());
  if (op == "==") return each(std::equal_to());
  if (op == "!=") return each(std::not_equal_to());
  if (op == "&&") return each(std::logical_and());
  if (op == "||") return each(std::logical_or());
  if (op == "<<") return each([](auto a, auto b) { return a << b % 32; });
  if (op == ">>") return each([](auto a, auto b) { return a >> b % 32; });
  if (op == "/") return each([](auto a, auto b) { return b != 0 ? a / b : 0; });
  if (op == "%") return each([](auto a, auto b) { return b != 0 ? a % b : 0; });
  if (op == "min") return each([](auto a, auto b) { return std::min(a, b); });
  Lanes chosen = operands[2];
  for (std::size_t lane = 0; lane < chosen.size(); ++lane) {
    if (operands[0][lane] != 0) chosen[lane] = operands[1][lane];
  }
  return chosen;
}

// One access to one word. For a matrix access, any invocation of the subgroup may have made it.
struct Touch {
  Mode mode;
  std::uint32_t lane;
  bool by_matrix;
  int step = 0;
  int releases = 0;
  int subgroup_phase = 0;
  std::uint32_t subgroup = 0;
};

struct Word {
  std::optional<std::uint32_t> value;
  std::vector<Touch> touches;  // The last write, and what followed it.
};

// How many barriers have ordered one kind of memory.
struct Phases {
  int releases = 0;  // Of the workgroup.
  int acquired = 0;  // So many of those.
  std::array<int, kSubgroups> subgroup = {};
};

class Model {
 public:
  explicit Model(Program& program)
      : program_(program), everyone_(Mask::Below(program.invocations())) {
    for (const auto& [name, value] : program.scalars)
      VariableNamed(name).assign(program.invocations(), value);
    for (const std::uint32_t lane : everyone_) {
      VariableNamed("gl_LocalInvocationIndex")[lane] = lane;
      VariableNamed("gl_SubgroupID")[lane] = VariableNamed("subgroup")[lane] =
          lane / program_.subgroup_size;
      VariableNamed("gl_SubgroupInvocationID")[lane] = lane % program_.subgroup_size;
    }
  }

  // Returns the invocations that reach the block's end. Throws a Fault.
  Mask Run(Block& block, Mask mask) {
    for (Statement& statement : block) {
      if (statement.dropped || mask.empty()) continue;
      path_.push_back(&statement);
      Require(++step_ < kMaxSteps);
      for (const Barrier& barrier : statement.barriers) Pass(barrier, mask);
      mask = Run(statement, mask);
      path_.pop_back();
    }
    return mask;
  }

 private:
  Mask SubgroupMask(std::uint32_t subgroup) const {
    const std::uint32_t size = program_.subgroup_size;
    return Mask::Below((subgroup + 1) * size) - Mask::Below(subgroup * size);
  }

  Lanes& VariableNamed(const std::string& name) {
    return variables_.try_emplace(name, program_.invocations()).first->second;
  }

  void Require(bool condition) const {
    if (!condition) throw Fault{path_};
  }

  Mask Run(Statement& statement, Mask mask) {
    switch (statement.kind) {
      case Kind::kPlain:
        for (const Expression& read : statement.reads) Evaluate(read, mask);
        for (const Access& access : statement.accesses) Perform(access, mask);
        if (!statement.variable.empty()) Assign(statement.variable, statement.value, mask);
        return mask;
      case Kind::kCall:
        for (const Expression& read : statement.reads) Evaluate(read, mask);
        Assign(statement.variable, statement.value, mask);
        Run(program_.functions[statement.callee].body, mask);
        return mask;
      case Kind::kIf: {
        const Mask taken = Where(statement.condition, mask);
        const Mask after = Run(statement.blocks[0], taken);
        const Mask others = mask - taken;
        return after | (statement.blocks.size() > 1 ? Run(statement.blocks[1], others) : others);
      }
      case Kind::kFor:
      case Kind::kDoWhile:
        return RunLoop(statement, mask);
      case Kind::kSwitch:
        return RunSwitch(statement, mask);
      case Kind::kSplit:
        Require(mask == everyone_);
        for (Phases& phases : phases_) ++phases.releases;
        Run(statement.blocks[0], mask);
        for (Phases& phases : phases_) phases.acquired = phases.releases;
        return mask;
      case Kind::kTurns:
        return RunTurns(statement, mask);
      case Kind::kBreak:
        broken_ |= mask;
        return {};
      case Kind::kContinue:
        continued_ |= mask;
        return {};
      case Kind::kReturn:
        break;
    }
    return {};
  }

  Mask RunLoop(Statement& loop, Mask mask) {
    const Mask outer_broken = std::exchange(broken_, {});
    const Mask outer_continued = std::exchange(continued_, {});
    if (!loop.resumes) Assign(loop.variable, loop.value, mask);
    for (int trip = 0; !mask.empty(); ++trip) {
      Require(trip <= kMaxTrips);
      const bool tests = trip > 0 || loop.kind == Kind::kFor;
      const Mask staying = tests ? Where(loop.condition, mask) : mask;
      broken_ |= mask - staying;
      mask = Run(loop.blocks[0], staying);
      mask |= std::exchange(continued_, {});
      Assign(loop.variable, loop.step, mask);
    }
    continued_ = outer_continued;
    return std::exchange(broken_, outer_broken);
  }

  Mask RunTurns(Statement& statement, Mask mask) {
    const Barrier handover = {"", Level::kWorkgroup, true, true};
    Pass(handover, mask);
    for (std::uint32_t turn = 0; turn < kSubgroups; ++turn) {
      Run(statement.blocks[0], Where(Apply(statement.value, "==", Constant(turn)), mask));
      Pass(handover, mask);
    }
    return mask;
  }

  Mask RunSwitch(Statement& statement, Mask mask) {
    const Mask outer_broken = std::exchange(broken_, {});
    const Lanes selector = Evaluate(statement.condition, mask);
    const std::size_t last = statement.blocks.size() - 1;
    Mask falling;
    for (std::size_t i = 0; i <= last; ++i) {
      for (const std::uint32_t lane : mask) {
        if (std::min<std::size_t>(selector[lane], last) == i) falling |= Mask::Only(lane);
      }
      falling = Run(statement.blocks[i], falling);
    }
    return falling | std::exchange(broken_, outer_broken);
  }

  Lanes Evaluate(const Expression& expression, Mask mask) {
    std::vector<Lanes> operands;
    operands.reserve(expression.operands.size());
    for (const Expression& inner : expression.operands) operands.push_back(Evaluate(inner, mask));
    if (expression.kind == Expression::Kind::kVariable) return variables_.at(expression.name);
    if (expression.kind == Expression::Kind::kOperator) return Calculate(expression.name, operands);
    Lanes result(program_.invocations());
    for (const std::uint32_t lane : mask) {
      if (expression.kind == Expression::Kind::kConstant) {
        result[lane] = expression.value;
      } else {
        const Word& word = Visit(expression.root, operands[0][lane], {Mode::kRead, lane, false});
        Require(word.value.has_value());
        result[lane] = *word.value;
      }
    }
    return result;
  }

  Mask Where(const Expression& condition, Mask mask) {
    const Lanes values = Evaluate(condition, mask);
    Mask chosen;
    for (const std::uint32_t lane : mask) {
      if (values[lane] != 0) chosen |= Mask::Only(lane);
    }
    return chosen;
  }

  void Assign(const std::string& name, const Expression& value, Mask mask) {
    const Lanes values = Evaluate(value, mask);
    Lanes& variable = VariableNamed(name);
    for (const std::uint32_t lane : mask) {
      variable[lane] = values[lane];
    }
  }

  // The subgroups that are active, which they must be as a whole.
  std::vector<std::uint32_t> WholeSubgroups(Mask mask) const {
    std::vector<std::uint32_t> subgroups;
    for (std::uint32_t subgroup = 0; subgroup < kSubgroups; ++subgroup) {
      if ((mask & SubgroupMask(subgroup)).empty()) continue;
      Require((mask & SubgroupMask(subgroup)) == SubgroupMask(subgroup));
      subgroups.push_back(subgroup);
    }
    return subgroups;
  }

  void Pass(const Barrier& barrier, Mask mask) {
    if (barrier.level == Level::kInvocation) return;
    Require(barrier.level != Level::kWorkgroup || mask == everyone_);
    const std::vector<std::uint32_t> subgroups = WholeSubgroups(mask);
    for (const bool shared : {false, true}) {
      if (!Orders(barrier, shared, program_)) continue;
      if (barrier.level == Level::kWorkgroup) phases_[shared].acquired = ++phases_[shared].releases;
      for (const std::uint32_t subgroup : subgroups) ++phases_[shared].subgroup[subgroup];
    }
  }

  void Perform(const Access& access, Mask mask) {
    const Lanes index = Evaluate(access.index, mask);
    const Lanes stride = Evaluate(access.stride.value_or(Constant(0)), mask);
    const Lanes value = Evaluate(access.value.value_or(Constant(0)), mask);
    const bool by_matrix = access.stride.has_value();
    if (by_matrix) mask = Leaders(access, index, stride, mask);
    for (const std::uint32_t lane : mask) {
      for (std::uint64_t line = 0; line < (by_matrix ? kTileLines : 1); ++line) {
        const std::uint64_t start = (index[lane] + line * stride[lane]) * access.view.element_words;
        for (std::uint64_t at = start; at < start + access.line_words; ++at) {
          Word& word = Visit(access.view.root, at, {access.mode, lane, by_matrix});
          if (access.mode == Mode::kRead) continue;
          word.value = access.value ? std::optional(value[lane]) : std::nullopt;
        }
      }
    }
  }

  // The first invocation of each subgroup that makes a matrix access, whose operands must be
  // uniform and aligned.
  Mask Leaders(const Access& access, const Lanes& index, const Lanes& stride, Mask mask) const {
    const std::uint32_t alignment = std::min(4U, access.line_words);
    Mask leaders;
    for (const std::uint32_t subgroup : WholeSubgroups(mask)) {
      const std::uint32_t leader = subgroup * program_.subgroup_size;
      for (const std::uint32_t lane : SubgroupMask(subgroup)) {
        Require(index[lane] == index[leader] && stride[lane] == stride[leader]);
      }
      Require((index[leader] | stride[leader]) * access.view.element_words % alignment == 0);
      leaders |= Mask::Only(leader);
    }
    return leaders;
  }

  bool Races(const Touch& first, const Touch& second, const Phases& phases) const {
    if (first.mode == second.mode && first.mode != Mode::kWrite) return false;
    if (first.releases < phases.acquired) return false;
    if (first.subgroup != second.subgroup) return true;
    if (first.subgroup_phase != second.subgroup_phase) return false;
    if (first.by_matrix != second.by_matrix) return true;
    if (!first.by_matrix) return first.lane != second.lane;
    return !program_.omits_subgroup_barriers || first.step == second.step;
  }

  Word& Visit(Root root, std::uint64_t index, Touch touch) {
    Require(index < WordsIn(root));
    const Phases& phases = phases_[IsShared(root)];
    touch.subgroup = touch.lane / program_.subgroup_size;
    touch.step = step_;
    touch.releases = phases.releases;
    touch.subgroup_phase = phases.subgroup[touch.subgroup];

    const auto [entry, is_new] = memory_[static_cast<std::size_t>(root)].try_emplace(index);
    Word& word = entry->second;
    if (is_new && root != Root::kStage && root != Root::kOtherStage) {
      word.value = InitialWord(root, static_cast<std::uint32_t>(index));
    }
    for (const Touch& earlier : word.touches) {
      if (!Races(earlier, touch, phases)) continue;
      const bool is_local = earlier.subgroup == touch.subgroup;
      throw Fault{path_, is_local ? Level::kSubgroup : Level::kWorkgroup, IsShared(root)};
    }
    std::erase_if(word.touches, [&](const Touch& earlier) {
      return touch.mode == Mode::kWrite ||
             (earlier.mode == touch.mode && earlier.lane == touch.lane &&
              earlier.by_matrix == touch.by_matrix);
    });
    word.touches.push_back(touch);
    return word;
  }

  Program& program_;
  const Mask everyone_;
  std::vector<Statement*> path_;
  int step_ = 0;
  Mask broken_;
  Mask continued_;
  std::map<std::string, Lanes> variables_;
  std::array<std::unordered_map<std::uint64_t, Word>, kRoots> memory_;
  std::array<Phases, 2> phases_;  // Of buffers, and of shared memory.
};

}  // namespace

std::optional<Fault> FindFault(Program& program) {
  try {
    Model(program).Run(program.functions.back().body, Mask::Below(program.invocations()));
  } catch (Fault& fault) {
    return std::move(fault);
  }
  return std::nullopt;
}

}  // namespace coopt::differential
