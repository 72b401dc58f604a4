#include "passes/tuning/widen/wide_loop.hpp"

#include "passes/support/entry_points.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

// Drivers must unroll the loop to issue its loads together, and do so unasked only for a few trips.
constexpr std::uint32_t kMostUnrolledTrips = 16;

// The copy has the blocks of the original, which runs take as a whole. A value that is the same
// throughout a run, or grows evenly, is computed for the run's first element alone.
class WideLoop {
 public:
  WideLoop(FunctionAnalyses& analyses, const Staging& staging, const Block& exit, WideViews& views)
      : module_(analyses.module()),
        function_(analyses.function()),
        cfg_(analyses.cfg()),
        staging_(staging),
        loop_(*staging.loop),
        elements_(staging.elements),
        grid_(elements_.grid()),
        exit_(exit),
        views_(views),
        uint_(ir::UintType(module_)),
        is_needed_(elements_.code().begin(), elements_.code().end()) {}

  void Build(Block& entry) {
    const auto originals =
        cfg_.blocks().subspan(loop_.header->index, loop_.merge->index - loop_.header->index);
    for (const Block* original : originals) blocks_[original->label] = &NewBlock();
    Block& header = NewBlock();
    Block& start = NewBlock();
    const Id next = module_.NewId();
    const Id counter = BuildHeader(entry, header, start, next);

    ir::Builder builder = ir::Builder::AtEnd(module_, start);
    first_element_ = Apply(builder, Op::OpIMul, run_, grid_.run);
    for (const Instruction* value : elements_.code()) {
      if (!loop_.Contains(*value) || RecurrenceOf(loop_, *value)) Compute(builder, *value);
    }
    builder.Branch(*blocks_.at(loop_.header->label));
    header_ = &header;
    for (const Block* original : originals) CopyBlock(*original);
    ir::Builder::BeforeExit(module_, *blocks_.at(loop_.latch->label))
        .Insert(module_.Create(Op::OpIAdd, uint_, next,
                               {Ref(counter), Ref(Uint(grid_.invocations()))}));
  }

 private:
  Block& NewBlock() { return *function_.blocks.emplace_back(module_.CreateBlock()); }
  Id Uint(std::uint32_t value) { return ir::UintConstant(module_, value); }
  Id Apply(ir::Builder& builder, Op opcode, Id left, std::uint32_t right) {
    return builder.Value(opcode, uint_, {Ref(left), Ref(Uint(right))});
  }
  Id As(ir::Builder& builder, Id type, Id value) {
    return module_.Def(value).type == type ? value
                                           : builder.Value(Op::OpBitcast, type, {Ref(value)});
  }

  // Where all invocations make the same trips, the counter starts from 0, so that drivers see that.
  Id BuildHeader(Block& entry, Block& header, Block& start, Id next) {
    const std::uint32_t runs = grid_.count / grid_.run, invocations = grid_.invocations();
    ir::Builder before = ir::Builder::BeforeExit(module_, entry);
    const Id own =
        As(before, uint_, LoadBuiltIn(module_, before, spv::BuiltIn::LocalInvocationIndex, uint_));
    entry.terminator().operands[ir::kBranchTarget] = Ref(header.label);
    const bool is_even = runs % invocations == 0;

    ir::Builder top = ir::Builder::AtEnd(module_, header);
    const Id counter = top.Value(Op::OpPhi, uint_,
                                 {Ref(is_even ? Uint(0) : own), Ref(entry.label), Ref(next),
                                  Ref(blocks_.at(loop_.latch->label)->label)});
    run_ = is_even ? top.Value(Op::OpIAdd, uint_, {Ref(counter), Ref(own)}) : counter;
    const Id goes_on =
        top.Value(Op::OpULessThan, ir::BoolType(module_), {Ref(counter), Ref(Uint(runs))});
    using enum spv::LoopControlMask;
    auto control = runs <= kMostUnrolledTrips * invocations ? Unroll : MaskNone;
    if (HasLoopControl(loop_, DontUnroll)) control = DontUnroll;
    top.Effect(
        Op::OpLoopMerge,
        {Ref(exit_.label), Ref(blocks_.at(loop_.continue_target->label)->label), Literal(control)});
    top.Effect(Op::OpBranchConditional, {Ref(goes_on), Ref(start.label), Ref(exit_.label)});
    return counter;
  }

  void CopyBlock(const Block& original) {
    ir::Builder builder = ir::Builder::AtEnd(module_, *blocks_.at(original.label));
    const Instruction& test = *staging_.test.branch;
    for (const Instruction* each : original.instructions) {
      if (each == loop_.header->merge() || RecurrenceOf(loop_, *each) ||
          each == test.block->merge())
        continue;
      if (each == &test) {
        builder.Branch(*blocks_.at(test[ir::Arm(staging_.test.stays_if)]));
      } else if (each->Is(Op::OpStore)) {
        for (std::uint32_t place = 0; place < grid_.run; ++place) CopyAt(builder, *each, place);
      } else if (each == original.merge() || each == &original.terminator()) {
        CopyBranch(builder, *each);
      } else if (is_needed_.contains(each)) {
        Compute(builder, *each);
      }
    }
  }

  void CopyBranch(ir::Builder& builder, const Instruction& original) {
    Instruction* copy = module_.Clone(original);
    for (ir::Operand& operand : copy->operands) {
      if (!operand.is_id || operand.word == exit_.label) continue;
      if (!module_.Def(operand.word).Is(Op::OpLabel)) {
        operand.word = At(builder, operand.word, 0);
      } else {
        operand.word =
            (operand.word == loop_.header->label ? header_ : blocks_.at(operand.word))->label;
      }
    }
    builder.Insert(copy);
  }

  void Compute(ir::Builder& builder, const Instruction& value) {
    if (const auto load = staging_.wide_loads.find(value.result);
        load != staging_.wide_loads.end()) {
      words_[value.result] =
          views_.Load(builder, load->second, At(builder, load->second.index, 0), grid_.run);
      return;
    }
    if (value.Is(Op::OpPhi) && value.block != loop_.header && JoinWords(builder, value)) return;
    const Variation& variation = elements_.Of(value.result);
    const bool is_one = variation.kind != Variation::kPerElement || variation.stride;
    std::vector<Id> copies(is_one ? 1 : grid_.run);
    for (std::uint32_t place = 0; place < copies.size(); ++place)
      copies[place] = ComputeAt(builder, value, place);
    values_[value.result] = std::move(copies);
  }

  Id ComputeAt(ir::Builder& builder, const Instruction& value, std::uint32_t place) {
    const auto element = [&] { return Apply(builder, Op::OpIAdd, first_element_, place); };
    if (const Table* table = elements_.Of(value.result).table();
        table != nullptr && CountsElements(value, *table)) {
      return As(builder, value.type, Apply(builder, Op::OpIAdd, element(), table->front()));
    }
    if (const auto digit = grid_.DigitOf(module_, value)) {
      const Id index = Apply(builder, Op::OpUMod, element(), grid_.invocations());
      return As(builder, value.type,
                Apply(builder, Op::OpUMod, Apply(builder, Op::OpUDiv, index, digit->divisor),
                      digit->modulus));
    }
    if (RecurrenceOf(loop_, value)) {
      const std::vector<Id>& inputs = elements_.inputs(value.result);
      const Id trip = Apply(builder, Op::OpUDiv, first_element_, grid_.invocations());
      const Id step = At(builder, inputs.back(), place);
      const Id added = builder.Value(Op::OpIMul, uint_, {Ref(trip), Ref(step)});
      const Id first = At(builder, inputs.front(), place);
      return builder.Value(Op::OpIAdd, value.type, {Ref(first), Ref(added)});
    }
    return CopyAt(builder, value, place);
  }

  // Whether it is the element's number, plus a constant.
  bool CountsElements(const Instruction& value, const Table& table) const {
    const auto breaks_off = [](std::uint32_t a, std::uint32_t b) { return b != a + 1; };
    return ir::IntegerWidth(module_.Def(value.type)) == 32 && table.size() > 1 &&
           std::ranges::adjacent_find(table, breaks_off) == table.end();
  }

  Id CopyAt(ir::Builder& builder, const Instruction& original, std::uint32_t place) {
    Instruction* copy = module_.Clone(original);
    if (!original.Is(Op::OpPhi)) {
      for (ir::Operand& operand : copy->operands) {
        if (operand.is_id) operand.word = At(builder, operand.word, place);
      }
    }
    for (std::size_t edge = 0; original.Is(Op::OpPhi) && edge < ir::EdgeCount(original); ++edge) {
      Block& from = *blocks_.at(original[ir::PhiParent(edge)]);
      ir::Builder there = ir::Builder::BeforeExit(module_, from);
      copy->operands[ir::PhiValue(edge)] = Ref(At(there, original[ir::PhiValue(edge)], place));
      copy->operands[ir::PhiParent(edge)] = Ref(from.label);
    }
    return builder.Insert(copy).result;
  }

  // A guarded load or else zero is joined as words, so that nothing is unpacked and packed again.
  bool JoinWords(ir::Builder& builder, const Instruction& phi) {
    Id type = 0;
    for (std::size_t edge = 0; edge < ir::EdgeCount(phi); ++edge) {
      const Id value = phi[ir::PhiValue(edge)];
      if (words_.contains(value)) {
        type = module_.Def(words_.at(value)).type;
      } else if (!ir::IsZero(module_, value)) {
        return false;
      }
    }
    if (type == 0) return false;
    std::vector<ir::Operand> operands;
    for (std::size_t edge = 0; edge < ir::EdgeCount(phi); ++edge) {
      const Id value = phi[ir::PhiValue(edge)];
      operands.push_back(Ref(words_.contains(value) ? words_.at(value) : ir::Zero(module_, type)));
      operands.push_back(Ref(blocks_.at(phi[ir::PhiParent(edge)])->label));
    }
    words_[phi.result] =
        builder.Insert(module_.Create(Op::OpPhi, type, module_.NewId(), operands)).result;
    return true;
  }

  // The value for the element at a place in the run.
  Id At(ir::Builder& builder, Id value, std::uint32_t place) {
    const Id type = module_.Def(value).type;
    if (words_.contains(value)) return Unpack(module_, builder, words_.at(value), type, place);
    const auto found = values_.find(value);
    if (found == values_.end()) return value;
    if (found->second.size() > 1) return found->second[place];
    const std::uint32_t added = place * elements_.Of(value).stride.value_or(0);
    if (added == 0) return found->second[0];
    return builder.Value(Op::OpIAdd, type,
                         {Ref(found->second[0]), Ref(ir::Constant(module_, type, added))});
  }

  ir::Module& module_;
  ir::Function& function_;
  const analysis::Cfg& cfg_;
  const Staging& staging_;
  const Loop& loop_;
  const Elements& elements_;
  const ElementGrid& grid_;
  const Block& exit_;
  WideViews& views_;
  const Id uint_;
  const std::unordered_set<const Instruction*> is_needed_;
  Block* header_ = nullptr;
  Id run_ = 0;  // Its number.
  Id first_element_ = 0;
  // These three are by the id of the original.
  std::unordered_map<Id, Block*> blocks_;
  std::unordered_map<Id, std::vector<Id>> values_;  // One for each place, or for the first.
  std::unordered_map<Id, Id> words_;
};

}  // namespace

void ReplaceByWideLoop(FunctionAnalyses& analyses, const Staging& staging, Block& entry,
                       const Block& exit, WideViews& views) {
  WideLoop(analyses, staging, exit, views).Build(entry);
}

}  // namespace coopt::passes
