#include "src/analysis/built_ins.hpp"

#include "src/ir/constants.hpp"

namespace coopt::analysis {

std::optional<BuiltInRead> BuiltInOf(const ir::Module& module, const ir::Instruction& value) {
  using ir::Op;
  // A member and a component at most, the last index first.
  ir::SmallVector<std::optional<std::uint32_t>, 2> path;
  const ir::Instruction* at = &value;
  if (at->Is(Op::OpCompositeExtract)) {
    for (std::size_t i = at->operands.size(); --i > 0;) path.push_back((*at)[i]);
    at = &module.Def((*at)[ir::kComposite]);
  }
  if (!at->Is(Op::OpLoad)) return std::nullopt;
  for (at = &module.Def((*at)[ir::kPointer]);
       (at->Is(Op::OpAccessChain) || at->Is(Op::OpInBoundsAccessChain)) && path.size() <= 2;
       at = &module.Def((*at)[ir::kBase])) {
    for (std::size_t i = at->operands.size(); --i > 0;) {
      path.push_back(std::optional<std::uint32_t>(ir::ConstantValue(module, (*at)[i])));
    }
  }
  if (!at->Is(Op::OpVariable) ||
      spv::StorageClass{(*at)[ir::kStorage]} != spv::StorageClass::Input) {
    return std::nullopt;
  }

  constexpr auto kBuiltIn = spv::Decoration::BuiltIn;
  const ir::Instruction* decoration = module.FindDecoration(at->result, kBuiltIn);
  if (decoration == nullptr && !path.empty() && path.back()) {
    decoration =
        module.FindMemberDecoration(module.Def(at->type)[ir::kPointee], *path.back(), kBuiltIn);
    path.pop_back();
  }
  if (decoration == nullptr || path.size() > 1) return std::nullopt;
  return BuiltInRead{spv::BuiltIn{decoration->operands.back().word}, path.empty() ? 0 : path[0]};
}

}  // namespace coopt::analysis
