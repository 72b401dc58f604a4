#include "src/simulator/values.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cmath>

#include "src/simulator/known_bits.hpp"
#include "src/simulator/numbers.hpp"

namespace coopt::simulator {
namespace {

using enum spv::Op;

// How GLSL packs floats into a word: as halves, or as integers that stand for a share of `scale`.
struct Packing {
  std::uint32_t pack;
  std::uint32_t unpack;
  Scalar part;
  double scale;
};
constexpr std::array<Packing, 5> kPackings = {{
    {GLSLstd450PackHalf2x16, GLSLstd450UnpackHalf2x16, Scalar::kF16, 1},
    {GLSLstd450PackSnorm4x8, GLSLstd450UnpackSnorm4x8, Scalar::kI8, 127},
    {GLSLstd450PackUnorm4x8, GLSLstd450UnpackUnorm4x8, Scalar::kU8, 255},
    {GLSLstd450PackSnorm2x16, GLSLstd450UnpackSnorm2x16, Scalar::kI16, 32767},
    {GLSLstd450PackUnorm2x16, GLSLstd450UnpackUnorm2x16, Scalar::kU16, 65535},
}};

std::uint64_t HighProduct(const Number& a, const Number& b, bool is_signed) {
  if (a.width() < 64)
    return (is_signed ? a.as_signed() * b.as_signed() : a.bits * b.bits) >> a.width();
  const auto low = [](std::uint64_t value) { return ir::Truncate(value, 32); };
  const std::uint64_t first = (a.bits >> 32) * low(b.bits) + (low(a.bits) * low(b.bits) >> 32);
  const std::uint64_t second = low(a.bits) * (b.bits >> 32) + low(first);
  return (a.bits >> 32) * (b.bits >> 32) + (first >> 32) + (second >> 32) -
         (is_signed && a.as_signed() < 0 ? b.bits : 0) -
         (is_signed && b.as_signed() < 0 ? a.bits : 0);
}

class Computation {
 public:
  Computation(const Step& step, Registers& registers, Lanes active)
      : step_(step), registers_(registers), active_(active), result_(step.result) {}

  bool Run() {
    const bool scales = step_.Is(OpMatrixTimesScalar);
    const Op product = IsFloat(result_.type->scalar) ? OpFMul : OpIMul;
    if (const Calculation calculation = CalculationOf(scales ? product : step_.opcode)) {
      EachComponent(calculation, step_.operands);
      return true;
    }
    if (step_.Is(OpExtInst)) return Extended();
    if (MoveParts()) return true;
    const Method method = MethodOf(step_.opcode);
    if (method != nullptr) InEachLane([&] { (this->*method)(); });
    return method != nullptr;
  }

 private:
  using Method = void (Computation::*)();

  template <typename Work>
  void InEachLane(Work work) {
    for (const std::uint32_t lane : active_) {
      lane_ = lane;
      work();
    }
  }

  Cell& Of(const Value& value, std::uint64_t part = 0) { return registers_(value, lane_, part); }
  Number NumberOf(const Value& value, std::uint64_t part = 0) {
    return {value.type->scalar, Of(value, part).bits};
  }
  Cell Undefined() const { return {0, step_.index}; }

  // A result that depends on every part of every operand.
  void Yield(std::uint64_t bits, std::uint64_t part = 0, std::uint32_t width = 0) {
    Cell cell = {ir::Truncate(bits, width != 0 ? width : WidthOf(result_.type->scalar))};
    for (const Value& operand : step_.operands) {
      for (std::uint64_t i = 0; i < operand.type->cells; ++i) cell = cell.After(Of(operand, i));
    }
    Of(result_, part) = cell;
  }

  // A scalar operand goes with every component.
  void EachComponent(Calculation calculation, std::span<const Value> operands) {
    const Scalar type = result_.type->scalar;
    const std::uint32_t width = WidthOf(type);
    Arguments arguments;
    std::array<const Cell*, 4> rows{};
    for (std::uint64_t part = 0; part < result_.type->cells && !active_.empty(); ++part) {
      for (std::size_t i = 0; i < operands.size(); ++i) {
        rows.at(i) = registers_.Row(operands[i].at + (operands[i].type->cells > 1 ? part : 0));
        arguments[i].type = operands[i].type->scalar;
      }
      Cell* results = registers_.Row(result_.at + part);
      for (const std::uint32_t lane : active_) {
        std::uint32_t undefined_by = 0;
        for (std::size_t i = operands.size(); i-- > 0;) {
          arguments[i].bits = rows[i][lane].bits;
          if (!rows[i][lane].is_defined()) undefined_by = rows[i][lane].undefined_by;
        }
        const Answer answer = calculation(arguments, type);
        Cell cell = {
            ir::Truncate(step_.saturates ? Saturated(arguments[0]) : answer.value_or(0), width),
            undefined_by};
        if (answer && undefined_by != 0) {
          std::array<std::uint64_t, 4> unknown{};
          for (std::size_t i = 0; i < operands.size(); ++i)
            unknown[i] = UnknownBitsOf(rows[i][lane], arguments[i].width());
          cell =
              WithUnknownBits(cell.bits, UnknownBitsAfter(step_.opcode, arguments, unknown, width),
                              undefined_by, width);
        }
        results[lane] = answer ? cell : cell.After(Undefined());
      }
    }
  }

  std::uint64_t Saturated(const Number& number) const {
    const double largest = result_.type->scalar == Scalar::kE4M3 ? 448 : 57344;
    return Encode(result_.type->scalar, std::clamp(number.as_float(), -largest, largest));
  }

  bool Extended() {
    const std::uint32_t number = step_[ir::kExtendedNumber].at;
    if (const Calculation calculation = GlslCalculationOf(number)) {
      EachComponent(calculation, step_.From(ir::kExtendedLeft));
      return true;
    }
    if (number == GLSLstd450Length || number == GLSLstd450Distance ||
        number == GLSLstd450Normalize) {
      InEachLane([&] { Measure(number); });
      return true;
    }
    const auto packing = std::ranges::find_if(kPackings, [&](const Packing& each) {
      return number == each.pack || number == each.unpack;
    });
    if (packing == kPackings.end()) return false;
    InEachLane([&] { number == packing->pack ? Pack(*packing) : Unpack(*packing); });
    return true;
  }

  void Measure(std::uint32_t number) {
    const Value& vector = step_[ir::kExtendedLeft];
    double squares = 0;
    for (std::uint64_t i = 0; i < vector.type->cells; ++i) {
      const double from =
          number == GLSLstd450Distance ? NumberOf(step_[ir::kExtendedRight], i).as_float() : 0;
      squares += std::pow(NumberOf(vector, i).as_float() - from, 2);
    }
    const double length = std::sqrt(squares);
    for (std::uint64_t i = 0; i < result_.type->cells; ++i) {
      Yield(
          Encode(result_.type->scalar,
                 number == GLSLstd450Normalize ? NumberOf(vector, i).as_float() / length : length),
          i);
    }
  }

  void Pack(const Packing& packing) {
    const Value& floats = step_[ir::kExtendedLeft];
    const std::uint32_t width = WidthOf(packing.part);
    Cell word;
    std::uint64_t unknown = 0;
    for (std::uint64_t i = floats.type->cells; i-- > 0;) {
      double value = NumberOf(floats, i).as_float();
      if (!IsFloat(packing.part))
        value = std::nearbyint(std::clamp(value, -1.0, 1.0) * packing.scale);
      word = word.After(Of(floats, i));
      word.bits = word.bits << width | Encode(packing.part, value);
      unknown = unknown << width | (Of(floats, i).is_defined() ? 0 : (1U << width) - 1);
    }
    Of(result_) = WithUnknownBits(word.bits, unknown, word.undefined_by, 32);
  }

  void Unpack(const Packing& packing) {
    const std::uint32_t width = WidthOf(packing.part);
    for (std::uint32_t i = 0; i < result_.type->cells; ++i) {
      const Cell part = FieldOf(step_[ir::kExtendedLeft], 0, i * width, width);
      const double value = Decode(packing.part, part.bits) / packing.scale;
      Of(result_, i) =
          Cell{Encode(Scalar::kF32, IsFloat(packing.part) ? value : std::max(value, -1.0))}.After(
              part);
    }
  }

  Cell FieldOf(const Value& value, std::uint64_t part, std::uint64_t offset, std::uint32_t width) {
    const Cell& whole = Of(value, part);
    const std::uint64_t bits = ir::Truncate(whole.bits >> offset, width);
    if (whole.is_defined()) return {bits};
    return WithUnknownBits(bits, UnknownBitsOf(whole, WidthOf(value.type->scalar)) >> offset,
                           whole.undefined_by, width);
  }

  void MakeUndefined() { registers_.Fill(result_.at, result_.type->cells, Undefined(), active_); }

  // Those that copy the same cells in every invocation.
  bool MoveParts() {
    switch (step_.opcode) {
      case OpUndef:
        MakeUndefined();
        return true;
      case OpConstantNull:
        return true;
      case OpCopyObject:
      case OpCopyLogical:
      case OpExpectKHR:
        registers_.Copy(step_[ir::kSource], result_, active_);
        return true;
      case OpConstantComposite:
      case OpSpecConstantComposite:
      case OpCompositeConstruct:
      case OpConstantCompositeReplicateEXT:
      case OpSpecConstantCompositeReplicateEXT:
      case OpCompositeConstructReplicateEXT:
        // A matrix, or a replicate, names one part for all.
        for (std::uint64_t cell = 0, i = 0; cell < result_.type->cells; ++i) {
          const Value& part = step_[step_.operands.size() == 1 ? 0 : i];
          registers_.Copy(part.at, result_.at + cell, part.type->cells, active_);
          cell += step_.operands.size() == 1 ? std::max<std::uint64_t>(part.type->cells, 1)
                                             : part.type->cells;
        }
        return true;
      case OpCompositeExtract: {
        const Value& whole = step_[ir::kComposite];
        const auto cell = CellOfPart(*whole.type, step_.From(ir::kExtractIndex));
        cell ? registers_.Copy(whole.at + *cell, result_.at, result_.type->cells, active_)
             : MakeUndefined();
        return true;
      }
      case OpCompositeInsert: {
        const Value& part = step_[ir::kInserted];
        const auto cell = CellOfPart(*result_.type, step_.From(ir::kInsertIndex));
        registers_.Copy(step_[ir::kInsertedInto], result_, active_);
        if (cell) registers_.Copy(part.at, result_.at + *cell, part.type->cells, active_);
        return true;
      }
      case OpVectorShuffle:
        Shuffle();
        return true;
      case OpCooperativeMatrixLengthKHR:
        registers_.Fill(result_.at, 1, {step_[ir::kSource].type->cells}, active_);
        return true;
      default:
        return false;
    }
  }

  void Shuffle() {
    MakeUndefined();
    const Value& left = step_[ir::kLeft];
    for (std::uint64_t cell = result_.at; const Value& index : step_.From(ir::kFirstComponent)) {
      const std::uint64_t count = left.type->cells;
      if (index.at != ~std::uint32_t{0}) {
        const std::uint64_t from = index.at < count ? left.at : step_[ir::kRight].at - count;
        registers_.Copy(from + index.at, cell, 1, active_);
      }
      ++cell;
    }
  }

  static Method MethodOf(Op opcode) {
    if (opcode == ir::kOpFreeze) return &Computation::Freeze;
    if (opcode == ir::kOpBitcastExtract) return &Computation::ExtractBits;
    if (opcode >= ir::kOpFirstMixedDot && opcode <= ir::kOpLastMixedDot)
      return &Computation::MixedDot;
    // clang-format off
    switch (opcode) {
      case OpSelect: return &Computation::Select;
      case OpBitcast: return &Computation::Bitcast;
      case OpVectorExtractDynamic: case OpVectorInsertDynamic: return &Computation::MoveComponent;
      case OpAny: case OpAll: return &Computation::Poll;
      case OpDot: return &Computation::Dot;
      case OpSDot: case OpUDot: case OpSUDot:
      case OpSDotAccSat: case OpUDotAccSat: case OpSUDotAccSat: return &Computation::IntegerDot;
      case OpIAddCarry: case OpISubBorrow: case OpUMulExtended: case OpSMulExtended: return &Computation::Widening;
      default: return nullptr;
    }
    // clang-format on
  }

  void Freeze() {
    for (std::uint64_t i = 0; i < result_.type->cells; ++i)
      Of(result_, i) = {Of(step_[ir::kSource], i).bits};
  }

  void Poll() {
    const Value& vector = step_[ir::kSource];
    const std::uint64_t decisive = step_.Is(OpAny) ? 1 : 0;
    Yield(1 - decisive);
    for (std::uint64_t i = 0; i < vector.type->cells; ++i) {
      if (Of(vector, i).is_defined() && Of(vector, i).bits == decisive) Of(result_) = {decisive};
    }
  }

  void ExtractBits() {
    constexpr std::array kFp4Magnitudes = {0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0};
    const Value& base = step_[ir::kLeft];
    const Cell offset = Of(step_[ir::kRight]);
    const std::uint32_t width = result_.type->is_fp4 ? 4 : WidthOf(result_.type->scalar),
                        all = WidthOf(base.type->scalar);
    for (std::uint64_t i = 0; i < result_.type->cells; ++i) {
      Cell cell = offset.bits < all && offset.bits + width <= all
                      ? FieldOf(base, i, offset.bits, width)
                      : Undefined();
      if (result_.type->is_fp4)
        cell = Cell{Encode(Scalar::kF16, (cell.bits < 8 ? 1 : -1) * kFp4Magnitudes[cell.bits % 8])}
                   .After(cell);
      Of(result_, i) = cell.After(offset);
    }
  }

  void MixedDot() {
    const Value &left = step_[ir::kLeft], &right = step_[ir::kRight];
    double sum = NumberOf(step_[ir::kAccumulator]).as_float();
    for (std::uint64_t i = 0; i < left.type->cells; ++i)
      sum += NumberOf(left, i).as_float() * NumberOf(right, i).as_float();
    Yield(Encode(result_.type->scalar, sum));
  }

  void Select() {
    const Value& conditions = step_[ir::kCondition];
    for (std::uint64_t i = 0; i < result_.type->cells; ++i) {
      const Cell condition = Of(conditions, conditions.type->cells > 1 ? i : 0);
      Of(result_, i) = Of(step_[ir::Arm(condition.bits != 0)], i).After(condition);
    }
  }

  void Bitcast() {
    const Value& source = step_[ir::kSource];
    const std::uint32_t from = WidthOf(source.type->scalar), to = WidthOf(result_.type->scalar),
                        width = std::min(from, to);
    for (std::uint64_t i = 0; i < result_.type->cells; ++i) {
      Cell cell;
      std::uint64_t unknown = 0;
      for (std::uint32_t done = 0; done < to; done += width) {
        const Cell part = FieldOf(source, (i * to + done) / from, (i * to + done) % from, width);
        cell = cell.After(part);
        cell.bits |= part.bits << done;
        if (!part.is_defined()) unknown |= UnknownBitsOf(part, width) << done;
      }
      Of(result_, i) =
          cell.is_defined() ? cell : WithUnknownBits(cell.bits, unknown, cell.undefined_by, to);
    }
  }

  void MoveComponent() {
    const bool inserts = step_.Is(OpVectorInsertDynamic);
    const Value& vector = step_[ir::kComposite];
    const Cell index = Of(step_.operands.back());
    for (std::uint64_t i = 0; i < result_.type->cells; ++i) {
      Cell cell = Undefined();
      if (index.bits < vector.type->cells) {
        cell = inserts && i == index.bits ? Of(step_[ir::kRight])
                                          : Of(vector, inserts ? i : index.bits);
      }
      Of(result_, i) = cell.After(index);
    }
  }

  void Dot() {
    const Value &left = step_[ir::kLeft], &right = step_[ir::kRight];
    const Scalar type = result_.type->scalar;
    const auto round = [&](double value) { return Decode(type, Encode(type, value)); };
    double sum = -0.0;
    for (std::uint64_t i = 0; i < left.type->cells; ++i) {
      sum = round(sum + round(NumberOf(left, i).as_float() * NumberOf(right, i).as_float()));
    }
    Yield(Encode(type, sum));
  }

  void IntegerDot() {
    const bool is_signed = !step_.Is(OpUDot) && !step_.Is(OpUDotAccSat);
    const bool is_mixed = step_.Is(OpSUDot) || step_.Is(OpSUDotAccSat);
    const std::uint64_t cells = step_[ir::kLeft].type->cells;
    // A scalar holds four bytes.
    const auto factor = [&](const Value& vector, std::uint64_t i, bool extends) -> std::uint64_t {
      const Number number = cells > 1
                                ? NumberOf(vector, i)
                                : Number{Scalar::kU8, ir::Truncate(Of(vector).bits >> 8 * i, 8)};
      return extends ? number.as_signed() : number.bits;
    };
    std::uint64_t sum = 0;
    for (std::uint64_t i = 0; i < (cells > 1 ? cells : 4); ++i) {
      sum += factor(step_[ir::kLeft], i, is_signed) *
             factor(step_[ir::kRight], i, is_signed && !is_mixed);
    }
    if (step_.opcode >= OpSDotAccSat) {
      sum = AddSaturating(Of(step_[ir::kAccumulator]).bits, sum, result_.type->scalar, is_signed);
    }
    Yield(sum);
  }

  // The result has all the low halves, and then all the high ones.
  void Widening() {
    const std::uint64_t count = step_[ir::kLeft].type->cells;
    for (std::uint64_t i = 0; i < count; ++i) {
      const Number a = NumberOf(step_[ir::kLeft], i), b = NumberOf(step_[ir::kRight], i);
      std::uint64_t low = a.bits * b.bits, high = HighProduct(a, b, step_.Is(OpSMulExtended));
      if (step_.Is(OpIAddCarry)) {
        low = a.bits + b.bits;
        high = ir::Truncate(low, a.width()) < a.bits ? 1 : 0;
      } else if (step_.Is(OpISubBorrow)) {
        low = a.bits - b.bits;
        high = a.bits < b.bits ? 1 : 0;
      }
      Yield(low, i, a.width());
      Yield(high, count + i, a.width());
    }
  }

  const Step& step_;
  Registers& registers_;
  Lanes active_;
  const Value& result_;
  std::uint32_t lane_ = 0;
};

}  // namespace

std::optional<std::uint64_t> CellOfPart(const Type& whole, std::span<const Value> path) {
  std::uint64_t cell = 0;
  for (const Type* type = &whole; const Value& index : path) {
    if (index.at >= type->count) return std::nullopt;
    const Part part = type->PartAt(index.at);
    cell += part.cell;
    type = part.type;
  }
  return cell;
}

bool Compute(const Step& step, Registers& registers, Lanes active) {
  return Computation(step, registers, active).Run();
}

}  // namespace coopt::simulator
