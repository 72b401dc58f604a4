// Has the workgroups of a grid walk it in bands of rows, so that those that run together share
// tiles of both operands in the cache. With bands of 2, the workgroups that are launched as
//
//   0 1 2 3         do the work of      0 2 4 6
//   4 5 6 7                             1 3 5 7
//   8 9 a b                             8 9 a b
//
// A band of r rows, which may be fewer in the last, numbers its r * width workgroups along its rows
// and reads that number back along its columns. That is a bijection of the band, so each id is
// still seen by exactly one workgroup. Vulkan promises no order among workgroups, and kernels that
// could tell the order anyway are refused. Ids that start at a base are outside this argument.
//
// A kernel that divides its x by a width has a grid of its own making in each row of the launch.
// Its whole rows get the same bands. Any width gives a bijection, if all workgroups agree on it.

#include <ranges>
#include <set>

#include "passes/passes.hpp"
#include "passes/support/cloner.hpp"
#include "passes/support/entry_points.hpp"
#include "passes/support/total.hpp"
#include "src/analysis/built_ins.hpp"
#include "src/analysis/global_uses.hpp"
#include "src/ir/constants.hpp"

namespace coopt::passes {
namespace {

using spv::BuiltIn;

constexpr Reason kSwizzled{"workgroups-reordered", "reordered the workgroups in bands of rows"};
constexpr Reason kSeesOrder{
    "may-rely-on-order",
    "workgroups keep their order, which this could observe: it is an atomic other than a relaxed "
    "integer update of one kind with no result, or a coherent, volatile or unknown access"};
constexpr Reason kUnknownIdUse{
    "other-use",
    "workgroups keep their order: an id is read other than by a load of it or of a constant "
    "component, or entry points differ in their kind, their workgroup size or their ids"};
constexpr Reason kSeveralEntryPoints{
    "other-use",
    "workgroups keep their order: another entry point may lack what the width is computed from"};
constexpr Reason kOneDimension{"one-dimensional",
                               "workgroups keep their order: the kernel neither reads both the x "
                               "and the y of its workgroup, nor divides the x"};
constexpr Reason kUnknownWidth{
    "unknown-width",
    "workgroups keep their order: the x is divided by more than sums and products of push "
    "constants, constants and the grid's size, and their quotients by fixed numbers"};

constexpr std::uint32_t kDefaultBand = 8;
constexpr std::size_t kLongestWidth = 64;  // In instructions.

using IdReads = std::vector<std::pair<Instruction*, analysis::BuiltInRead>>;

struct SwizzlePlan {
  std::uint32_t band = 0;
  std::map<BuiltIn, BuiltInSource> sources;
  std::vector<std::pair<ir::Function*, IdReads>> reads;
  std::vector<Id> size;                   // Of a workgroup: a vector, or three numbers.
  std::vector<const Instruction*> width;  // For a linear id: what computes that, in order.

  bool empty() const { return reads.empty(); }
};

bool ChangesWithOrder(BuiltIn built_in) {
  return built_in == BuiltIn::WorkgroupId || built_in == BuiltIn::GlobalInvocationId;
}

bool Commutes(const Instruction& atomic) {
  return atomic.opcode >= Op::OpAtomicIIncrement && atomic.opcode <= Op::OpAtomicXor;
}

bool MaySeeOtherWorkgroups(Context& context, Instruction& read, const analysis::Effects& effects) {
  const ir::Module& module = context.module();
  const analysis::Effects& all = context.effects().whole_module();
  const auto is_written = [&](analysis::Root root) { return all.MayWrite(root); };
  if (std::ranges::none_of(effects.reads, is_written)) return false;
  const auto load = analysis::ViewAccess(module, read);
  if (!load) {
    return read.Is(Op::OpImageRead) || read.Is(Op::OpImageSparseRead) ||
           read.Is(Op::OpCopyMemory) || read.Is(Op::OpCopyMemorySized);
  }
  if (all.fence && load->Has(spv::MemoryAccessMask::NonPrivatePointer)) return true;
  if (!load->Has(spv::MemoryAccessMask::MakePointerVisible))
    return module.has_coherent_decoration();
  const auto scope = ir::ConstantValue(module, load->scope);
  return scope != static_cast<unsigned>(spv::Scope::Workgroup) &&
         analysis::ScopeOf(module, load->scope) == Scope::kWorkgroup;
}

const Instruction* FindObserverOfOrder(Context& context) {
  const ir::Module& module = context.module();
  constexpr analysis::Root kBuffers{analysis::Space::kBuffer};
  const Instruction* observer = nullptr;
  std::map<Id, const Instruction*> updates;
  for (const ir::Function& function : module.functions) {
    ForEachInstruction(function, [&](Instruction& each) {
      if (observer != nullptr || each.Is(Op::OpFunctionCall)) return;
      const analysis::Effects effects = context.effects().Of(each);
      if (!effects.MayRead(kBuffers)) return;
      const bool is_like_others = updates.empty() || each.Is(updates.begin()->second->opcode);
      if (Commutes(each) && !effects.fence && is_like_others) {
        updates[each.result] = &each;
      } else if (effects.polls || MaySeeOtherWorkgroups(context, each, effects)) {
        observer = &each;
      }
    });
  }
  for (const ir::Function& function : module.functions) {
    ForEachInstruction(function, [&](const Instruction& user) {
      for (const ir::Operand& operand : user.operands) {
        if (operand.is_id && updates.contains(operand.word)) observer = updates[operand.word];
      }
    });
  }
  return observer;
}

// Returns what is in the way.
const Instruction* FindIdReads(ir::Module& module, SwizzlePlan& plan) {
  std::size_t entry_points = 0;
  for (const Instruction* entry : module.preamble) {
    if (!entry->Is(Op::OpEntryPoint)) continue;
    ++entry_points;
    if (spv::ExecutionModel{(*entry)[ir::kExecutionModel]} != spv::ExecutionModel::GLCompute)
      return entry;
  }
  std::unordered_map<const Instruction*, analysis::BuiltInRead> reads;
  for (const auto& [id, uses] : analysis::FindGlobalUses(module, spv::StorageClass::Input)) {
    bool holds_id = false;
    for (const auto& [built_in, source] : BuiltInsIn(module, module.Def(id))) {
      if (!ChangesWithOrder(built_in) && built_in != BuiltIn::NumWorkgroups) continue;
      holds_id |= ChangesWithOrder(built_in);
      // An entry point may have each built-in, and a block of them, only once.
      if (!plan.sources.emplace(built_in, source).second || (source.member && entry_points > 1)) {
        return source.variable;
      }
    }
    if (!holds_id) continue;
    if (uses.escape != nullptr) return uses.escape;
    for (const Instruction* load : uses.accesses) {
      const auto read = analysis::BuiltInOf(module, *load);
      if (!read || !read->component || *read->component > 2) return load;
      if (ChangesWithOrder(read->built_in)) reads.emplace(load, *read);
    }
  }
  for (ir::Function& function : module.functions) {
    IdReads own;
    ForEachInstruction(function, [&](Instruction& each) {
      if (const auto found = reads.find(&each); found != reads.end())
        own.emplace_back(&each, found->second);
    });
    if (!own.empty()) plan.reads.emplace_back(&function, std::move(own));
  }
  plan.size = WorkgroupSizeOf(module);
  const auto global_id = plan.sources.find(BuiltIn::GlobalInvocationId);
  return global_id != plan.sources.end() && plan.size.empty() ? global_id->second.variable
                                                              : nullptr;
}

// A bit for each component of the ids that is read.
unsigned ComponentsRead(const ir::Module& module, const SwizzlePlan& plan) {
  unsigned components = 0;
  for (const auto& [function, reads] : plan.reads) {
    std::set<Id> vectors;
    for (const auto& [load, read] : reads) {
      if (module.Def(load->type).Is(Op::OpTypeVector)) {
        vectors.insert(load->result);
      } else {
        components |= 1U << *read.component;
      }
    }
    ForEachInstruction(*function, [&](const Instruction& user) {
      for (const ir::Operand& operand : user.operands) {
        if (!operand.is_id || !vectors.contains(operand.word)) continue;
        components |=
            user.Is(Op::OpCompositeExtract) ? 1U << std::min(user[ir::kExtractIndex], 2U) : ~0U;
      }
    });
  }
  return components;
}

// What computes the value from constants, push constants and the size of the grid, operands first.
// Empty if it takes anything else, or could be undefined where the kernel does not compute it.
std::vector<const Instruction*> ComputationOf(const ir::Module& module, Id value) {
  std::vector<const Instruction*> code;
  const auto is_done = [&](Id id) { return std::ranges::count(code, &module.Def(id)) != 0; };
  for (std::vector<Id> pending = {value}; !pending.empty();) {
    const Instruction& each = module.Def(pending.back());
    const std::size_t waiting = pending.size();
    if (each.block != nullptr) {
      const auto read = analysis::BuiltInOf(module, each);
      const bool is_shared_by_all =
          each.Is(Op::OpLoad) &&
          (ir::StorageOf(module.TypeOf(each[ir::kPointer])) == spv::StorageClass::PushConstant ||
           (read && read->built_in == BuiltIn::NumWorkgroups));
      if ((!is_shared_by_all && !IsTotal(module, each)) || waiting + code.size() > kLongestWidth)
        return {};
      for (const ir::Operand& operand : each.operands) {
        if (operand.is_id && !is_done(operand.word)) pending.push_back(operand.word);
      }
    } else if (each.Is(Op::OpUndef) || each.Is(Op::OpFunctionParameter)) {
      return {};
    }
    if (pending.size() != waiting) continue;
    pending.pop_back();
    if (!is_done(each.result)) code.push_back(&each);
  }
  return code;
}

// What another function uses, the pipeline may not have.
std::set<Id> FunctionsThatRun(const ir::Module& module) {
  std::set<Id> called;
  for (const ir::Function* function : analysis::BottomUpOrder(module) | std::views::reverse) {
    if (!module.IsEntryPoint(*function) && !called.contains(function->id())) continue;
    called.insert(function->id());
    ForEachInstruction(*function, [&](const Instruction& each) {
      for (const Id callee : analysis::CalleesOf(module, each)) called.insert(callee);
    });
  }
  return called;
}

std::vector<const Instruction*> DivisionsOfX(const ir::Module& module, const SwizzlePlan& plan) {
  std::vector<const Instruction*> divisions;
  const std::set<Id> running = FunctionsThatRun(module);
  for (const auto& [function, reads] : plan.reads) {
    if (!running.contains(function->id())) continue;
    ForEachInstruction(*function, [&](const Instruction& each) {
      const bool divides = each.opcode == Op::OpUDiv || each.opcode == Op::OpSDiv ||
                           each.opcode == Op::OpUMod || each.opcode == Op::OpSMod ||
                           each.opcode == Op::OpSRem;
      if (!divides || ir::IntegerWidth(module.Def(each.type)) != 32) return;
      const Instruction* x = &module.Def(each[ir::kLeft]);
      if (x->Is(Op::OpBitcast)) x = &module.Def((*x)[ir::kSource]);
      const auto read = analysis::BuiltInOf(module, *x);
      if (read && read->built_in == BuiltIn::WorkgroupId && read->component == 0U)
        divisions.push_back(&each);
    });
  }
  return divisions;
}

// It says why if there is none.
bool FindGrid(Context& context, SwizzlePlan& plan) {
  constexpr unsigned kXAndY = 3;
  const ir::Module& module = context.module();
  if ((ComponentsRead(module, plan) & kXAndY) == kXAndY) return true;
  const std::vector<const Instruction*> divisions = DivisionsOfX(module, plan);
  if (divisions.empty()) {
    context.Missed(kOneDimension, nullptr);
  } else if (std::ranges::count(module.preamble, Op::OpEntryPoint, &Instruction::opcode) > 1) {
    context.Missed(kSeveralEntryPoints, nullptr);
  } else {
    for (const Instruction* division : divisions) {
      plan.width = ComputationOf(module, (*division)[ir::kRight]);
      if (!plan.width.empty()) return true;
    }
    context.Missed(kUnknownWidth, nullptr, divisions[0]);
  }
  return false;
}

SwizzlePlan PlanSwizzle(Context& context) {
  SwizzlePlan plan = {context.flag_value().value_or(kDefaultBand)};
  if (const Instruction* blocker = FindIdReads(context.module(), plan)) {
    context.Missed(kUnknownIdUse, nullptr, blocker);
  } else if (const Instruction* observer = FindObserverOfOrder(context)) {
    context.Missed(kSeesOrder, nullptr, observer);
  } else if (FindGrid(context, plan) && context.Permit(kSwizzled, nullptr)) {
    return plan;
  }
  return {};
}

// Computes the new ids at the start of a function.
class IdBuilder {
 public:
  IdBuilder(ir::Module& module, SwizzlePlan& plan, Block& entry)
      : module_(module),
        plan_(plan),
        builder_(ir::Builder::AfterVariables(module, entry)),
        uint_(ir::UintType(module)),
        vector_(module.Intern(Op::OpTypeVector, 0, {Ref(uint_), Literal(3)})),
        launched_(Load(BuiltIn::WorkgroupId)),
        swizzled_(Swizzle(Load(BuiltIn::NumWorkgroups))) {}

  // In the type that the built-in is declared with.
  Id NewValueOf(BuiltIn built_in) {
    const auto [entry, is_new] = new_values_.try_emplace(built_in, swizzled_);
    if (!is_new) return entry->second;
    if (built_in == BuiltIn::GlobalInvocationId) {
      const Id moved = Apply(Op::OpISub, swizzled_, launched_, vector_);
      entry->second =
          Apply(Op::OpIAdd, Load(built_in), Apply(Op::OpIMul, moved, Size(), vector_), vector_);
    }
    return entry->second = Cast(entry->second, types_.at(built_in));
  }

 private:
  struct Place {
    Id x;
    Id y;
  };

  Id Swizzle(Id grid) {
    const Place own = {Component(launched_, 0), Component(launched_, 1)};
    const Id width = Component(grid, 0);
    const Place moved = plan_.width.empty() ? InBands(own, width, Component(grid, 1))
                                            : Place{InLinearBands(own.x, width), own.y};
    return builder_.Value(Op::OpCompositeConstruct, vector_,
                          {Ref(moved.x), Ref(moved.y), Ref(Component(launched_, 2))});
  }

  Place InBands(Place own, Id width, Id height) {
    const Id band = Constant(plan_.band);
    // A grid so wide that a band's count would overflow keeps bands of one row.
    const Id fits = Less(width, Constant(analysis::Range::kMax / plan_.band));
    const Id row = Choose(fits, Apply(Op::OpUMod, own.y, band, uint_), Constant(0));
    const Id first = Apply(Op::OpISub, own.y, row, uint_);
    const Id left = Apply(Op::OpISub, height, first, uint_);
    const Id rows = Choose(fits, Choose(Less(left, band), left, band), Constant(1));
    const Id before = Apply(Op::OpIMul, row, width, uint_);
    const Id number = Apply(Op::OpIAdd, before, own.x, uint_);
    const Id new_x = Apply(Op::OpUDiv, number, rows, uint_);
    return {new_x, Apply(Op::OpIAdd, first, Apply(Op::OpUMod, number, rows, uint_), uint_)};
  }

  // Those after the last whole row keep their ids. They compute with row 0, which is always
  // defined.
  Id InLinearBands(Id id, Id count) {
    Cloner cloner(module_);
    for (const Instruction* each : plan_.width) {
      if (each->block != nullptr) cloner.RemapOperands(builder_.Insert(cloner.Clone(*each)));
    }
    const Id given = Cast(cloner.CopyOf(plan_.width.back()->result), uint_);
    const Id width = Choose(Less(Constant(0), given), given, Constant(1));
    const Id height = Apply(Op::OpUDiv, count, width, uint_);
    const Id y = Apply(Op::OpUDiv, id, width, uint_);
    const Id is_in_whole_row = Less(y, height);
    const Place own = {Apply(Op::OpUMod, id, width, uint_),
                       Choose(is_in_whole_row, y, Constant(0))};
    const Place moved = InBands(own, width, Choose(is_in_whole_row, height, Constant(1)));
    const Id row_start = Apply(Op::OpIMul, moved.y, width, uint_);
    return Choose(is_in_whole_row, Apply(Op::OpIAdd, row_start, moved.x, uint_), id);
  }

  Id Constant(std::uint32_t value) { return ir::UintConstant(module_, value); }
  Id Less(Id a, Id b) { return Apply(Op::OpULessThan, a, b, ir::BoolType(module_)); }
  Id Choose(Id condition, Id if_true, Id if_false) {
    return builder_.Value(Op::OpSelect, uint_, {Ref(condition), Ref(if_true), Ref(if_false)});
  }
  Id Apply(Op opcode, Id left, Id right, Id type) {
    return builder_.Value(opcode, type, {Ref(left), Ref(right)});
  }
  Id Component(Id vector, std::uint32_t which) {
    return builder_.Value(Op::OpCompositeExtract, uint_, {Ref(vector), Literal(which)});
  }
  Id Cast(Id value, Id type) {
    return module_.Def(value).type == type ? value
                                           : builder_.Value(Op::OpBitcast, type, {Ref(value)});
  }
  Id Size() {
    const std::vector<Id>& size = plan_.size;
    if (size.size() == 1) return size[0];
    return builder_.Value(
        Op::OpCompositeConstruct, vector_,
        {Ref(Cast(size.at(0), uint_)), Ref(Cast(size.at(1), uint_)), Ref(Cast(size.at(2), uint_))});
  }

  Id Load(BuiltIn built_in) {
    const Id value = LoadBuiltIn(module_, builder_, built_in, vector_);
    types_[built_in] = module_.Def(value).type;
    return Cast(value, vector_);
  }

  ir::Module& module_;
  SwizzlePlan& plan_;
  ir::Builder builder_;
  const Id uint_;
  const Id vector_;
  std::map<BuiltIn, Id> types_;  // As they are declared.
  const Id launched_;
  const Id swizzled_;
  std::map<BuiltIn, Id> new_values_;
};

void ApplySwizzle(ir::Module& module, SwizzlePlan& plan) {
  for (const auto& [function, reads] : plan.reads) {
    IdBuilder ids(module, plan, *function->blocks.front());
    for (const auto& [load, read] : reads) {
      const Id value = ids.NewValueOf(read.built_in);
      if (module.Def(load->type).Is(Op::OpTypeVector)) {
        ir::Rewrite(module, *load, Op::OpCopyObject, {Ref(value)});
      } else {
        ir::Rewrite(module, *load, Op::OpCompositeExtract, {Ref(value), Literal(*read.component)});
      }
    }
  }
}

}  // namespace

void Swizzle(ModuleSteps& steps) { steps.Run(Step{"swizzle", PlanSwizzle, ApplySwizzle}); }

}  // namespace coopt::passes
