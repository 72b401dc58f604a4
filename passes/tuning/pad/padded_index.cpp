#include "passes/tuning/pad/padded_index.hpp"

#include "src/ir/constants.hpp"

namespace coopt::passes {
namespace {

constexpr std::size_t kMostSplits = 16;

}  // namespace

PaddedIndex::PaddedIndex(FunctionAnalyses& analyses, analysis::Columns& columns, Rows rows,
                         Id index, const Block& where)
    : rows_(rows) {
  constexpr std::uint64_t kLargest = analysis::Range::kMax;
  const ir::Module& module = analyses.module();
  const auto high = [&](Id id) {
    return analyses.ranges().Of(analyses.values().Of(id), where).high;
  };
  const auto adds_without_carry = [&](Id left, Id right) {
    return high(left) + high(right) <= kLargest &&
           columns.Last(left, rows.pitch, where) + columns.Last(right, rows.pitch, where) <
               rows.pitch;
  };
  const auto as_whole_rows = [&](const Instruction& product) -> std::optional<Part> {
    for (const std::size_t side : {ir::kLeft, ir::kRight}) {
      const auto factor = ir::ConstantValue(module, product[side]);
      const Id other = product[ir::OtherSide(side)];
      if (factor && *factor % rows.pitch == 0 && high(other) * *factor <= kLargest) {
        return Part{other, static_cast<std::uint32_t>(rows.Padded(*factor))};
      }
    }
    return std::nullopt;
  };

  std::size_t splits = 0;
  for (std::vector<Id> pending = {index}; !pending.empty();) {
    const Instruction& value = module.Def(pending.back());
    pending.pop_back();
    if (const auto constant = ir::ConstantValue(module, value.result)) {
      constant_ += static_cast<std::uint32_t>(rows.Padded(*constant));
    } else if (high(value.result) < rows.pitch) {
      parts_.push_back({value.result, 1});
    } else if (value.Is(Op::OpIAdd) && ++splits <= kMostSplits &&
               adds_without_carry(value[ir::kLeft], value[ir::kRight])) {
      pending.insert(pending.end(), {value[ir::kRight], value[ir::kLeft]});
    } else {
      const auto whole_rows = value.Is(Op::OpIMul) ? as_whole_rows(value) : std::nullopt;
      parts_.push_back(whole_rows.value_or(Part{value.result}));
    }
  }
}

Id PaddedIndex::Emit(ir::Module& module, ir::Builder builder) const {
  const Id type = ir::UintType(module);
  const auto constant = [&](std::uint64_t value) { return ir::Constant(module, type, value); };
  const auto apply = [&](Op opcode, Id left, Id right) {
    return builder.Value(opcode, type, {Ref(left), Ref(right)});
  };
  Id sum = 0;
  for (auto [value, factor] : parts_) {
    if (module.Def(value).type != type) value = builder.Value(Op::OpBitcast, type, {Ref(value)});
    if (!factor) {
      const Id row = apply(Op::OpUDiv, value, constant(rows_.pitch));
      value = apply(Op::OpIAdd, value, apply(Op::OpIMul, row, constant(rows_.pad)));
    } else if (*factor != 1) {
      value = apply(Op::OpIMul, value, constant(*factor));
    }
    sum = sum != 0 ? apply(Op::OpIAdd, sum, value) : value;
  }
  if (sum == 0) return constant(constant_);
  return constant_ != 0 ? apply(Op::OpIAdd, sum, constant(constant_)) : sum;
}

}  // namespace coopt::passes
