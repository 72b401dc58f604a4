#include "tests/differential/idioms.hpp"

#include <algorithm>
#include <utility>

#include "tests/differential/synchronization.hpp"

namespace coopt::differential {
namespace {

using Kind = Statement::Kind;

class Idioms {
 public:
  explicit Idioms(Blocks& blocks)
      : blocks_(blocks),
        random_(blocks.random),
        operands_(blocks.operands),
        statements_(blocks.statements) {}

  // A duplicate load, a load of what was stored, a store over a store, or a store after a load. The
  // second place may only look like the first.
  void AddTwoAccesses(const Scope& scope, Block& block) {
    const bool stores_first = random_.Percent(55);
    const bool stores_last = random_.Percent(stores_first ? 60 : 15);
    Place place = operands_.AnyPlace(scope, stores_first || stores_last);
    const auto access = [&](bool stores) {
      return stores ? statements_.Store(scope, place) : statements_.Accumulate(scope, place);
    };
    block.push_back(access(stores_first));
    if (random_.Percent(70)) blocks_.AddObstacle(scope, place, block);
    if (random_.Percent(25)) place = operands_.Near(place, scope);
    block.push_back(access(stores_last));
  }

  // A stored tile is stored again, or loaded, on all of the ways that follow or on some.
  void AddSecondTouch(const Scope& scope, Block& block) {
    const Place place = operands_.NewPlace(scope, true);
    const bool stores = random_.Percent(70);
    const BodyMaker touch = [&](const Scope& inner, Block& body) {
      body.push_back(stores ? statements_.Store(inner, place)
                            : statements_.Accumulate(inner, place));
    };
    block.push_back(statements_.Store(scope, place));
    if (random_.Percent(40)) blocks_.AddObstacle(scope, place, block);
    if (random_.Percent(15)) blocks_.AddJump(scope, block);
    block.push_back(statements_.Arithmetic(scope));
    if (random_.Percent(70)) return touch(scope, block);
    block.push_back(statements_.BarrierFor(scope, place.view, Level::kSubgroup));
    const Scope inner = Nested(scope, std::min(blocks_.InnerLevel(scope, 30), Level::kSubgroup));
    Statement branch = {.kind = Kind::kIf, .level = scope.level};
    branch.condition = operands_.Condition(scope, inner.level);
    touch(inner, branch.blocks.emplace_back());
    if (random_.Percent(70)) touch(inner, branch.blocks.emplace_back());
    block.push_back(std::move(branch));
  }

  // Both arms of an `if` have the tile that is loaded after it.
  void AddJoin(const Scope& scope, Block& block) {
    const Place place = operands_.AnyPlace(scope, random_.Percent(50));
    const Scope inner = Nested(scope, std::min(blocks_.InnerLevel(scope, 30), Level::kSubgroup));
    Statement branch = {.kind = Kind::kIf, .level = scope.level, .blocks = {{}, {}}};
    branch.condition = operands_.Condition(scope, inner.level);
    for (Block& arm : branch.blocks) {
      const bool stores = place.view.root != Root::kSrc && random_.Percent(40);
      arm.push_back(stores ? statements_.Store(inner, place)
                           : statements_.Accumulate(inner, place));
      if (random_.Percent(25)) blocks_.AddObstacle(inner, place, arm);
    }
    block.push_back(std::move(branch));
    block.push_back(statements_.Accumulate(scope, place));
  }

  // One tile is used under a guard, and again under the same guard.
  void AddRepeatedGuard(const Scope& scope, Block& block) {
    const Place place = operands_.AnyPlace(scope, false);
    const Scope inner = Nested(scope, std::min(blocks_.InnerLevel(scope, 30), Level::kSubgroup));
    const Expression guard = operands_.Condition(scope, inner.level);
    const auto add = [&](bool stores) {
      Statement access =
          stores ? statements_.Store(inner, place) : statements_.Accumulate(inner, place);
      block.push_back({.kind = Kind::kIf,
                       .level = scope.level,
                       .condition = guard,
                       .blocks = {{std::move(access)}}});
    };
    add(place.view.root != Root::kSrc && random_.Percent(25));
    if (random_.Percent(30)) block.push_back(statements_.Assignment(scope));
    blocks_.AddObstacle(scope, place, block);
    add(false);
  }

  // Multiply-adds with a tile in common, and barriers between them. Each loads its operands on
  // either side of the barrier before it, and the tile may be overwritten at the end.
  void AddProducts(const Scope& scope, Block& block) {
    Place common = operands_.AnyPlace(scope, true);
    if (random_.Percent(70)) common.view = {"stage", Root::kStage};
    const bool is_left = random_.Percent(50);
    const std::uint32_t count = random_.Pick({2U, 2U, 3U});
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::string a = blocks_.NewTile("BytesA");
      const std::string b = blocks_.NewTile("BytesB");
      const Place other = operands_.AnyPlace(scope, false);
      Block late;
      (random_.Percent(50) ? block : late)
          .push_back(statements_.LoadOperand(scope, common, is_left ? a : b));
      (random_.Percent(25) ? block : late)
          .push_back(statements_.LoadOperand(scope, other, is_left ? b : a));
      if (i > 0) {
        const Level level = random_.Pick({Level::kWorkgroup, Level::kWorkgroup, Level::kSubgroup});
        block.push_back(statements_.BarrierFor(scope, common.view, level));
        if (random_.Percent(20)) blocks_.AddObstacle(scope, common, block);
      }
      block.insert(block.end(), late.begin(), late.end());
      // The third continues either chain.
      const std::uint32_t chain = i < 2 ? i : random_.Below(2);
      const std::string sum = std::array{"t0", "t1", "x", "y"}[(scope.in_main ? 0 : 2) + chain];
      block.push_back(
          statements_.Plain(scope, sum + " = coopMatMulAdd(" + a + ", " + b + ", " + sum + ");"));
    }
    if (random_.Percent(50)) {
      block.push_back(random_.Percent(50) ? statements_.Store(scope, common)
                                          : statements_.ScalarWrite(scope, common));
    }
  }

  // A tile that lives in memory, and is loaded, changed and stored on each trip or on some.
  void AddAccumulatorLoop(const Scope& scope, Block& block) {
    const Place slot = operands_.NewPlace(scope, true);
    const bool reloads = random_.Percent(75);
    const BodyMaker update = [&](const Scope& inner, Block& body) {
      const std::string sum = inner.in_main ? "t0" : "y";
      Scope only_sum = inner;
      only_sum.tiles = {{sum}};
      if (reloads) body.push_back(statements_.Load(inner, slot, sum));
      body.push_back(statements_.Accumulate(only_sum, operands_.NewPlace(inner, false)));
      if (random_.Percent(20)) blocks_.AddJump(inner, body);
      body.push_back(statements_.Store(inner, slot, sum));
    };
    if (random_.Percent(60)) block.push_back(statements_.Store(scope, slot));
    const Expression bound = blocks_.Bound(scope, scope.level);
    block.push_back(blocks_.Loop(scope, scope.level, bound, [&](const Scope& inner, Block& body) {
      if (random_.Percent(30)) {
        body.push_back(
            blocks_.If(inner, std::min(blocks_.InnerLevel(inner, 30), Level::kSubgroup), update));
      } else {
        update(inner, body);
      }
      if (random_.Percent(50)) {
        body.push_back(statements_.BarrierFor(inner, slot.view, Level::kSubgroup));
      }
      if (random_.Percent(35)) blocks_.AddObstacle(inner, slot, body);
    }));
    if (random_.Percent(25)) return;
    // Often by a read that the last value of the tile cannot serve.
    Place after = random_.Percent(80) ? slot : operands_.Near(slot, scope);
    if (random_.Percent(35)) after.column_major = !after.column_major;
    block.push_back(random_.Percent(80) ? statements_.Accumulate(scope, after)
                                        : statements_.ScalarRead(scope, after));
  }

  // As in a matrix product, each row reloads the same sequence of tiles.
  void AddTileNest(const Scope& scope, Block& block) {
    const Place first = operands_.NewPlace(scope, false);
    const BodyMaker column = [&](const Scope& inner, Block& body) {
      Place tile = first;
      tile.terms.emplace_back(Variable(inner.counters.back()), 64);
      if (random_.Percent(20)) blocks_.AddJump(inner, body);
      body.push_back(statements_.Accumulate(inner, tile));
      if (random_.Percent(20)) blocks_.AddObstacle(inner, tile, body);
    };
    const BodyMaker row = [&](const Scope& inner, Block& body) {
      const Expression bound =
          random_.Percent(70) ? Variable("columns") : blocks_.Bound(inner, inner.level);
      body.push_back(blocks_.Loop(inner, inner.level, bound, column));
      if (random_.Percent(30)) blocks_.AddObstacle(inner, first, body);
    };
    const Expression bound =
        random_.Percent(60) ? Variable("rows") : blocks_.Bound(scope, scope.level);
    block.push_back(blocks_.Loop(scope, scope.level, bound, row));
  }

  // A loop takes several steps a trip. The next takes those that remain, if any do, or runs to a
  // bound that comes from the first one's count.
  void AddLoopPair(const Scope& scope, Block& block) {
    const std::string name = blocks_.NewScalar();
    const Expression count = Variable(name);
    const Expression total = random_.Percent(50) ? Constant(random_.Pick({2U, 3U, 4U, 4U}))
                                                 : Variable(random_.Pick({"columns", "rows"}));
    const Place first = operands_.NewPlace(scope, false);
    const BodyMaker step = [&](const Scope& inner, Block& body) {
      Place tile = first;
      tile.terms.emplace_back(Variable(inner.counters.back()), 32);
      body.push_back(statements_.Accumulate(inner, tile));
      if (random_.Percent(15)) blocks_.AddJump(inner, body);
    };
    const auto resume = [&](std::uint32_t steps, const BodyMaker& make_body) {
      Statement loop = {
          .kind = Kind::kFor, .level = scope.level, .variable = name, .resumes = true};
      loop.condition =
          Apply(steps > 1 ? Apply(count, "+", Constant(steps - 1)) : count, "<", total);
      loop.step = Apply(count, "+", Constant(steps));
      block.push_back(blocks_.Complete(std::move(loop), scope, scope.level, make_body));
    };
    block.push_back(statements_.Assign(scope, name, Constant(0)));
    if (random_.Percent(50)) {
      resume(2, step);
      resume(1, step);
      return;
    }
    resume(1 + random_.Below(2), random_.Percent(50) ? step : [](const Scope&, Block&) {});
    const Expression bound = Apply(count, random_.Pick({"+", "|", "*"}), Constant(1));
    block.push_back(blocks_.Loop(scope, scope.level, bound, step));
  }

  // Tests and addresses that hang on a float's rounding, in code whose result does not.
  void AddFloatGuard(const Scope& scope, Block& block) {
    const std::string sum = scope.in_main ? "t0" : "y";
    const std::string at = std::to_string(64 * random_.Below(8)) + "u";
    const std::string add =
        "{ Tile t; coopMatLoad(t, src, " + at + ", 8, ROWS); " + sum + " += t; ++n; } ";
    const std::string rest = "while (n < 3u) " + add;
    const std::string guarded = "if (ROUGHLY(zero) > 0.0) " + add;
    // The two tiles swap their places with the rounding, and swap back.
    const auto pair = [&](const std::string& step) {
      return "{ uint up = uint(ROUGHLY(" + step + ")) - " + step + "; Tile a, b; " +
             "coopMatLoad(a, src, " + step + " * 128u + up * 64u, 8, ROWS); " +
             "coopMatLoad(b, src, " + step + " * 128u + 64u - up * 64u, 8, ROWS); " + sum +
             " += a * (1u + 2u * up) + b * (3u - 2u * up); } ";
    };
    const std::string code = random_.Pick<std::string>(
        {"while (ROUGHLY(n) < float(one)) " + add + rest,
         "for (uint q = 0u; q < three; ++q) " + guarded + rest, guarded + guarded + rest,
         "for (uint q = 0u; q < three; ++q) " + pair("one"),
         "for (uint q = 0u; q < three; ++q) for (uint j = 0u; j < columns; ++j) " + pair("j")});
    block.push_back(statements_.Plain(scope, "{ uint n = 0u; " + code + "}"));
  }

  // One subgroup goes on updating a tile that all have stored.
  void AddLoneSubgroupsLoop(const Scope& scope, Block& block) {
    const Place slot = operands_.NewPlace(scope, true);
    block.push_back(statements_.Store(scope, slot));
    block.push_back(statements_.BarrierFor(scope, slot.view, Level::kSubgroup));
    const Scope alone = Nested(scope, Level::kSubgroup);
    const BodyMaker update = [&](const Scope& inner, Block& body) {
      body.push_back(statements_.Arithmetic(inner));
      body.push_back(statements_.Store(inner, slot));
    };
    const Expression which = random_.Pick({Constant(0), Variable("one")});
    block.push_back({.kind = Kind::kIf,
                     .level = scope.level,
                     .condition = Apply(Variable("gl_SubgroupID"), "==", which),
                     .blocks = {{blocks_.CountedLoop(alone, Variable("three"), update)}}});
  }

 private:
  Blocks& blocks_;
  Random& random_;
  Operands& operands_;
  Statements& statements_;
};

}  // namespace

void AddAccessIdiom(Blocks& blocks, const Scope& scope, Block& block) {
  Idioms idioms(blocks);
  const std::uint32_t roll = blocks.random.Below(100);
  if (roll < 12) {
    idioms.AddJoin(scope, block);
  } else if (roll < 22) {
    idioms.AddRepeatedGuard(scope, block);
  } else if (roll < 45 && MayHoldBarrier(scope.level)) {
    idioms.AddProducts(scope, block);
  } else {
    idioms.AddTwoAccesses(scope, block);
  }
}

void AddAnyIdiom(Blocks& blocks, const Scope& scope, Block& block) {
  Idioms idioms(blocks);
  const std::uint32_t roll = blocks.random.Below(120);
  if (roll >= 110) {
    idioms.AddFloatGuard(scope, block);
  } else if (roll >= 100) {
    idioms.AddLoneSubgroupsLoop(scope, block);
  } else if (roll < 24) {
    idioms.AddSecondTouch(scope, block);
  } else if (roll < 42) {
    idioms.AddProducts(scope, block);
  } else if (roll < 58) {
    idioms.AddAccumulatorLoop(scope, block);
  } else if (roll < 68 && !blocks.program.has_shared_blocks) {
    block.push_back(blocks.statements.RoundTrip(scope));
  } else if (roll < 92) {
    AddSynchronization(blocks, scope, block);
  } else {
    AddAccessIdiom(blocks, scope, block);
  }
}

void AddLoopIdiom(Blocks& blocks, const Scope& scope, Block& block) {
  Idioms idioms(blocks);
  const std::uint32_t roll = blocks.random.Below(100);
  if (roll < 50) {
    idioms.AddAccumulatorLoop(scope, block);
  } else if (roll < 78) {
    idioms.AddTileNest(scope, block);
  } else {
    idioms.AddLoopPair(scope, block);
  }
}

}  // namespace coopt::differential
