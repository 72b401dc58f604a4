#include "tests/differential/kernels.hpp"

#include <utility>

namespace coopt::differential {
namespace {

using Mode = Access::Mode;
using Step = std::function<void(const Scope&, const Expression& index, Block&)>;

constexpr std::uint32_t kOperandWords = 16;
constexpr std::uint32_t kTileWords = 64;
constexpr std::uint32_t kMostTiles = 3;  // Along one side.

Place Advance(Place place, const Expression& index, std::uint32_t words) {
  if (index.kind == Expression::Kind::kConstant) {
    place.offset += index.value * words;
  } else {
    place.terms.emplace_back(index, words);
  }
  return place;
}

Place PerSubgroup(const Place& place, std::uint32_t words) {
  return Advance(place, Variable("gl_SubgroupID"), words);
}

std::string At(const std::string& array, const Expression& index) {
  return array + "[" + Print(index) + "]";
}

// What the kernels have in common: a grid of accumulators, and the steps that work on it.
class Kernel {
 protected:
  Kernel(Blocks& blocks, const Scope& scope, std::uint32_t most_rows)
      : blocks_(blocks),
        random_(blocks.random),
        statements_(blocks.statements),
        scope_(scope),
        rows_(Constant(1 + random_.Below(most_rows))),
        // Every array of tiles has at least two.
        columns_(random_.Percent(40) ? Variable("columns")
                                     : Constant(rows_.value == 1 ? 2 : 1 + random_.Below(2))),
        depth_(random_.Pick({Variable("three"), Variable("rows"), Constant(2)})),
        sums_(blocks.NewTiles("Tile", Apply(rows_, "*", columns_))),
        left_(blocks.NewTile("BytesA")),
        right_(blocks.NewTile("BytesB")),
        is_unrolled_(random_.Percent(40)) {
    scope_.tiles.push_back({sums_, Apply(rows_, "*", columns_)});
    scope_.depth = 1;  // Keeps what is strewn in small.
  }

  void Repeat(const Scope& scope, const Expression& count, Block& block, const Step& step) {
    if (is_unrolled_ && count.kind == Expression::Kind::kConstant) {
      for (std::uint32_t i = 0; i < count.value; ++i) step(scope, Constant(i), block);
    } else {
      Loop(scope, count, block, step);
    }
  }

  void Loop(const Scope& scope, const Expression& count, Block& block, const Step& step) {
    block.push_back(blocks_.CountedLoop(scope, count, [&](const Scope& inner, Block& body) {
      step(inner, Variable(inner.counters.back()), body);
    }));
  }

  // Where it is left out, another is added if a race needs one.
  void Sync(const Scope& scope, Level level, Block& block) {
    if (random_.Percent(90)) block.push_back(statements_.BarrierFor(scope, stage_, level));
  }

  // The workgroup copies from src, a word for each invocation at a time.
  void Stage(const Scope& scope, const Place& to, const Expression& chunk, std::uint32_t words,
             Block& block) {
    const std::uint32_t invocations = blocks_.program.invocations();
    Loop(scope, Constant(std::max(words / invocations, 1U)), block,
         [&](auto& inner, auto& i, Block& body) {
           const auto own_word = [&](const Place& place) {
             return Apply(blocks_.operands.Index(Advance(place, i, invocations)), "+",
                          Variable("gl_LocalInvocationIndex"));
           };
           const Expression target = own_word(to);
           const Expression source = own_word(Advance({src_, to.offset}, chunk, words));
           Statement copy =
               statements_.Plain(inner, At(to.view.name, target) + " = " + At("src", source) + ";");
           copy.accesses = {{Mode::kRead, src_, source}, {Mode::kWrite, to.view, target}};
           body.push_back(std::move(copy));
         });
  }

  void Load(const Scope& scope, const Place& place, const std::string& operand, Block& block) {
    block.push_back(statements_.LoadOperand(scope, place, operand));
    // What is strewn in uses whole tiles.
    Place wide = place;
    wide.stride = Constant(8);
    blocks_.operands.Remember(wide);
    if (random_.Percent(8)) blocks_.AddObstacle(scope, wide, block);
  }

  void MultiplyAdd(const Scope& scope, const std::string& a, const std::string& b,
                   const std::string& sum, Block& block) {
    block.push_back(
        statements_.Plain(scope, sum + " = coopMatMulAdd(" + a + ", " + b + ", " + sum + ");"));
  }

  Expression Cell(const Expression& row, const Expression& column) const {
    return Apply(Apply(row, "*", columns_), "+", column);
  }

  // The sums go out directly, or through the memory that held the operands.
  void AddEpilogue(Block& block) {
    const bool is_staged = random_.Percent(40);
    const Place slot = PerSubgroup({stage_}, kTileWords);
    Loop(scope_, Apply(rows_, "*", columns_), block, [&](auto& inner, auto& i, Block& body) {
      const std::string sum = At(sums_, i);
      if (is_staged) {
        body.push_back(statements_.Store(inner, slot, sum));
        body.push_back(statements_.ScalarRead(inner, slot));
      }
      body.push_back(statements_.Plain(inner, "t0 = t0 * 3u + " + sum + ";"));
    });
  }

  const View src_ = {"src", Root::kSrc};
  const View stage_ = {"stage", Root::kStage};
  Blocks& blocks_;
  Random& random_;
  Statements& statements_;
  Scope scope_;
  const Expression rows_;
  const Expression columns_;
  const Expression depth_;
  const std::string sums_;
  const std::string left_;
  const std::string right_;
  const bool is_unrolled_;  // By the front end, as CubeCL does.
};

// A buffer holds the right operands, and then each subgroup's left ones.
class Gemm : Kernel {
 public:
  Gemm(Blocks& blocks, const Scope& scope) : Kernel(blocks, scope, kMostTiles) {}

  void AddStaged(Block& block) {
    const Place buffer = {stage_, 0, {}, Constant(random_.Pick({2U, 2U, 4U}))};
    Loop(scope_, depth_, block, [&](auto& inner, auto& k, Block& body) {
      Stage(inner, buffer, k, WordsOf(buffer), body);
      Sync(inner, Level::kWorkgroup, body);
      if (random_.Percent(15)) blocks_.AddJump(inner, body);
      AddProducts(inner, buffer, body);
      Sync(inner, Level::kWorkgroup, body);
    });
    AddEpilogue(block);
  }

  void AddDoubleBuffered(Block& block) {
    const Place first = {stage_, 0, {}, Constant(2)};
    const std::uint32_t words = WordsOf(first);
    const auto buffer = [&](const Expression& k) {
      const bool masks = random_.Percent(50);
      return Advance(first, Apply(k, masks ? "&" : "%", Constant(masks ? 1 : 2)), words);
    };
    Stage(scope_, first, Constant(0), words, block);
    Sync(scope_, Level::kWorkgroup, block);
    const std::uint32_t form = random_.Below(3);
    Loop(scope_, depth_, block, [&](const Scope& inner, const Expression& k, Block& body) {
      const Expression next = Apply(k, "+", Constant(1));
      if (form == 0) return AddThroughRegisters(inner, first, next, body);
      if (form == 1) {  // Both halves in one trip.
        const Place second = Advance(first, Constant(1), words);
        for (const auto& [from, to] : {std::pair(first, second), {second, first}}) {
          Stage(inner, to, next, words, body);
          AddProducts(inner, from, body);
          Sync(inner, Level::kWorkgroup, body);
        }
        return;
      }
      Statement prefetch = {.kind = Statement::Kind::kIf, .condition = Apply(next, "<", depth_)};
      Stage(inner, buffer(next), next, words, prefetch.blocks.emplace_back());
      body.push_back(std::move(prefetch));
      AddProducts(inner, buffer(k), body);
      Sync(inner, Level::kWorkgroup, body);
    });
    AddEpilogue(block);
  }

 private:
  static std::uint32_t PitchOf(const Place& buffer) { return buffer.stride.value * 8; }
  std::uint32_t WordsOf(const Place& buffer) const {
    return (kMostTiles + 2 * rows_.value) * PitchOf(buffer);
  }
  static Place Right(const Place& buffer, const Expression& column) {
    return Advance(buffer, column, PitchOf(buffer));
  }
  Place Left(const Place& buffer, const Expression& row) const {
    const Place first = Right(buffer, Constant(kMostTiles));
    return Advance(PerSubgroup(first, rows_.value * PitchOf(buffer)), row, PitchOf(buffer));
  }

  void AddProducts(const Scope& scope, const Place& buffer, Block& block) {
    const bool reloads_left = random_.Percent(40);
    const bool skips_rows = random_.Percent(20);  // As at the edge of a matrix.
    Repeat(scope, rows_, block, [&](const Scope& in_row, const Expression& row, Block& body) {
      Statement guard = {.kind = Statement::Kind::kIf,
                         .condition = Apply(row, "<", Variable(random_.Pick({"rows", "three"})))};
      Block& work = skips_rows ? guard.blocks.emplace_back() : body;
      if (!reloads_left) Load(in_row, Left(buffer, row), left_, work);
      Repeat(in_row, columns_, work, [&](auto& inner, auto& column, Block& cell) {
        if (reloads_left) Load(inner, Left(buffer, row), left_, cell);
        Load(inner, Right(buffer, column), right_, cell);
        MultiplyAdd(inner, left_, right_, At(sums_, Cell(row, column)), cell);
      });
      if (skips_rows) body.push_back(std::move(guard));
    });
  }

  // The second buffer is in registers: the last operands are loaded ahead of the barrier, and
  // multiplied while the stage is filled again.
  void AddThroughRegisters(const Scope& scope, const Place& buffer, const Expression& next,
                           Block& block) {
    const std::string ahead = blocks_.NewTiles("BytesB", columns_);
    AddProducts(scope, buffer, block);
    Repeat(scope, columns_, block, [&](auto& inner, auto& column, Block& body) {
      Load(inner, Right(buffer, column), At(ahead, column), body);
    });
    Sync(scope, Level::kWorkgroup, block);
    const bool fills_first = random_.Percent(40);
    if (fills_first) Stage(scope, buffer, next, WordsOf(buffer), block);
    Load(scope, Advance({src_, 0, {}, Constant(2)}, next, kOperandWords), left_, block);
    Repeat(scope, columns_, block, [&](auto& inner, auto& column, Block& body) {
      MultiplyAdd(inner, left_, At(ahead, column), random_.Percent(50) ? "t1" : At(sums_, column),
                  body);
    });
    if (!fills_first) Stage(scope, buffer, next, WordsOf(buffer), block);
    Sync(scope, Level::kWorkgroup, block);
  }
};

// FlashAttention, with integer arithmetic in place of the exponentials. Rows are blocks of queries,
// and columns are pieces of the head.
class Attention : Kernel {
 public:
  Attention(Blocks& blocks, const Scope& scope)
      : Kernel(blocks, scope, 2),
        keys_{random_.Percent(70) ? stage_ : src_, 0, {}, Constant(2)},
        queries_(PerSubgroup({random_.Pick({stage_, src_}), 2 * kHeadWords, {}, Constant(2)},
                             2 * kHeadWords)),
        slot_(PerSubgroup({stage_, 6 * kHeadWords}, kTileWords)),
        scores_(blocks.NewTile("Tile")),
        peak_(blocks.NewScalar()),
        factor_(blocks.NewScalar()) {}

  void Add(Block& block) {
    Loop(scope_, depth_, block, [&](const Scope& inner, const Expression& k, Block& body) {
      const bool is_staged = IsShared(keys_.view.root);
      if (is_staged) {
        Stage(inner, keys_, k, 2 * kHeadWords, body);
        Sync(inner, Level::kWorkgroup, body);
      }
      if (random_.Percent(25)) blocks_.AddJump(inner, body);  // A block that is masked out.
      const Place keys = is_staged ? keys_ : Advance(keys_, k, 2 * kHeadWords);
      Repeat(inner, rows_, body, [&](auto& in_row, auto& row, Block& steps) {
        AddScores(in_row, keys, row, steps);
        AddSoftmax(in_row, steps);
        AddValues(in_row, Advance(keys, Constant(1), kHeadWords), row, steps);
      });
      Sync(inner, Level::kWorkgroup, body);
    });
    AddEpilogue(block);
  }

 private:
  static constexpr std::uint32_t kHeadWords = kMostTiles * kOperandWords;

  void AddScores(const Scope& scope, Place keys, const Expression& row, Block& block) {
    keys.column_major = true;
    block.push_back(statements_.Plain(scope, scores_ + " = Tile(0u);"));
    Repeat(scope, columns_, block, [&](auto& inner, auto& piece, Block& body) {
      Load(inner, Advance(Advance(queries_, row, kHeadWords), piece, kOperandWords), left_, body);
      Load(inner, Advance(keys, piece, kOperandWords), right_, body);
      MultiplyAdd(inner, left_, right_, scores_, body);
    });
  }

  // Each invocation takes one line of the scores, in shared memory.
  void AddSoftmax(const Scope& scope, Block& block) {
    block.push_back(statements_.Store(scope, slot_, scores_));
    Sync(scope, sync_level_, block);
    const Expression line = blocks_.operands.Index(
        Advance(slot_, Variable("gl_SubgroupInvocationID"), blocks_.program.elements()));
    const std::string score = At("stage", line);
    Statement softmax = statements_.Plain(
        scope, "{ uint top = max(" + peak_ + ", " + score + " & 255u); " + factor_ +
                   " = 2u * (top - " + peak_ + ") + 1u; " + peak_ + " = top; " + score +
                   " -= top; sink = sink * " + factor_ + " + top; }");
    softmax.accesses = {{Mode::kRead, stage_, line}, {Mode::kWrite, stage_, line}};
    block.push_back(std::move(softmax));
    Sync(scope, sync_level_, block);
  }

  void AddValues(const Scope& scope, const Place& values, const Expression& row, Block& block) {
    Load(scope, slot_, left_, block);
    Repeat(scope, columns_, block, [&](const Scope& inner, const Expression& piece, Block& body) {
      const std::string sum = At(sums_, Cell(row, piece));
      const Place home = Advance(PerSubgroup({{"work", Root::kWork}}, 4 * kTileWords),
                                 Apply(Cell(row, piece), "&", Constant(3)), kTileWords);
      if (sums_in_memory_) body.push_back(statements_.Load(inner, home, sum));
      body.push_back(statements_.Plain(inner, scales_elements_ ? "for (int e = 0; e < " + sum +
                                                                     ".length(); e++) " + sum +
                                                                     "[e] *= " + factor_ + " | 1u;"
                                                               : sum + " = " + sum + " * 3u;"));
      Load(inner, Advance(values, piece, kOperandWords), right_, body);
      MultiplyAdd(inner, left_, right_, sum, body);
      if (sums_in_memory_) body.push_back(statements_.Store(inner, home, sum));
    });
    Sync(scope, sync_level_, block);
  }

  const Place keys_;  // The values follow them.
  const Place queries_;
  const Place slot_;
  const std::string scores_;
  const std::string peak_;
  const std::string factor_;
  const Level sync_level_ = random_.Pick({Level::kSubgroup, Level::kWorkgroup});
  const bool sums_in_memory_ = random_.Percent(30);
  const bool scales_elements_ = random_.Percent(60);
};

}  // namespace

void AddStagedGemm(Blocks& blocks, const Scope& scope, Block& block) {
  Gemm(blocks, scope).AddStaged(block);
}

void AddDoubleBufferedGemm(Blocks& blocks, const Scope& scope, Block& block) {
  Gemm(blocks, scope).AddDoubleBuffered(block);
}

void AddOnlineSoftmax(Blocks& blocks, const Scope& scope, Block& block) {
  Attention(blocks, scope).Add(block);
}

}  // namespace coopt::differential
