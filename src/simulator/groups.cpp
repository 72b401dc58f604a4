// The instructions by which the active invocations of a subgroup vote, and exchange or combine
// values.

#include <spirv/unified1/GLSL.std.450.h>

#include <limits>

#include "src/simulator/numbers.hpp"
#include "src/simulator/turn.hpp"

namespace coopt::simulator {
namespace {

struct Reduction {
  Calculation combine = nullptr;
  std::uint64_t identity = 0;
};

Reduction ReductionOf(Op opcode, Scalar type) {
  using enum spv::Op;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::uint64_t ones = ir::Truncate(~std::uint64_t{0}, 8 * SizeOf(type));
  // clang-format off
  switch (opcode) {
    case OpGroupNonUniformIAdd: return {CalculationOf(OpIAdd), 0};
    case OpGroupNonUniformFAdd: return {CalculationOf(OpFAdd), 0};
    case OpGroupNonUniformIMul: return {CalculationOf(OpIMul), 1};
    case OpGroupNonUniformFMul: return {CalculationOf(OpFMul), Encode(type, 1)};
    case OpGroupNonUniformSMin: return {GlslCalculationOf(GLSLstd450SMin), ones >> 1};
    case OpGroupNonUniformUMin: return {GlslCalculationOf(GLSLstd450UMin), ones};
    case OpGroupNonUniformFMin: return {GlslCalculationOf(GLSLstd450FMin), Encode(type, kInfinity)};
    case OpGroupNonUniformSMax: return {GlslCalculationOf(GLSLstd450SMax), (ones >> 1) + 1};
    case OpGroupNonUniformUMax: return {GlslCalculationOf(GLSLstd450UMax), 0};
    case OpGroupNonUniformFMax: return {GlslCalculationOf(GLSLstd450FMax), Encode(type, -kInfinity)};
    case OpGroupNonUniformBitwiseAnd: return {CalculationOf(OpBitwiseAnd), ones};
    case OpGroupNonUniformLogicalAnd: return {CalculationOf(OpBitwiseAnd), 1};
    case OpGroupNonUniformBitwiseOr: case OpGroupNonUniformLogicalOr: return {CalculationOf(OpBitwiseOr), 0};
    case OpGroupNonUniformBitwiseXor: case OpGroupNonUniformLogicalXor: return {CalculationOf(OpBitwiseXor), 0};
    default: return {};
  }
  // clang-format on
}

// The invocations whose values go into this one's result.
Lanes ContributorsTo(const Turn& turn, std::uint32_t lane) {
  const Step& step = turn.step;
  switch (spv::GroupOperation{step[ir::kGroupOperation].at}) {
    case spv::GroupOperation::Reduce:
      return Lanes::Below(turn.machine.code.subgroup_size);
    case spv::GroupOperation::InclusiveScan:
      return Lanes::Below(lane + 1);
    case spv::GroupOperation::ExclusiveScan:
      return Lanes::Below(lane);
    case spv::GroupOperation::ClusteredReduce: {
      const auto size =
          static_cast<std::uint32_t>(turn.registers(step[ir::kClusterSize], lane).bits);
      return Lanes::Below((lane | (size - 1)) + 1) - Lanes::Below(lane & ~(size - 1));
    }
    default:
      turn.machine.code.Refuse(step, "partitioned operations are not simulated");
  }
}

void Reduce(const Turn& turn, const Reduction& reduction) {
  const Step& step = turn.step;
  const Scalar type = step.result.type->scalar;
  for (std::uint64_t part = 0; part < step.result.type->cells; ++part) {
    Cell total = {reduction.identity};
    Lanes included;
    for (const std::uint32_t lane : turn.active) {
      const Lanes wanted = ContributorsTo(turn, lane) & turn.active;
      if (!(included - wanted).empty()) {
        total = {reduction.identity};
        included = {};
      }
      for (const std::uint32_t other : wanted - included) {
        const Cell value = turn.registers(step[ir::kReduced], other, part);
        const Answer both =
            reduction.combine({Number{type, total.bits}, Number{type, value.bits}}, type);
        total.bits = ir::Truncate(*both, 8 * SizeOf(type));
        total = total.After(value);
      }
      included = wanted;
      turn.registers(step.result, lane, part) = total;
    }
  }
}

// The invocation whose value this one gets, given the operand that says which. Empty if the step is
// no exchange.
std::optional<std::uint64_t> SourceFor(const Turn& turn, std::uint64_t lane, std::uint64_t which) {
  using enum spv::Op;
  const Step& step = turn.step;
  switch (step.opcode) {
    case OpGroupNonUniformBroadcastFirst:
      return turn.active.first();
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformShuffle:
      return which;
    case OpGroupNonUniformShuffleXor:
      return lane ^ which;
    case OpGroupNonUniformShuffleUp:
      return lane - which;
    case OpGroupNonUniformShuffleDown:
      return lane + which;
    case OpGroupNonUniformQuadBroadcast:
      return which < 4 ? lane / 4 * 4 + which : kMaxSubgroupSize;
    case OpGroupNonUniformQuadSwap:
      return lane ^ (which + 1);
    case OpGroupNonUniformRotateKHR: {
      const std::uint64_t size = step.operands.size() > ir::kClusterSize
                                     ? turn.registers(step[ir::kClusterSize], 0).bits
                                     : turn.machine.code.subgroup_size;
      return (lane & ~(size - 1)) | ((lane + which) & (size - 1));
    }
    default:
      return std::nullopt;
  }
}

void Exchange(const Turn& turn) {
  const Step& step = turn.step;
  for (const std::uint32_t lane : turn.active) {
    const Cell which =
        step.operands.size() > ir::kWhichLane ? turn.registers(step[ir::kWhichLane], lane) : Cell();
    const std::uint64_t source = *SourceFor(turn, lane, which.bits);
    for (std::uint64_t part = 0; part < step.result.type->cells; ++part) {
      const Cell value =
          turn.active.Has(source)
              ? turn.registers(step[ir::kGroupValue], static_cast<std::uint32_t>(source), part)
              : Cell{0, step.index};
      turn.registers(step.result, lane, part) = value.After(which);
    }
  }
}

void Vote(const Turn& turn) {
  const Step& step = turn.step;
  const Value& value = step[ir::kGroupValue];
  const bool compares = step.Is(Op::OpGroupNonUniformAllEqual);
  const Calculation equal =
      CalculationOf(IsFloat(value.type->scalar) ? Op::OpFOrdEqual : Op::OpIEqual);
  Lanes ayes = turn.active;
  Cell doubt;
  for (const std::uint32_t lane : turn.active) {
    for (std::uint64_t part = 0; part < value.type->cells; ++part) {
      const Cell cell = turn.registers(value, lane, part);
      const Number first = {value.type->scalar,
                            turn.registers(value, turn.active.first(), part).bits};
      if ((compares ? *equal({first, Number{first.type, cell.bits}}, Scalar::kBool) : cell.bits) ==
          0) {
        ayes -= Lanes::Only(lane);
      }
      doubt = doubt.After(cell);
    }
  }
  for (std::uint32_t part = 0; part < step.result.type->cells; ++part) {
    doubt.bits = step.Is(Op::OpGroupNonUniformAny) ? !ayes.empty() : ayes == turn.active;
    if (step.Is(Op::OpGroupNonUniformBallot)) doubt.bits = ayes.Word(part);
    turn.registers.Fill(step.result.at + part, 1, doubt, turn.active);
  }
}

void ReadBallot(const Turn& turn) {
  const Step& step = turn.step;
  const bool counts = step.Is(Op::OpGroupNonUniformBallotBitCount);
  const Value& words = counts ? step[ir::kReduced] : step[ir::kGroupValue];
  for (const std::uint32_t lane : turn.active) {
    Cell cell;
    const auto word = [&](std::uint64_t part) {
      cell = cell.After(turn.registers(words, lane, part));
      return turn.registers(words, lane, part).bits;
    };
    const Lanes ballot = Lanes{word(0) | word(1) << 32, word(2) | word(3) << 32} &
                         Lanes::Below(turn.machine.code.subgroup_size);
    if (counts) {
      cell.bits = (ballot & ContributorsTo(turn, lane)).size();
    } else if (step.Is(Op::OpGroupNonUniformInverseBallot)) {
      cell.bits = ballot.Has(lane) ? 1 : 0;
    } else if (step.Is(Op::OpGroupNonUniformBallotBitExtract)) {
      const Cell which = turn.registers(step[ir::kWhichLane], lane);
      cell = Cell{ballot.Has(which.bits) ? 1U : 0U}.After(cell).After(which);
    } else if (ballot.empty()) {
      cell.undefined_by = step.index;
    } else {
      for (const std::uint32_t each : ballot) cell.bits = each;
      if (step.Is(Op::OpGroupNonUniformBallotFindLSB)) cell.bits = ballot.first();
    }
    turn.registers(step.result, lane) = cell;
  }
}

}  // namespace

void RunOnSubgroup(const Turn& turn) {
  const Step& step = turn.step;
  if (step.Is(Op::OpGroupNonUniformElect)) {
    turn.registers.Fill(step.result.at, 1, {0}, turn.active);
    turn.registers(step.result, turn.active.first()) = {1};
  } else if (const Reduction reduction = ReductionOf(step.opcode, step.result.type->scalar);
             reduction.combine != nullptr) {
    Reduce(turn, reduction);
  } else if (SourceFor(turn, 0, 0)) {
    Exchange(turn);
  } else if (step.opcode <= Op::OpGroupNonUniformBallot) {
    Vote(turn);
  } else {
    ReadBallot(turn);
  }
}

}  // namespace coopt::simulator
