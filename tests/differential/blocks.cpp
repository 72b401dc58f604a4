#include "tests/differential/blocks.hpp"

#include <algorithm>
#include <utility>

#include "tests/differential/idioms.hpp"
#include "tests/differential/synchronization.hpp"

namespace coopt::differential {
namespace {

using Kind = Statement::Kind;

constexpr int kMaxDepth = 3;

}  // namespace

Scope Nested(Scope scope, Level level) {
  scope.level = level;
  ++scope.depth;
  return scope;
}

void Blocks::Fill(const Scope& scope, Block& block) {
  for (std::uint32_t count = 1 + random.Below(3); count > 0; --count) Add(scope, block);
}

void Blocks::Add(const Scope& scope, Block& block) {
  if (random.Percent(scope.depth >= kMaxDepth ? 0 : 55 - 20 * scope.depth)) {
    AddConstruct(scope, block);
  } else if (scope.depth > 0 && random.Percent(15)) {
    AddJump(scope, block);
  } else if (scope.level == Level::kInvocation || random.Percent(25)) {
    block.push_back(ScalarStatement(scope));
  } else {
    AddMatrixStatement(scope, block);
  }
}

Statement Blocks::ScalarStatement(const Scope& scope) {
  const std::uint32_t roll = random.Below(100);
  if (!scope.counters.empty() && random.Percent(35)) return statements.ExactFloats(scope);
  if (!scope.counters.empty() && program.has_narrow_buffer && random.Percent(60)) {
    return statements.Narrowing(scope);
  }
  if (roll < 35) return statements.ElementAccess(scope);
  if (roll < 55) return statements.Assignment(scope);
  if (roll < 75) return statements.ScalarWrite(scope, operands.AnyPlace(scope, true));
  if (roll < 85) return statements.ScalarRead(scope, operands.AnyPlace(scope, false));
  if (roll < 92) return statements.CellWrite(scope);
  return statements.AnyBarrier(scope);
}

void Blocks::AddMatrixStatement(const Scope& scope, Block& block) {
  const std::uint32_t roll = random.Below(100);
  if (roll < 20) {
    block.push_back(statements.Accumulate(scope, operands.AnyPlace(scope, false)));
  } else if (roll < 26) {
    block.push_back(statements.Load(scope, operands.AnyPlace(scope, false)));
  } else if (roll < 37) {
    block.push_back(statements.Store(scope, operands.AnyPlace(scope, true)));
  } else if (roll < 42) {
    block.push_back(statements.Output(scope));
  } else if (roll < 46) {
    block.push_back(statements.AnyBarrier(scope));
  } else if (roll < 48) {
    const Place a = operands.AnyPlace(scope, false);
    block.push_back(statements.MultiplyAdd(scope, a, operands.AnyPlace(scope, false)));
  } else if (roll < 50) {
    block.push_back(statements.GuardedIndex(scope));
  } else if (roll < 62 && MayHoldBarrier(scope.level)) {
    AddSynchronization(*this, scope, block);
  } else if (roll < 86) {
    AddAccessIdiom(*this, scope, block);
  } else if (roll < 94 && scope.callable > 0) {
    AddCall(scope, block);
  } else {
    block.push_back(statements.Arithmetic(scope));
  }
}

void Blocks::AddObstacle(const Scope& scope, const Place& place, Block& block) {
  const std::uint32_t roll = random.Below(100);
  const bool writable = place.view.root != Root::kSrc;
  if (roll < 20) {
    block.push_back(statements.AnyBarrier(scope));
  } else if (roll < 40 && writable) {
    block.push_back(statements.Store(scope, operands.Near(place, scope)));
  } else if (roll < 55 && writable) {
    block.push_back(statements.ScalarWrite(scope, place));
  } else if (roll < 62) {
    block.push_back(statements.Accumulate(scope, operands.Near(place, scope)));
  } else if (roll < 68) {
    block.push_back(statements.ScalarRead(scope, place));
  } else if (roll < 85) {
    Add(Nested(scope, scope.level), block);
  }
}

void Blocks::AddCall(const Scope& scope, Block& block) {
  const std::size_t callee = random.Below(scope.callable);
  if (function_levels_[callee] < scope.level) return;
  Statement call = {.kind = Kind::kCall, .level = scope.level, .callee = callee};
  call.variable = "n" + std::to_string(callee);
  call.value = operands.Small(scope, function_levels_[callee]);
  const std::string x = operands.Tile(scope, call);
  const std::string y = operands.Tile(scope, call);
  call.text =
      "helper" + std::to_string(callee) + "(" + x + ", " + y + ", " + Print(call.value) + ");";
  block.push_back(std::move(call));
}

void Blocks::AddJump(const Scope& scope, Block& block) {
  std::vector<Kind> jumps;
  if (scope.break_level == scope.level) jumps.insert(jumps.end(), 3, Kind::kBreak);
  if (scope.continue_level == scope.level) jumps.insert(jumps.end(), 3, Kind::kContinue);
  if (scope.return_level == scope.level) jumps.push_back(Kind::kReturn);
  if (jumps.empty()) return;
  Block taken;
  const Kind jump = random.Pick(jumps);
  if (jump == Kind::kReturn && scope.in_main) taken.push_back(statements.Output(scope));
  if (random.Percent(30)) Add(Nested(scope, scope.level), taken);
  taken.push_back({.kind = jump, .level = scope.level});
  block.push_back({.kind = Kind::kIf,
                   .level = scope.level,
                   .condition = operands.Condition(scope, scope.level),
                   .blocks = {std::move(taken)}});
}

Level Blocks::InnerLevel(const Scope& scope, std::uint32_t chance_of_divergence) {
  if (!random.Percent(chance_of_divergence)) return scope.level;
  return std::max(scope.level, random.Pick({Level::kSubgroup, Level::kInvocation}));
}

void Blocks::AddConstruct(const Scope& scope, Block& block) {
  const BodyMaker fill = [&](const Scope& inner, Block& body) { Fill(inner, body); };
  const std::uint32_t roll = random.Below(scope.level == Level::kInvocation ? 72 : 110);
  if (roll < 30) {
    block.push_back(If(scope, InnerLevel(scope, 50), fill));
  } else if (roll < 64) {
    const Level level = InnerLevel(scope, 25);
    block.push_back(Loop(scope, level, Bound(scope, level), fill));
  } else if (roll < 72) {
    block.push_back(Switch(scope));
  } else {
    AddLoopIdiom(*this, scope, block);
  }
}

Statement Blocks::If(const Scope& scope, Level level, const BodyMaker& make_body) {
  Statement branch = {.kind = Kind::kIf, .level = scope.level};
  branch.condition = operands.Condition(scope, level);
  make_body(Nested(scope, level), branch.blocks.emplace_back());
  if (random.Percent(35)) Fill(Nested(scope, level), branch.blocks.emplace_back());
  return branch;
}

Statement Blocks::Switch(const Scope& scope) {
  Scope inner = Nested(scope, InnerLevel(scope, 35));
  inner.break_level = inner.level;
  Statement choice = {.kind = Kind::kSwitch, .level = scope.level};
  choice.condition = operands.Small(scope, inner.level);
  choice.blocks.resize(2 + random.Below(2));
  for (Block& body : choice.blocks) {
    Add(inner, body);
    // Invocations that meet by falling through need not be converged.
    if (inner.level == Level::kInvocation || random.Percent(75)) {
      body.push_back({.kind = Kind::kBreak, .level = inner.level});
    }
  }
  return choice;
}

Expression Blocks::Bound(const Scope& scope, Level level) {
  if (random.Percent(40)) return Constant(random.Pick({0U, 1U, 2U, 2U, 3U, 3U}));
  if (random.Percent(55)) return Variable(random.Pick({"rows", "columns", "three"}));
  return operands.Small(scope, level);
}

Statement Blocks::Loop(const Scope& scope, Level level, const Expression& bound,
                       const BodyMaker& make_body) {
  Statement loop = {.kind = random.Percent(85) ? Kind::kFor : Kind::kDoWhile, .level = scope.level};
  loop.variable = NewName("i");
  const Expression counter = Variable(loop.variable);
  if (loop.kind == Kind::kFor && random.Percent(12)) {
    loop.value = bound;
    loop.condition = Apply(counter, random.Pick({">", "!="}), Constant(0));
    loop.step = Apply(counter, "-", Constant(1));
  } else {
    loop.value = Constant(random.Percent(85) ? 0 : 1);
    loop.condition = Apply(counter, random.Percent(88) ? "<" : "<=", bound);
    loop.step = Apply(counter, "+", Constant(random.Percent(88) ? 1 : 2));
  }
  return Complete(std::move(loop), scope, level, make_body);
}

Statement Blocks::CountedLoop(const Scope& scope, const Expression& bound,
                              const BodyMaker& make_body) {
  Statement loop = {.kind = Kind::kFor, .level = scope.level, .variable = NewName("i")};
  loop.condition = Apply(Variable(loop.variable), "<", bound);
  loop.step = Apply(Variable(loop.variable), "+", Constant(1));
  return Complete(std::move(loop), scope, scope.level, make_body);
}

Statement Blocks::Complete(Statement loop, const Scope& scope, Level level,
                           const BodyMaker& make_body) {
  loop.text = random.Pick({"", "", "[[unroll]] ", "[[unroll]] ", "[[dont_unroll]] "});
  Scope inner = Nested(scope, level);
  inner.break_level = inner.continue_level = level;
  inner.scalars.push_back({loop.variable, level});
  inner.counters.push_back(loop.variable);
  make_body(inner, loop.blocks.emplace_back());
  if (program.has_narrow_buffer && random.Percent(40)) {
    loop.blocks[0].push_back(statements.Narrowing(inner));
  }
  // One at the very end becomes a conditional branch to the continue target.
  if (program.dialect.bare_jumps && random.Percent(20)) AddJump(inner, loop.blocks[0]);
  return loop;
}

std::string Blocks::NewScalar() {
  std::string name = NewName("k");
  program.scalars[name] = 0;
  locals_ += "  uint " + name + " = 0;\n";
  return name;
}

std::string Blocks::NewTile(const std::string& type) {
  std::string name = NewName("m");
  locals_ += "  " + type + " " + name + " = " + type + "(1);\n";
  return name;
}

std::string Blocks::NewTiles(const std::string& type, const Expression& length) {
  std::string name = NewName("m");
  const char* fill = random.Percent(60) ? "(0);\n" : "(1);\n";
  locals_ += "  " + type + " " + name + "[" + Print(length) +
             "];\n  [[unroll]] for (uint r = 0; r < " + Print(length) + "; r++) " + name +
             "[r] = " + type + fill;
  return name;
}

void Blocks::Finish(Function function, Level level) {
  function.opening += std::exchange(locals_, {});
  program.functions.push_back(std::move(function));
  function_levels_.push_back(level);
}

}  // namespace coopt::differential
