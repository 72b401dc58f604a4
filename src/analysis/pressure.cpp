#include "src/analysis/pressure.hpp"

#include <numeric>
#include <utility>

#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::analysis {
namespace {

constexpr std::uint64_t kUsualSide = 16;
constexpr std::uint64_t kRegisterBytes = 4;
// Far beyond any register file, and far from overflow.
constexpr std::uint64_t kPlenty = 1 << 12;

std::uint64_t LeafRegisters(const ir::Module& module, const Instruction& type,
                            const GpuModel& gpu) {
  std::uint64_t bytes = ir::PackedBytes(module, type);
  if (type.Is(Op::OpTypeVector))
    bytes = type[ir::kSize] * ir::PackedBytes(module, module.Def(type[ir::kElement]));
  if (ir::IsMatrix(type)) {
    const auto side = [&](std::size_t operand) {
      return std::min(ir::ConstantValue(module, type[operand]).value_or(kUsualSide), kPlenty);
    };
    // A workgroup's matrix is spread over several subgroups; take four.
    const std::uint64_t subgroups = MatrixScope(module, type) == Scope::kWorkgroup ? 4 : 1;
    bytes = side(ir::kRows) * side(ir::kColumns) * HeldBytesPerElement(module, type, gpu) /
            (gpu.subgroup_size * subgroups);
  }
  return (bytes + kRegisterBytes - 1) / kRegisterBytes;
}

// Whether it is a variable of matrices or of several values, which drivers keep in registers. One
// with an initializer is mostly a table of constants.
bool IsHeldWhole(const ir::Module& module, const Instruction& variable) {
  if (!variable.Is(Op::OpVariable)) return false;
  const Instruction& type = module.Def(module.Def(variable.type)[ir::kPointee]);
  if (type.holds_matrix) return variable.block != nullptr;
  return (variable.block != nullptr ||
          spv::StorageClass{variable[ir::kStorage]} == spv::StorageClass::Private) &&
         ir::IsAggregate(type) && variable.operands.size() <= ir::kInitializer;
}

}  // namespace

std::uint32_t HeldBytesPerElement(const ir::Module& module, const Instruction& matrix,
                                  const GpuModel& gpu) {
  const std::uint32_t bytes =
      std::max(ir::PackedBytes(module, module.Def(matrix[ir::kComponent])), 1U);
  const bool is_accumulator =
      ir::ConstantValue(module, matrix[ir::kUse]) ==
      static_cast<unsigned>(spv::CooperativeMatrixUse::MatrixAccumulatorKHR);
  return is_accumulator ? std::max(bytes, gpu.min_accumulator_bytes) : bytes * gpu.operand_copies;
}

std::uint32_t RegistersOf(const ir::Module& module, Id id, const GpuModel& gpu) {
  std::uint64_t registers = 0;
  std::vector<std::pair<Id, std::uint64_t>> pending = {{id, 1}};
  for (std::uint64_t step = 0; !pending.empty() && step < kPlenty; ++step) {
    const auto [type_id, count] = pending.back();
    pending.pop_back();
    const Instruction& type = module.Def(type_id);
    if (type.Is(Op::OpTypeArray)) {
      const std::uint64_t length = std::min(ir::MemberCount(module, type).value_or(1), kPlenty);
      pending.emplace_back(type[ir::kElement], std::min(count * length, kPlenty));
    } else if (type.Is(Op::OpTypeStruct)) {
      for (const ir::Operand& member : type.operands) pending.emplace_back(member.word, count);
    } else {
      registers += count * LeafRegisters(module, type, gpu);
    }
  }
  return static_cast<std::uint32_t>(std::min(registers, kPlenty));
}

Liveness::Liveness(FunctionAnalyses& analyses, const Rearrangement* planned)
    : module_(analyses.module()),
      cfg_(analyses.cfg()),
      live_until_(cfg_.instructions().size()),
      blocks_(cfg_.blocks().size()) {
  Arrange(planned);
  const auto value_of = [&](Id id) -> const Instruction& {
    const bool is_replaced = planned != nullptr && planned->replacements.contains(id);
    return module_.Def(is_replaced ? planned->replacements.at(id) : id);
  };
  const auto takes_registers = [&](const Instruction& value) {
    if (value.block == nullptr || value.type == 0) return false;
    const Instruction& type = module_.Def(value.type);
    // What is loaded from a matrix variable is that variable's registers.
    if (type.holds_matrix) return !value.Is(Op::OpLoad);
    return !ir::IsPointer(type) &&
           analyses.uniformity().OfValue(value.result) == Scope::kInvocation;
  };
  std::vector<std::pair<std::uint32_t, Point>> uses;
  std::map<Id, Span> variables;
  for (const Instruction* user : order_) {
    if (BehaviorOf(module_, *user) == Behavior::kDebug) continue;
    for (std::size_t i = 0; i < user->operands.size(); ++i) {
      if (!user->operands[i].is_id) continue;
      const Instruction& value = value_of((*user)[i]);
      if (takes_registers(value)) {
        uses.emplace_back(value.position, Before(module_.PlaceOfUse(*user, i)));
      } else if (IsHeldWhole(module_, value)) {
        const std::uint32_t at = Before(*user).position;
        variables.try_emplace(value.result, Span{at}).first->second.end = at;
      }
    }
  }

  std::ranges::stable_sort(uses, {}, &decltype(uses)::value_type::first);
  std::vector<Point> points;
  for (auto use = uses.begin(); use != uses.end();) {
    const std::uint32_t position = use->first;
    for (points.clear(); use != uses.end() && use->first == position; ++use)
      points.push_back(use->second);
    AddValue(*cfg_.instructions()[position], points);
  }
  for (const auto& [id, accesses] : variables) AddVariable(module_.Def(id), accesses);
}

void Liveness::Arrange(const Rearrangement* planned) {
  points_.resize(cfg_.instructions().size());
  order_.reserve(points_.size());
  starts_.push_back(0);
  for (const Block* block : cfg_.blocks()) {
    for (const Instruction* instruction :
         planned != nullptr ? planned->blocks[block->index] : block->instructions) {
      points_[instruction->position] = {block, static_cast<std::uint32_t>(order_.size())};
      order_.push_back(instruction);
    }
    starts_.push_back(static_cast<std::uint32_t>(order_.size()));
  }
}

void Liveness::AddValue(const Instruction& value, std::span<const Point> uses) {
  const Point home = Before(value);
  for (std::vector pending(uses.begin(), uses.end()); !pending.empty();) {
    const auto [block, until] = pending.back();
    pending.pop_back();
    live_until_[value.position] = std::max(live_until_[value.position], until);
    BlockState& state = blocks_[block->index];
    if (state.value == &value) {
      intervals_[state.interval].span.end = std::max(intervals_[state.interval].span.end, until);
      continue;
    }
    state = {&value, intervals_.size()};
    const bool is_home = block == home.block;
    intervals_.push_back({value.type, {is_home ? home.position : starts_[block->index], until}});
    if (is_home) continue;
    for (const Block* from : cfg_.Predecessors(*block))
      pending.push_back({from, Extent(*from, *from).end});
  }
}

// A variable is live from its first access to its last, and throughout loops that hold just some.
void Liveness::AddVariable(const Instruction& variable, Span accesses) {
  Span live = accesses;
  for (const std::uint32_t end : {accesses.begin, accesses.end}) {
    for (const Loop* loop = cfg_.LoopOf(*Before(*order_[end]).block); loop != nullptr;
         loop = loop->outer_loop) {
      const Span span = Extent(*loop->header, *cfg_.blocks()[loop->merge->index - 1]);
      if (span.Contains(accesses.begin) && span.Contains(accesses.end)) break;
      live = {std::min(live.begin, span.begin), std::max(live.end, span.end)};
    }
  }
  variables_.push_back({module_.Def(variable.type)[ir::kPointee], live});
}

std::vector<Id> Liveness::TypesLiveAt(std::uint32_t position) {
  const auto begin = [](const Interval& interval) { return interval.span.begin; };
  if (!std::exchange(is_sorted_, true)) std::ranges::sort(intervals_, {}, begin);
  const Block& block = *Before(*order_[position]).block;
  const std::span in_block(std::ranges::lower_bound(intervals_, starts_[block.index], {}, begin),
                           std::ranges::upper_bound(intervals_, position, {}, begin));
  std::vector<Id> types;
  for (const std::span<Interval> some : {in_block, std::span(variables_)}) {
    for (const auto& [type, span] : some) {
      if (span.Contains(position)) types.push_back(type);
    }
  }
  return types;
}

std::uint32_t Liveness::LiveUntil(const Instruction& value) const {
  return value.block != nullptr ? live_until_[value.position] : 0;
}

std::vector<std::uint32_t> Liveness::Pressure(const GpuModel& gpu) const {
  std::vector<std::uint32_t> pressure(order_.size() + 1);
  std::unordered_map<Id, std::uint32_t> sizes;
  for (const std::vector<Interval>* some : {&intervals_, &variables_}) {
    for (const auto& [type, span] : *some) {
      const auto [size, is_new] = sizes.try_emplace(type);
      if (is_new) size->second = RegistersOf(module_, type, gpu);
      pressure[span.begin] += size->second;
      pressure[span.end] -= size->second;
    }
  }
  std::partial_sum(pressure.begin(), pressure.end(), pressure.begin());
  return pressure;
}

}  // namespace coopt::analysis
