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

#include <set>

#include "passes/passes.hpp"
#include "src/analysis/built_ins.hpp"
#include "src/analysis/global_uses.hpp"
#include "src/ir/constants.hpp"
#include "passes/support/entry_points.hpp"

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
constexpr Reason kOneDimension{"one-dimensional",
                               "workgroups keep their order: the kernel does not read both the x "
                               "and the y of its workgroup"};

constexpr std::uint32_t kDefaultBand = 8;

using IdReads = std::vector<std::pair<Instruction*, analysis::BuiltInRead>>;

struct SwizzlePlan {
  std::uint32_t band = 0;
  std::map<BuiltIn, BuiltInSource> sources;
  std::vector<std::pair<ir::Function*, IdReads>> reads;
  std::vector<Id> size;  // Of a workgroup: a vector, or three numbers.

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

bool ReadsTwoDimensions(const ir::Module& module, const SwizzlePlan& plan) {
  std::set<std::uint32_t> components;
  for (const auto& [function, reads] : plan.reads) {
    for (const auto& [load, read] : reads) {
      if (module.Def(load->type).Is(Op::OpTypeVector)) return true;
      components.insert(*read.component);
    }
  }
  return components.contains(0) && components.contains(1);
}

SwizzlePlan PlanSwizzle(Context& context) {
  SwizzlePlan plan = {context.flag_value().value_or(kDefaultBand)};
  if (const Instruction* blocker = FindIdReads(context.module(), plan)) {
    context.Missed(kUnknownIdUse, nullptr, blocker);
  } else if (const Instruction* observer = FindObserverOfOrder(context)) {
    context.Missed(kSeesOrder, nullptr, observer);
  } else if (!ReadsTwoDimensions(context.module(), plan)) {
    context.Missed(kOneDimension, nullptr);
  } else if (context.Permit(kSwizzled, nullptr)) {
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
  Id Swizzle(Id grid) {
    const auto choose = [&](Id condition, Id if_true, Id if_false) {
      return builder_.Value(Op::OpSelect, uint_, {Ref(condition), Ref(if_true), Ref(if_false)});
    };
    const auto less = [&](Id a, Id b) {
      return Apply(Op::OpULessThan, a, b, ir::BoolType(module_));
    };
    const auto constant = [&](std::uint32_t value) { return ir::UintConstant(module_, value); };
    const Id width = Component(grid, 0), y = Component(launched_, 1), band = constant(plan_.band);
    // A grid so wide that a band's count would overflow keeps bands of one row.
    const Id fits = less(width, constant(analysis::Range::kMax / plan_.band));
    const Id row = choose(fits, Apply(Op::OpUMod, y, band, uint_), constant(0));
    const Id first = Apply(Op::OpISub, y, row, uint_);
    const Id left = Apply(Op::OpISub, Component(grid, 1), first, uint_);
    const Id rows = choose(fits, choose(less(left, band), left, band), constant(1));
    const Id before = Apply(Op::OpIMul, row, width, uint_);
    const Id number = Apply(Op::OpIAdd, before, Component(launched_, 0), uint_);
    const Id new_x = Apply(Op::OpUDiv, number, rows, uint_);
    const Id new_y = Apply(Op::OpIAdd, first, Apply(Op::OpUMod, number, rows, uint_), uint_);
    return builder_.Value(Op::OpCompositeConstruct, vector_,
                          {Ref(new_x), Ref(new_y), Ref(Component(launched_, 2))});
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
