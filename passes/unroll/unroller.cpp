#include "passes/unroll/unroller.hpp"

#include <utility>

#include "passes/passes.hpp"
#include "passes/support/cloner.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/edit.hpp"

namespace coopt::passes {
namespace {

// Builds the function anew, block by block, and follows only the edges that can be taken.
class Unroller {
 public:
  Unroller(FunctionAnalyses& analyses, const LoopsToUnroll& loops)
      : module_(analyses.module()),
        cfg_(analyses.cfg()),
        plans_(cfg_.constructs().size()),
        cloner_(module_, cfg_.instructions()),
        targets_(cfg_.blocks().size()),
        labels_(cfg_.blocks().size()) {
    for (const auto& [index, plan] : loops) plans_[index] = &plan;
  }

  std::vector<Block*> Run() && {
    current_ = NewBlock();
    EmitBody(*cfg_.blocks().front(), false);
    EmitRange(1, static_cast<std::uint32_t>(cfg_.blocks().size()));
    return std::move(blocks_);
  }

 private:
  struct Edge {
    Id from;
    ir::SmallVector<Id, 4> values;  // For each of the target's CarriedValues.
  };
  // The next copy of a block, and the last.
  struct Target {
    Block* next = nullptr;
    std::vector<Edge> edges;
    Block* last = nullptr;
  };

  const LoopToUnroll* PlanFor(const Loop* loop) const {
    return loop != nullptr ? plans_[loop->index] : nullptr;
  }

  Block* NewBlock() { return blocks_.emplace_back(module_.CreateBlock()); }
  ir::Builder Here() { return ir::Builder::AtEnd(module_, *current_); }

  Id LabelOf(const Block& original) {
    Block*& next = targets_[original.index].next;
    if (next == nullptr) next = NewBlock();
    return next->label;
  }

  // What differs by the edge taken into a block: its phis, and what outlives a loop that ends
  // there.
  ir::SmallVector<const Instruction*, 4> CarriedValues(const Block& block) const {
    ir::SmallVector<const Instruction*, 4> carried;
    for (const Instruction* phi : block.phis()) carried.push_back(phi);
    if (const LoopToUnroll* plan = PlanFor(cfg_.MergedAt(block))) {
      for (const Id value : plan->outliving) carried.push_back(&module_.Def(value));
    }
    return carried;
  }

  // Returns the label to branch to.
  Id AddEdge(const Block& from, const Block& to) {
    Edge edge{current_->label, {}};
    for (const Instruction* value : CarriedValues(to)) {
      const bool is_own_phi = edge.values.size() < to.phis().size();
      edge.values.push_back(
          cloner_.CopyOf(is_own_phi ? ir::IncomingValue(*value, from.label) : value->result));
    }
    Target& target = targets_[to.index];
    if (to.index > from.index || PlanFor(cfg_.HeadedBy(to)) != nullptr) {
      target.edges.push_back(std::move(edge));
      return LabelOf(to);
    }
    // The back edge of a loop that stays, whose phis are already there.
    for (std::size_t i = 0; i < target.last->phis().size(); ++i) {
      Instruction& phi = *target.last->instructions[i];
      std::vector<ir::Operand> operands(phi.operands.begin(), phi.operands.end());
      operands.insert(operands.end(), {Ref(edge.values[i]), Ref(edge.from)});
      module_.SetOperands(phi, operands);
    }
    return target.last->label;
  }

  // Starts the next copy of a block. False if nothing reaches it.
  bool Open(const Block& original) {
    Target& target = targets_[original.index];
    if (target.next == nullptr) return false;
    current_ = target.last = std::exchange(target.next, nullptr);
    std::vector<Edge>& edges = open_edges_;
    edges.clear();
    edges.swap(target.edges);
    if (edges.empty()) {
      Here().Effect(Op::OpUnreachable, {});
      return false;
    }

    current_->instructions.reserve(original.instructions.size());
    const Loop* headed = cfg_.HeadedBy(original);
    const bool stays_a_loop = headed != nullptr && PlanFor(headed) == nullptr;
    const auto carried = CarriedValues(original);
    for (std::size_t i = 0; i < carried.size(); ++i) {
      Id value = edges[0].values[i];
      const bool is_own_phi = i < original.phis().size();
      const auto differs = [&](const Edge& edge) { return edge.values[i] != value; };
      if ((stays_a_loop && is_own_phi) || std::ranges::any_of(edges, differs) ||
          (is_own_phi && ir::IsMarkedNonUniform(module_, *carried[i]) &&
           !ir::ConstantValue(module_, value))) {
        std::vector<ir::Operand> operands;
        for (const Edge& edge : edges) {
          operands.insert(operands.end(), {Ref(edge.values[i]), Ref(edge.from)});
        }
        Instruction* phi = is_own_phi
                               ? module_.Clone(*carried[i])
                               : module_.Create(Op::OpPhi, carried[i]->type, module_.NewId(), {});
        module_.SetOperands(*phi, operands);
        value = Here().Insert(phi).result;
      }
      cloner_.Substitute(carried[i]->result, value);
    }
    return true;
  }

  void EmitRange(std::uint32_t first, std::uint32_t last) {
    while (first < last) {
      const Block& block = *cfg_.blocks()[first++];
      const Loop* loop = cfg_.HeadedBy(block);
      if (const LoopToUnroll* plan = PlanFor(loop)) {
        EmitTrips(*loop, *plan);
        first = loop->merge->index;
      } else if (Open(block)) {
        EmitBody(block, false);
      }
    }
  }

  void EmitTrips(const Loop& loop, const LoopToUnroll& plan) {
    const bool breaks = !plan.shape.has_one_exit ||
                        cfg_.Predecessors(*loop.merge)[0] != plan.shape.tests[0].branch->block ||
                        cfg_.ConstructOf(*plan.shape.tests[0].branch->block) != &loop;
    ++unrolling_;
    for (std::uint32_t trip = 0; Open(*loop.header); ++trip) {
      if (trip == plan.trips) throw UnfinishedRewrite("a loop ran longer than its dry run");
      if (trip == 0 && breaks) EmitLoopThatRunsOnce(LabelOf(*loop.merge));
      if (plan.shape.has_continue) EmitSwitchWithOneCase(LabelOf(*loop.continue_target));
      EmitBody(*loop.header, true);
      EmitRange(loop.header->index + 1, loop.merge->index);
    }
    --unrolling_;
  }

  void EmitLoopThatRunsOnce(Id merge) {
    Block* body = NewBlock();
    const Block& header = ir::AddLoopThatRunsOnce(module_, blocks_, *body, merge);
    Here().Branch(header);
    current_ = body;
  }

  void EmitSwitchWithOneCase(Id merge) {
    Block* body = NewBlock();
    Here().Effect(Op::OpSelectionMerge, {Ref(merge), Literal(0)});
    Here().Effect(Op::OpSwitch, {Ref(ir::UintConstant(module_, 0)), Ref(body->label)});
    current_ = body;
  }

  void EmitBody(const Block& block, bool drop_merge) {
    const Instruction* merge = block.merge();
    const std::size_t end = block.instructions.size() - (merge != nullptr ? 2 : 1);
    for (std::size_t i = block.phis().size(); i < end; ++i) EmitInstruction(*block.instructions[i]);
    if (merge != nullptr && !drop_merge) {
      for (ir::Operand& operand : Here().Insert(module_.Clone(*merge)).operands) {
        if (!operand.is_id) continue;
        const Block& named = module_.BlockOf(operand.word);
        operand.word = &named == &block ? current_->label : LabelOf(named);
      }
    }
    EmitTerminator(block, merge != nullptr && !drop_merge);
  }

  void EmitInstruction(Instruction& original) {
    // Between loops too: all that the dry run knew must be known here.
    const auto constant = [&](Id id) { return ir::ConstantValue(module_, cloner_.CopyOf(id)); };
    if (const auto value = ir::EvaluateWith(module_, original, constant)) {
      cloner_.Substitute(original.result, ir::Constant(module_, original.type, *value));
      return;
    }
    cloner_.RemapOperands(Here().Insert(unrolling_ > 0 ? cloner_.Clone(original) : &original));
  }

  void EmitTerminator(const Block& block, bool has_merge) {
    const Instruction& original = block.terminator();
    const Loop* loop = cfg_.LoopOf(block);
    // The header and the continue construct of a loop that stays must keep their edges.
    const bool may_fold = original.Is(Op::OpBranchConditional) && unrolling_ > 0 &&
                          (PlanFor(loop) != nullptr ||
                           (loop->header != &block && !cfg_.IsInContinueConstruct(block)));
    const auto outcome = may_fold
                             ? ir::ConstantValue(module_, cloner_.CopyOf(original[ir::kCondition]))
                             : std::nullopt;
    const Id taken = outcome ? original[ir::Arm(*outcome != 0)] : 0;
    if (outcome && !has_merge) {
      const Id label = AddEdge(block, module_.BlockOf(taken));
      Here().Effect(Op::OpBranch, {Ref(label)});
      return;
    }

    Instruction* copy = module_.Clone(original);
    // Its labels have no copies of this kind, and are set below.
    cloner_.RemapOperands(*copy);
    for (const Block* target : cfg_.Successors(block)) {
      if (!outcome || target->label == taken) {
        labels_[target->index] = AddEdge(block, *target);
      } else {
        // Something may break to this selection's merge, so it stays until FoldBranches has looked.
        Block* dead_end = NewBlock();
        ir::Builder::AtEnd(module_, *dead_end).Effect(Op::OpUnreachable, {});
        labels_[target->index] = dead_end->label;
      }
    }
    ir::ForEachTarget(*copy, [&](Id& label) { label = labels_[module_.BlockOf(label).index]; });
    Here().Insert(copy);
  }

  ir::Module& module_;
  const analysis::Cfg& cfg_;
  std::vector<const LoopToUnroll*> plans_;  // By construct.
  Cloner cloner_;                           // Has the values of the trip being emitted.
  std::vector<Target> targets_;
  std::vector<Edge> open_edges_;  // Kept for their storage, as are the labels.
  std::vector<Id> labels_;        // By block: where the terminator being emitted goes.
  std::vector<Block*> blocks_;
  Block* current_ = nullptr;
  int unrolling_ = 0;
};

}  // namespace

void UnrollLoops(FunctionAnalyses& analyses, const LoopsToUnroll& loops) {
  analyses.function().blocks = Unroller(analyses, loops).Run();
}

}  // namespace coopt::passes
