#include "passes/support/entry_points.hpp"

#include <set>

#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {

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

std::vector<std::pair<spv::BuiltIn, BuiltInSource>> BuiltInsIn(const ir::Module& module,
                                                               const Instruction& variable) {
  constexpr auto kBuiltIn = spv::Decoration::BuiltIn;
  if (const Instruction* own = module.FindDecoration(variable.result, kBuiltIn)) {
    return {{spv::BuiltIn{own->operands.back().word}, {&variable}}};
  }
  std::vector<std::pair<spv::BuiltIn, BuiltInSource>> members;
  const Instruction& type = module.Def(module.Def(variable.type)[ir::kPointee]);
  for (std::uint32_t i = 0; type.Is(Op::OpTypeStruct) && i < type.operands.size(); ++i) {
    if (const Instruction* decoration = module.FindMemberDecoration(type.result, i, kBuiltIn)) {
      members.push_back({spv::BuiltIn{decoration->operands.back().word}, {&variable, i}});
    }
  }
  return members;
}

Id LoadBuiltIn(ir::Module& module, ir::Builder& builder, spv::BuiltIn built_in, Id type) {
  constexpr auto kInput = spv::StorageClass::Input;
  const auto pointer_to = [&](Id pointee) {
    return module.Intern(Op::OpTypePointer, 0, {Literal(kInput), Ref(pointee)});
  };
  BuiltInSource source;
  for (const Instruction* each : module.globals) {
    if (!each->Is(Op::OpVariable) || spv::StorageClass{(*each)[ir::kStorage]} != kInput) continue;
    for (const auto& [held, place] : BuiltInsIn(module, *each)) {
      if (held == built_in) source = place;
    }
  }
  if (source.variable == nullptr) {
    const Id pointer_type = pointer_to(type);
    const Id variable = module.AddGlobal(
        module.Create(Op::OpVariable, pointer_type, module.NewId(), {Literal(kInput)}));
    module.AddAnnotation(
        module.Create(Op::OpDecorate, 0, 0,
                      {Ref(variable), Literal(spv::Decoration::BuiltIn), Literal(built_in)}));
    source.variable = &module.Def(variable);
  }
  Id pointer = source.variable->result;
  AddToInterfaces(module, pointer);
  type = module.Def(source.variable->type)[ir::kPointee];
  if (source.member) {
    type = ir::MemberType(module.Def(type), *source.member);
    pointer = builder.Value(Op::OpAccessChain, pointer_to(type),
                            {Ref(pointer), Ref(ir::UintConstant(module, *source.member))});
  }
  return builder.Value(Op::OpLoad, type, {Ref(pointer)});
}

void AddToInterfaces(ir::Module& module, Id variable, Id beside) {
  for (Instruction* entry : module.preamble) {
    const auto lists = [&](Id id) {
      return std::ranges::any_of(entry->operands,
                                 [&](ir::Operand each) { return each.is_id && each.word == id; });
    };
    if (!entry->Is(Op::OpEntryPoint) || lists(variable) || (beside != 0 && !lists(beside)))
      continue;
    std::vector<ir::Operand> operands(entry->operands.begin(), entry->operands.end());
    operands.push_back(Ref(variable));
    module.SetOperands(*entry, operands);
  }
}

}  // namespace coopt::passes
