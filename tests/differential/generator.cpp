#include "tests/differential/generator.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "tests/differential/simulator.hpp"
#include "tests/differential/statements.hpp"

namespace coopt::differential {
namespace {

using Kind = Statement::Kind;
using BodyMaker = std::function<void(const Scope&, Block&)>;

constexpr int kMaxDepth = 3;

// Adds a barrier that orders the race, or else drops the statement at fault.
void Mend(const Fault& fault, Random& random) {
  if (fault.race) {
    const auto orders = [&](const Barrier& barrier) {
      return barrier.level <= *fault.race &&
             (fault.in_shared_memory ? barrier.orders_shared : barrier.orders_buffers);
    };
    const auto host = std::find_if(fault.path.rbegin(), fault.path.rend(),
                                   [&](const Statement* at) { return MayHoldBarrier(at->level); });
    if (host != fault.path.rend() && std::ranges::none_of((*host)->barriers, orders)) {
      const Level level = random.Percent(25) ? Level::kWorkgroup : *fault.race;
      std::vector<Barrier> choices = Barriers();
      std::erase_if(choices, [&](const Barrier& it) { return it.level != level || !orders(it); });
      (*host)->barriers.push_back(random.Pick(choices));
      return;
    }
  }
  fault.path.back()->dropped = true;
}

// Few views make many conflicts.
std::vector<View> ChooseViews(Random& random, bool shared_blocks, Program& program) {
  program.binds_work_twice = random.Percent(12);
  program.has_address_of_work = random.Percent(15);
  std::vector<View> all = {{"stage", Root::kStage},
                           {"stage", Root::kStage},
                           {"other_stage", shared_blocks ? Root::kStage : Root::kOtherStage},
                           {"work", Root::kWork},
                           {"wide_work", Root::kWork, 4},
                           {"spare", program.binds_work_twice ? Root::kWork : Root::kSpare}};
  if (shared_blocks) all.push_back({"wide_stage", Root::kStage, 4});
  std::vector<View> views(2 + random.Below(3));
  for (View& view : views) view = random.Pick(all);
  if (program.binds_work_twice || program.has_address_of_work) views[0] = {"work", Root::kWork};
  if (program.binds_work_twice) views.push_back({"spare", Root::kWork});
  if (program.has_address_of_work) views.push_back({"far.at", Root::kWork});
  return views;
}

class Generator {
 public:
  explicit Generator(std::uint32_t seed)
      : random_(seed),
        shared_blocks_(random_.Percent(20)),
        views_(ChooseViews(random_, shared_blocks_, program_)),
        operands_(random_, views_),
        statements_(random_, operands_) {}

  Program Run() {
    Declare();
    for (std::uint32_t helpers = random_.Pick({0U, 0U, 1U, 2U}); helpers > 0; --helpers)
      AddHelper();
    AddMain();
    while (const std::optional<Fault> fault = FindFault(program_)) Mend(*fault, random_);
    return std::move(program_);
  }

 private:
  void Declare() {
    program_.omits_subgroup_barriers = random_.Percent(30);
    program_.specializations = {{0, random_.Pick({0U, 1U, 3U, 3U})}, {1, random_.Pick({2U, 3U})}};
    program_.scalars = {{"three", kPushConstants[0]},
                        {"zero", kPushConstants[1]},
                        {"one", kPushConstants[2]},
                        {"five", kPushConstants[3]},
                        {"rows", program_.specializations[0]},
                        {"columns", program_.specializations[1]},
                        {"outputs", 0},
                        {"global", 1},
                        {"varied", 0},
                        {"agreed", 2},
                        {"mine", 0}};
    std::string coherent = random_.Pick({"workgroupcoherent", "queuefamilycoherent"});
    if (random_.Percent(5)) coherent = "volatile";
    if (program_.omits_subgroup_barriers && random_.Percent(50)) coherent.clear();
    program_.declarations =
        "#version 450\n#extension GL_GOOGLE_include_directive : require\n#define COHERENT " +
        coherent + (shared_blocks_ ? "\n#define SHARED_BLOCKS" : "") +
        (program_.has_address_of_work ? "\n#define ADDRESS" : "") +
        "\n#include \"differential/prelude.glsl\"\n";
    // For a struct in an included file, glslang's debug information does not validate.
    program_.declarations += "struct Pair { Tile first; uint weight; Tile rest[2]; };\n";

    globals_.scalars = {{"gl_SubgroupID", Level::kSubgroup},
                        {"gl_SubgroupInvocationID", Level::kInvocation},
                        {"global", Level::kWorkgroup, true},
                        {"varied", Level::kInvocation, true}};
    for (const char* name : {"three", "zero", "one", "five", "rows", "columns"}) {
      globals_.scalars.push_back({name, Level::kWorkgroup});
    }
    if (random_.Percent(25)) globals_.tiles.push_back({"kept"});
  }

  void AddHelper() {
    const std::size_t number = program_.functions.size();
    const std::string parameter = "n" + std::to_string(number);
    Scope scope = globals_;
    scope.level = scope.return_level = random_.Pick({Level::kWorkgroup, Level::kSubgroup});
    scope.depth = 1;
    scope.callable = number;
    scope.scalars.push_back({parameter, scope.level});
    scope.tiles.insert(scope.tiles.end(), {{"x"}, {"x"}, {"y"}});
    Function helper = {"void helper" + std::to_string(number) + "(inout Tile x, Tile y, uint " +
                       parameter + ") {\n"};
    Fill(scope, helper.body);
    program_.functions.push_back(std::move(helper));
    helper_levels_.push_back(scope.level);
  }

  // Declares main's variables, gives each a value, and returns the names of their tiles.
  std::vector<std::string> DeclareLocals(Scope& scope, std::string& opening) {
    opening += "  uint agreed = 2, mine = 0;\n  Tile t0, t1;\n";
    scope.scalars.push_back({"agreed", Level::kWorkgroup, true});
    scope.scalars.push_back({"mine", Level::kSubgroup, true});
    std::vector<std::string> names = {"t0", "t1"};
    if (!scope.tiles.empty()) names.emplace_back("kept");
    scope.tiles.insert(scope.tiles.end(), {{"t0"}, {"t1"}});
    const std::uint32_t aggregate = random_.Below(5);
    if (aggregate == 0) {
      opening += "  Pair pair;\n";
      scope.tiles.insert(scope.tiles.end(), {{"pair.first"}, {"pair.rest", Constant(2)}});
      names.insert(names.end(), {"pair.first", "pair.rest[0]", "pair.rest[1]"});
    } else if (aggregate <= 2) {
      const Expression length = aggregate == 1 ? Constant(3) : Variable("columns");
      opening += "  Tile row[" + Print(length) + "];\n  [[unroll]] for (uint r = 0; r < " +
                 Print(length) + "; r++) row[r] = Tile(r + 7u);\n";
      scope.tiles.insert(scope.tiles.end(), 2, {"row", length});
      names.insert(names.end(), {"row[0]", "row[1]", "row[" + Print(length) + " - 1u]"});
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i].starts_with("row")) continue;
      opening += "  " + (random_.Percent(i == 0 ? 80 : 20)
                             ? "coopMatLoad(" + names[i] + ", src, " + std::to_string(64 * i) +
                                   " + gl_SubgroupID * 512, 8, ROWS);\n"
                             : names[i] + " = Tile(" + std::to_string(i + 1) + "u);\n");
    }
    return names;
  }

  void AddMain() {
    Scope scope = globals_;
    scope.in_main = true;
    scope.callable = program_.functions.size();
    Function main = {
        "void main() {\n  EACH_WORD { stage[s] = src[s + 1024];" +
        std::string(shared_blocks_ ? "" : " other_stage[s] = src[s + 1536];") +
        " }\n  if (gl_LocalInvocationIndex < 4) shared_cells[gl_LocalInvocationIndex] = "
        "gl_LocalInvocationIndex;\n  barrier();\n"};
    const std::vector<std::string> tiles = DeclareLocals(scope, main.opening);
    for (std::uint32_t count = 2 + random_.Below(4); count > 0; --count) Add(scope, main.body);

    const bool subgroups_part = random_.Percent(15);
    if (subgroups_part) {
      scope.level = scope.return_level = Level::kSubgroup;
      Fill(scope, main.body);
      AddJump(scope, main.body);
    }
    // One output for all tiles keeps the shader quick to compile.
    std::string sum = tiles[0];
    for (std::size_t i = 1; i < tiles.size(); ++i) {
      sum += " + " + tiles[i] + " * " + std::to_string(2 * i + 1) + "u";
    }
    main.body.push_back(statements_.Output(scope, sum));
    main.body.push_back(statements_.Plain(scope, "dst[gl_LocalInvocationIndex] = sink;"));
    if (!subgroups_part && random_.Percent(60)) {
      main.body.push_back(statements_.Plain(
          scope, "barrier(); EACH_WORD dst[512 + s] = stage[s] + 3u * other_stage[s];"));
    }
    program_.functions.push_back(std::move(main));
  }

  void Fill(const Scope& scope, Block& block) {
    for (std::uint32_t count = 1 + random_.Below(3); count > 0; --count) Add(scope, block);
  }

  void Add(const Scope& scope, Block& block) {
    if (random_.Percent(scope.depth >= kMaxDepth ? 0 : 55 - 20 * scope.depth)) {
      AddConstruct(scope, block);
    } else if (scope.depth > 0 && random_.Percent(15)) {
      AddJump(scope, block);
    } else if (scope.level == Level::kInvocation || random_.Percent(25)) {
      block.push_back(ScalarStatement(scope));
    } else {
      AddMatrixStatement(scope, block);
    }
  }

  Statement ScalarStatement(const Scope& scope) {
    const std::uint32_t roll = random_.Below(100);
    if (!scope.counters.empty() && random_.Percent(35)) return statements_.ExactFloats(scope);
    if (roll < 35) return statements_.ElementAccess(scope);
    if (roll < 55) return statements_.Assignment(scope);
    if (roll < 75) return statements_.ScalarWrite(scope, operands_.AnyPlace(scope, true));
    if (roll < 85) return statements_.ScalarRead(scope, operands_.AnyPlace(scope, false));
    if (roll < 92) return statements_.CellWrite(scope);
    return statements_.AnyBarrier(scope);
  }

  void AddMatrixStatement(const Scope& scope, Block& block) {
    const std::uint32_t roll = random_.Below(100);
    if (roll < 25) {
      block.push_back(statements_.Accumulate(scope, operands_.AnyPlace(scope, false)));
    } else if (roll < 32) {
      block.push_back(statements_.Load(scope, operands_.AnyPlace(scope, false)));
    } else if (roll < 46) {
      block.push_back(statements_.Store(scope, operands_.AnyPlace(scope, true)));
    } else if (roll < 52) {
      block.push_back(statements_.Output(scope));
    } else if (roll < 57) {
      block.push_back(statements_.AnyBarrier(scope));
    } else if (roll < 59) {
      const Place a = operands_.AnyPlace(scope, false);
      block.push_back(statements_.MultiplyAdd(scope, a, operands_.AnyPlace(scope, false)));
    } else if (roll < 66 && scope.in_main && MayHoldBarrier(scope.level)) {
      AddTwoProducts(scope, block);
    } else if (roll < 69) {
      AddJoin(scope, block);
    } else if (roll < 85) {
      AddTwoAccesses(scope, block);
    } else if (roll < 93 && scope.callable > 0) {
      AddCall(scope, block);
    } else {
      block.push_back(statements_.Arithmetic(scope));
    }
  }

  // Something that may or may not stand in the way of keeping the place's tile in registers.
  void AddObstacle(const Scope& scope, const Place& place, Block& block) {
    const std::uint32_t roll = random_.Below(100);
    const bool writable = place.view.root != Root::kSrc;
    if (roll < 20) {
      block.push_back(statements_.AnyBarrier(scope));
    } else if (roll < 40 && writable) {
      block.push_back(statements_.Store(scope, operands_.Near(place, scope)));
    } else if (roll < 55 && writable) {
      block.push_back(statements_.ScalarWrite(scope, place));
    } else if (roll < 62) {
      block.push_back(statements_.Accumulate(scope, operands_.Near(place, scope)));
    } else if (roll < 68) {
      block.push_back(statements_.ScalarRead(scope, place));
    } else if (roll < 85) {
      Add(Nested(scope, scope.level), block);
    }
  }

  // A duplicate load, a load of what was stored, a store over a store, or a store after a load.
  void AddTwoAccesses(const Scope& scope, Block& block) {
    const bool stores_first = random_.Percent(45);
    const bool stores_last = random_.Percent(stores_first ? 50 : 15);
    const Place place = operands_.AnyPlace(scope, stores_first || stores_last);
    const auto access = [&](bool stores) {
      return stores ? statements_.Store(scope, place) : statements_.Accumulate(scope, place);
    };
    block.push_back(access(stores_first));
    AddObstacle(scope, place, block);
    block.push_back(access(stores_last));
  }

  // Both arms of an `if` have the tile that is loaded after it.
  void AddJoin(const Scope& scope, Block& block) {
    const Place place = operands_.AnyPlace(scope, random_.Percent(50));
    const Scope inner = Nested(scope, std::min(InnerLevel(scope, 30), Level::kSubgroup));
    Statement branch = {.kind = Kind::kIf, .level = scope.level, .blocks = {{}, {}}};
    branch.condition = operands_.Condition(scope, inner.level);
    for (Block& arm : branch.blocks) {
      const bool stores = place.view.root != Root::kSrc && random_.Percent(40);
      arm.push_back(stores ? statements_.Store(inner, place)
                           : statements_.Accumulate(inner, place));
      if (random_.Percent(25)) AddObstacle(inner, place, arm);
    }
    block.push_back(std::move(branch));
    block.push_back(statements_.Accumulate(scope, place));
  }

  // Two multiply-adds with a tile in common, on either side of a barrier.
  void AddTwoProducts(const Scope& scope, Block& block) {
    Place common = operands_.AnyPlace(scope, true);
    if (random_.Percent(70)) common.view = {"stage", Root::kStage};
    for (const char* sum : {"t0", "t1"}) {
      Scope only_sum = scope;
      only_sum.tiles = {{sum}};
      block.push_back(statements_.MultiplyAdd(only_sum, common, operands_.AnyPlace(scope, false)));
      if (sum[1] != '0') break;
      block.push_back({.level = scope.level, .barriers = {Barriers()[0]}});
      if (random_.Percent(30)) AddObstacle(scope, common, block);
    }
  }

  void AddCall(const Scope& scope, Block& block) {
    const std::size_t callee = random_.Below(scope.callable);
    if (helper_levels_[callee] < scope.level) return;
    Statement call = {.kind = Kind::kCall, .level = scope.level, .callee = callee};
    call.variable = "n" + std::to_string(callee);
    call.value = operands_.Small(scope, helper_levels_[callee]);
    const std::string x = operands_.Tile(scope, call);
    const std::string y = operands_.Tile(scope, call);
    call.text =
        "helper" + std::to_string(callee) + "(" + x + ", " + y + ", " + Print(call.value) + ");";
    block.push_back(std::move(call));
  }

  void AddJump(const Scope& scope, Block& block) {
    std::vector<Kind> jumps;
    if (scope.break_level == scope.level) jumps.insert(jumps.end(), 3, Kind::kBreak);
    if (scope.continue_level == scope.level) jumps.insert(jumps.end(), 3, Kind::kContinue);
    if (scope.return_level == scope.level) jumps.push_back(Kind::kReturn);
    if (jumps.empty()) return;
    Block taken;
    const Kind jump = random_.Pick(jumps);
    if (jump == Kind::kReturn && scope.in_main) taken.push_back(statements_.Output(scope));
    if (random_.Percent(30)) Add(Nested(scope, scope.level), taken);
    taken.push_back({.kind = jump, .level = scope.level});
    block.push_back({.kind = Kind::kIf,
                     .level = scope.level,
                     .condition = operands_.Condition(scope, scope.level),
                     .blocks = {std::move(taken)}});
  }

  static Scope Nested(Scope scope, Level level) {
    scope.level = level;
    ++scope.depth;
    return scope;
  }

  Level InnerLevel(const Scope& scope, std::uint32_t chance_of_divergence) {
    if (!random_.Percent(chance_of_divergence)) return scope.level;
    return std::max(scope.level, random_.Pick({Level::kSubgroup, Level::kInvocation}));
  }

  void AddConstruct(const Scope& scope, Block& block) {
    const BodyMaker fill = [&](const Scope& inner, Block& body) { Fill(inner, body); };
    const std::uint32_t roll = random_.Below(scope.level == Level::kInvocation ? 72 : 100);
    if (roll < 30) {
      block.push_back(If(scope, InnerLevel(scope, 50), fill));
    } else if (roll < 64) {
      const Level level = InnerLevel(scope, 25);
      block.push_back(Loop(scope, level, Bound(scope, level), fill));
    } else if (roll < 72) {
      block.push_back(Switch(scope));
    } else if (roll < 88) {
      AddAccumulatorLoop(scope, block);
    } else {
      AddTileNest(scope, block);
    }
  }

  Statement If(const Scope& scope, Level level, const BodyMaker& make_body) {
    Statement branch = {.kind = Kind::kIf, .level = scope.level};
    branch.condition = operands_.Condition(scope, level);
    make_body(Nested(scope, level), branch.blocks.emplace_back());
    if (random_.Percent(35)) Fill(Nested(scope, level), branch.blocks.emplace_back());
    return branch;
  }

  Statement Switch(const Scope& scope) {
    Scope inner = Nested(scope, InnerLevel(scope, 35));
    inner.break_level = inner.level;
    Statement choice = {.kind = Kind::kSwitch, .level = scope.level};
    choice.condition = operands_.Small(scope, inner.level);
    choice.blocks.resize(2 + random_.Below(2));
    for (Block& body : choice.blocks) {
      Add(inner, body);
      // Invocations that meet by falling through need not be converged.
      if (inner.level == Level::kInvocation || random_.Percent(75)) {
        body.push_back({.kind = Kind::kBreak, .level = inner.level});
      }
    }
    return choice;
  }

  Expression Bound(const Scope& scope, Level level) {
    if (random_.Percent(40)) return Constant(random_.Pick({0U, 1U, 2U, 2U, 3U, 3U}));
    if (random_.Percent(55)) return Variable(random_.Pick({"rows", "columns", "three"}));
    return operands_.Small(scope, level);
  }

  Statement Loop(const Scope& scope, Level level, const Expression& bound,
                 const BodyMaker& make_body) {
    Statement loop = {.kind = random_.Percent(85) ? Kind::kFor : Kind::kDoWhile,
                      .level = scope.level};
    loop.text = random_.Pick({"", "", "[[unroll]] ", "[[unroll]] ", "[[dont_unroll]] "});
    loop.variable = "i" + std::to_string(loops_++);
    const Expression counter = Variable(loop.variable);
    if (loop.kind == Kind::kFor && random_.Percent(12)) {
      loop.value = bound;
      loop.condition = Apply(counter, random_.Pick({">", "!="}), Constant(0));
      loop.step = Apply(counter, "-", Constant(1));
    } else {
      loop.value = Constant(random_.Percent(85) ? 0 : 1);
      loop.condition = Apply(counter, random_.Percent(88) ? "<" : "<=", bound);
      loop.step = Apply(counter, "+", Constant(random_.Percent(88) ? 1 : 2));
    }
    Scope inner = Nested(scope, level);
    inner.break_level = inner.continue_level = level;
    inner.scalars.push_back({loop.variable, level});
    inner.counters.push_back(loop.variable);
    make_body(inner, loop.blocks.emplace_back());
    return loop;
  }

  // A tile that lives in memory, and is loaded, changed and stored on each trip or on some.
  void AddAccumulatorLoop(const Scope& scope, Block& block) {
    const Place slot = operands_.NewPlace(scope, true);
    const BodyMaker update = [&](const Scope& inner, Block& body) {
      const std::string sum = inner.in_main ? "t0" : "y";
      Scope only_sum = inner;
      only_sum.tiles = {{sum}};
      body.push_back(statements_.Load(inner, slot, sum));
      body.push_back(statements_.Accumulate(only_sum, operands_.NewPlace(inner, false)));
      if (random_.Percent(20)) AddJump(inner, body);
      body.push_back(statements_.Store(inner, slot, sum));
    };
    if (random_.Percent(60)) block.push_back(statements_.Store(scope, slot));
    const Expression bound = Bound(scope, scope.level);
    block.push_back(Loop(scope, scope.level, bound, [&](const Scope& inner, Block& body) {
      if (random_.Percent(30)) {
        body.push_back(If(inner, std::min(InnerLevel(inner, 30), Level::kSubgroup), update));
      } else {
        update(inner, body);
      }
      if (random_.Percent(45)) AddObstacle(inner, slot, body);
    }));
    if (random_.Percent(70)) block.push_back(statements_.Accumulate(scope, slot));
  }

  // As in a matrix product, each row reloads the same sequence of tiles.
  void AddTileNest(const Scope& scope, Block& block) {
    const Place first = operands_.NewPlace(scope, false);
    const BodyMaker column = [&](const Scope& inner, Block& body) {
      Place tile = first;
      tile.terms.emplace_back(Variable(inner.counters.back()), 64);
      if (random_.Percent(20)) AddJump(inner, body);
      body.push_back(statements_.Accumulate(inner, tile));
      if (random_.Percent(20)) AddObstacle(inner, tile, body);
    };
    const BodyMaker row = [&](const Scope& inner, Block& body) {
      const Expression bound =
          random_.Percent(70) ? Variable("columns") : Bound(inner, inner.level);
      body.push_back(Loop(inner, inner.level, bound, column));
      if (random_.Percent(30)) AddObstacle(inner, first, body);
    };
    const Expression bound = random_.Percent(60) ? Variable("rows") : Bound(scope, scope.level);
    block.push_back(Loop(scope, scope.level, bound, row));
  }

  Random random_;
  Program program_;
  bool shared_blocks_;
  std::vector<View> views_;
  Operands operands_;
  Statements statements_;
  Scope globals_;
  std::vector<Level> helper_levels_;
  int loops_ = 0;
};

}  // namespace

Program Generate(std::uint32_t seed) { return Generator(seed).Run(); }

}  // namespace coopt::differential
