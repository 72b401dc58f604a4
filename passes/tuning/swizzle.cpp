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

// A variable, or a member of one.
struct BuiltInSource {
  const Instruction* variable = nullptr;
  std::optional<std::uint32_t> member;
};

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

std::vector<std::pair<BuiltIn, BuiltInSource>> BuiltInsIn(const ir::Module& module,
                                                          const Instruction& variable) {
  constexpr auto kBuiltIn = spv::Decoration::BuiltIn;
  if (const Instruction* own = module.FindDecoration(variable.result, kBuiltIn)) {
    return {{BuiltIn{own->operands.back().word}, {&variable}}};
  }
  std::vector<std::pair<BuiltIn, BuiltInSource>> members;
  const Instruction& type = module.Def(module.Def(variable.type)[ir::kPointee]);
  for (std::uint32_t i = 0; type.Is(Op::OpTypeStruct) && i < type.operands.size(); ++i) {
    if (const Instruction* decoration = module.FindMemberDecoration(type.result, i, kBuiltIn)) {
      members.push_back({BuiltIn{decoration->operands.back().word}, {&variable, i}});
    }
  }
  return members;
}

// The size that all entry points share, or nothing.
std::vector<Id> WorkgroupSizeOf(ir::Module& module) {
  if (const auto decorated = module.workgroup_sizes(); !decorated.empty()) {
    const bool is_one_constant =
        decorated.size() == 1 && !module.Def(decorated[0]).Is(Op::OpVariable);
    return is_one_constant ? std::vector{decorated[0]} : std::vector<Id>();
  }
  std::set<std::vector<Id>> sizes;
  for (const Instruction* mode : module.preamble) {
    if (!mode->Is(Op::OpExecutionMode) && !mode->Is(Op::OpExecutionModeId)) continue;
    const spv::ExecutionMode kind{(*mode)[ir::kMode]};
    if (kind != spv::ExecutionMode::LocalSize && kind != spv::ExecutionMode::LocalSizeId) continue;
    std::vector<Id> size;
    for (const ir::Operand& side : mode->operands.subspan(ir::kFirstModeValue)) {
      if (side.is_id && ir::IntegerWidth(module.TypeOf(side.word)) != 32) return {};
      size.push_back(side.is_id ? side.word : ir::UintConstant(module, side.word));
    }
    sizes.insert(std::move(size));
  }
  return sizes.size() == 1 ? *sizes.begin() : std::vector<Id>();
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
    return entry->second = Cast(entry->second, TypeOf(plan_.sources.at(built_in)));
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
  Id InputPointer(Id type) {
    return module_.Intern(Op::OpTypePointer, 0, {Literal(spv::StorageClass::Input), Ref(type)});
  }
  Id TypeOf(const BuiltInSource& source) const {
    const Id held = module_.Def(source.variable->type)[ir::kPointee];
    return source.member ? ir::MemberType(module_.Def(held), *source.member) : held;
  }

  Id Size() {
    const std::vector<Id>& size = plan_.size;
    if (size.size() == 1) return size[0];
    return builder_.Value(
        Op::OpCompositeConstruct, vector_,
        {Ref(Cast(size.at(0), uint_)), Ref(Cast(size.at(1), uint_)), Ref(Cast(size.at(2), uint_))});
  }

  Id Load(BuiltIn built_in) {
    BuiltInSource& source = plan_.sources[built_in];
    if (source.variable == nullptr) {
      const Id variable =
          module_.AddGlobal(module_.Create(Op::OpVariable, InputPointer(vector_), module_.NewId(),
                                           {Literal(spv::StorageClass::Input)}));
      module_.AddAnnotation(
          module_.Create(Op::OpDecorate, 0, 0,
                         {Ref(variable), Literal(spv::Decoration::BuiltIn), Literal(built_in)}));
      source.variable = &module_.Def(variable);
    }
    Id pointer = source.variable->result;
    if (source.member) {
      pointer = Apply(Op::OpAccessChain, pointer, ir::UintConstant(module_, *source.member),
                      InputPointer(TypeOf(source)));
    }
    return Cast(builder_.Value(Op::OpLoad, TypeOf(source), {Ref(pointer)}), vector_);
  }

  ir::Module& module_;
  SwizzlePlan& plan_;
  ir::Builder builder_;
  const Id uint_;
  const Id vector_;
  const Id launched_;
  const Id swizzled_;
  std::map<BuiltIn, Id> new_values_;
};

void AddToInterfaces(ir::Module& module, Id variable) {
  const auto names_it = [&](const ir::Operand& each) {
    return each.is_id && each.word == variable;
  };
  for (Instruction* entry : module.preamble) {
    if (!entry->Is(Op::OpEntryPoint) || std::ranges::any_of(entry->operands, names_it)) continue;
    std::vector<ir::Operand> operands(entry->operands.begin(), entry->operands.end());
    operands.push_back(Ref(variable));
    module.SetOperands(*entry, operands);
  }
}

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
  for (const BuiltIn built_in : {BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups}) {
    AddToInterfaces(module, plan.sources.at(built_in).variable->result);
  }
}

}  // namespace

void Swizzle(ModuleSteps& steps) { steps.Run(Step{"swizzle", PlanSwizzle, ApplySwizzle}); }

}  // namespace coopt::passes
