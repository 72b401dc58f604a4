#include "src/simulator/tensors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "src/simulator/matrices.hpp"
#include "src/simulator/subgroup.hpp"

namespace coopt::simulator {
namespace {

// A value holds these one after another, each with a cell for every dimension but the last.
enum LayoutField : std::uint32_t { kBlockSize, kDimension, kStride, kOffset, kSpan, kClampValue };
enum ViewField : std::uint32_t { kViewDimension, kViewStride, kClip };
enum ClipPart : std::uint32_t { kRowOffset, kRowSpan, kColumnOffset, kColumnSpan };

using Coordinates = std::array<std::uint32_t, kMaxTensorRank>;

void SetUp(const Turn& turn, std::uint32_t lane) {
  using enum spv::Op;
  const Step& step = turn.step;
  const std::uint32_t rank = step.result.type->tensor.rank;
  const auto field = [&](std::uint32_t which, std::uint32_t i) -> Cell& {
    return turn.registers(step.result, lane, which * rank + i);
  };
  const auto given = [&](std::size_t i) { return turn.registers(step[i + 1], lane); };
  const auto made = [](std::uint64_t bits, const Cell& a, const Cell& b) {
    return Cell{ir::Truncate(bits, 32)}.After(a).After(b);
  };
  const auto set = [&](std::uint32_t which, std::uint32_t count) {
    for (std::uint32_t i = 0; i < count; ++i) field(which, i) = given(i);
  };
  // Dimensions lie densely, the last innermost.
  const auto pack = [&](std::uint32_t sizes, std::uint32_t strides, bool has_blocks) {
    field(strides, rank - 1) = {1};
    for (std::uint32_t i = rank - 1; i > 0; --i) {
      const std::uint64_t block =
          has_blocks ? std::max<std::uint64_t>(field(kBlockSize, i).bits, 1) : 1;
      field(strides, i - 1) =
          made(field(strides, i).bits * ((field(sizes, i).bits + block - 1) / block),
               field(strides, i), field(sizes, i));
    }
  };
  switch (step.opcode) {
    case OpCreateTensorLayoutNV:
      for (std::uint32_t i = 0; i < rank; ++i) field(kBlockSize, i) = {1};
      return;
    case OpCreateTensorViewNV:
      field(kClip, kRowSpan) = field(kClip, kColumnSpan) = {~std::uint32_t{0}};
      return;
    case OpTensorLayoutSetDimensionNV:
      set(kDimension, rank);
      set(kSpan, rank);
      for (std::uint32_t i = 0; i < rank; ++i) field(kOffset, i) = {};
      return pack(kDimension, kStride, true);
    case OpTensorLayoutSliceNV:
      for (std::uint32_t i = 0; i < rank; ++i) {
        field(kOffset, i) =
            made(field(kOffset, i).bits + given(2 * i).bits, field(kOffset, i), given(2 * i));
        field(kSpan, i) = given(2 * i + 1);
      }
      return;
    case OpTensorViewSetDimensionNV:
      set(kViewDimension, rank);
      return pack(kViewDimension, kViewStride, false);
      // clang-format off
    case OpTensorLayoutSetBlockSizeNV: return set(kBlockSize, rank);
    case OpTensorLayoutSetStrideNV: return set(kStride, rank);
    case OpTensorLayoutSetClampValueNV: return set(kClampValue, 1);
    case OpTensorViewSetStrideNV: return set(kViewStride, rank);
    default: return set(kClip, 4);
      // clang-format on
  }
}

// Where the elements of a matrix lie in a tensor, as SPV_NV_cooperative_matrix2 defines it.
class Addressing {
 public:
  struct Place {
    enum { kInside, kClipped, kClamped, kOutside } state = kInside;
    std::uint32_t index = 0;  // Of its block.
    Coordinates block{}, within{};
  };

  Addressing(const Turn& turn, const Value* view, std::uint32_t columns, bool writes)
      : layout_(turn.step[ir::kTensorLayout].type->tensor),
        view_(view != nullptr ? &view->type->tensor : nullptr),
        columns_(columns),
        writes_(writes) {
    const auto read = [&](const Value& value, auto& fields) {
      const std::uint32_t rank = value.type->tensor.rank;
      if (rank == 0) throw ir::MalformedModule("an operand is no tensor layout or view");
      for (std::uint32_t i = 0; i < value.type->cells; ++i) {
        const std::uint32_t which = std::min<std::uint32_t>(i / rank, fields.size() - 1);
        fields[which].at(i - which * rank) = static_cast<std::uint32_t>(turn.Uniform(value, i));
      }
    };
    read(turn.step[ir::kTensorLayout], of_layout_);
    if (view == nullptr) return;
    read(*view, of_view_);
    if (view_->has_dimensions) return;
    of_view_[kViewDimension] = of_layout_[kSpan];
    for (std::uint32_t i = view_->rank, stride = 1; i-- > 0; stride *= of_layout_[kSpan][i])
      of_view_[kViewStride][i] = stride;
  }

  std::uint32_t rank() const { return layout_.rank; }
  std::uint32_t clamp_value() const { return of_layout_[kClampValue][0]; }
  std::uint32_t innermost_block() const { return of_layout_[kBlockSize][layout_.rank - 1]; }

  Place Find(std::uint32_t row, std::uint32_t column) const {
    if (view_ != nullptr &&
        std::ranges::count(std::span(of_view_[kViewDimension]).first(view_->rank), 0U) != 0)
      return {Place::kOutside};
    const std::optional<std::uint32_t> in_span =
        view_ != nullptr ? ThroughView(row, column) : row * columns_ + column;
    if (!in_span) return {Place::kClipped};
    Place place;
    for (std::uint32_t i = layout_.rank, rest = *in_span; i-- > 0;) {
      const std::uint32_t block = of_layout_[kBlockSize][i];
      const std::int64_t size = of_layout_[kDimension][i];
      std::int64_t at =
          static_cast<std::int32_t>(TakeDigit(rest, of_layout_[kSpan][i]) + of_layout_[kOffset][i]);
      if (at < 0 || at >= size) {
        if (layout_.clamp == Clamp::Undefined) return {Place::kOutside};
        if (writes_ || layout_.clamp == Clamp::Constant) return {Place::kClamped};
        at = Wrapped(at, size);
      }
      if (block == 0 || size == 0 || of_layout_[kSpan][i] == 0) return {Place::kOutside};
      place.block[i] = static_cast<std::uint32_t>(at);
      place.within[i] = TakeDigit(place.block[i], block);
      place.index += place.block[i] * of_layout_[kStride][i];
    }
    return place;
  }

 private:
  using Clamp = spv::TensorClampMode;

  static std::uint32_t TakeDigit(std::uint32_t& number, std::uint32_t base) {
    return base <= 1 ? 0 : std::exchange(number, number / base) % base;
  }

  std::int64_t Wrapped(std::int64_t at, std::int64_t size) const {
    if (size <= 1 || layout_.clamp == Clamp::ClampToEdge) return at < 0 ? 0 : size - 1;
    const std::int64_t period = layout_.clamp == Clamp::Repeat ? size : 2 * size - 2;
    at = (at % period + period) % period;
    return at < size ? at : period - at;
  }

  std::optional<std::uint32_t> ThroughView(std::uint32_t row, std::uint32_t column) const {
    const Coordinates& clip = of_view_[kClip];
    if (row < clip[kRowOffset] || row - clip[kRowOffset] >= clip[kRowSpan] ||
        column < clip[kColumnOffset] || column - clip[kColumnOffset] >= clip[kColumnSpan])
      return std::nullopt;
    std::uint32_t rest = (row - clip[kRowOffset]) * std::min(columns_, clip[kColumnSpan]) + column -
                         clip[kColumnOffset],
                  index = 0;
    for (std::uint32_t i = view_->rank; i-- > 0;) {
      const std::uint32_t dimension = view_->permutation[i];
      index += TakeDigit(rest, of_view_[kViewDimension].at(dimension)) *
               of_view_[kViewStride][dimension];
    }
    return index;
  }

  const TensorTraits& layout_;
  const TensorTraits* view_;
  std::uint32_t columns_;
  bool writes_;
  std::array<Coordinates, kClampValue + 1> of_layout_{};
  std::array<Coordinates, kClip + 1> of_view_{};
};

class TensorAccess {
 public:
  explicit TensorAccess(Team team)
      : team_(team),
        turn_(team[0]),
        step_(turn_.step),
        writes_(step_.Is(Op::OpCooperativeMatrixStoreTensorNV)),
        matrix_(MatrixTypeOf(step_[ir::kTensorObject])),
        operands_(TensorOperandsOf(step_)),
        addressing_(turn_, operands_.view, matrix_.columns, writes_),
        start_{turn_.Uniform(step_[ir::kPointer])},
        elements_(Collect(team, step_[ir::kTensorObject])) {}

  void Run() {
    if (step_[ir::kPointer].type->points_to_registers())
      turn_.machine.code.Refuse(step_, "its tensor is not in memory");
    if (operands_.decode != nullptr) {
      for (const Turn& turn : team_) Decode(turn);
    } else {
      Move();
    }
    turn_.machine.Tell(&Observer::OnAccess,
                       Access{turn_, Access::kTensor, writes_, step_[ir::kPointer],
                              ir::kTensorMemoryMask, pieces_, &matrix_});
    if (!writes_) Deal(team_, elements_);
  }

 private:
  // If the element is not in memory, this settles it.
  std::optional<Addressing::Place> PlaceOf(std::uint32_t element) {
    using Place = Addressing::Place;
    const std::uint32_t row = element / matrix_.columns, column = element % matrix_.columns;
    const Place place = addressing_.Find(row, column);
    if (place.state == Place::kInside) return place;
    if (place.state == Place::kClamped)
      elements_[element] = {ir::Truncate(addressing_.clamp_value(), WidthOf(matrix_.scalar))};
    if (place.state == Place::kOutside) {
      turn_.machine.Tell(&Observer::OnLeavingTensor, turn_, row, column);
      elements_[element] = {0, step_.index};
    }
    return std::nullopt;
  }

  void Move() {
    const std::uint32_t size = SizeOf(matrix_.scalar);
    for (std::uint32_t element = 0; element < elements_.size(); ++element) {
      const auto place = PlaceOf(element);
      if (!place) continue;
      const Address address = start_.Plus(place->index, size);
      if (writes_) {
        turn_.machine.memory.Write(address, size, elements_[element], step_.index);
      } else {
        elements_[element] = turn_.Read(step_[ir::kPointer], address, size, true);
      }
      if (pieces_.empty() || pieces_.back().address.Plus(pieces_.back().size).bits != address.bits)
        pieces_.push_back({address, 0, 0});
      pieces_.back().size += size;
    }
  }

  // Which of two functions decodes is the device's choice, so it goes with the mapping.
  void Decode(const Turn& turn) {
    const bool takes_vectors =
        operands_.decode_vector != nullptr && turn.machine.settings.mapping != Mapping::kStrided;
    const Callback function = {turn,
                               (takes_vectors ? operands_.decode_vector : operands_.decode)->at};
    const std::uint64_t count =
        takes_vectors ? std::max<std::uint64_t>(operands_.decode_vector->type->cells, 1) : 1;
    const Type* block = function.Parameter(0).type->element;
    if (block == nullptr) turn.machine.code.Refuse(step_, "its function takes no typed pointer");
    std::array<std::uint64_t, kMaxSubgroupSize> components{};
    for (std::uint64_t i = 0; i < matrix_.cells; ++i) {
      Lanes lanes;
      for (const std::uint32_t lane : turn.active) {
        auto place = PlaceOf(ElementsOf(turn, matrix_, lane)[i]);
        if (!place) continue;
        lanes |= Lanes::Only(lane);
        std::uint32_t& innermost = place->within[addressing_.rank() - 1];
        innermost -= components[lane] = innermost % count;
        function.Argument(0, lane) = {start_.Plus(place->index, block->bytes).bits};
        for (std::uint32_t j = 0; j < addressing_.rank(); ++j) {
          function.Argument(1, lane, j) = {place->block[j]};
          function.Argument(2, lane, j) = {place->within[j]};
        }
      }
      function.Call(lanes);
      for (const std::uint32_t lane : lanes)
        elements_[ElementsOf(turn, matrix_, lane)[i]] = function.Result(lane, components[lane]);
    }
  }

  Team team_;
  const Turn& turn_;
  const Step& step_;
  bool writes_;
  const Type& matrix_;
  TensorOperands operands_;
  Addressing addressing_;
  Address start_;
  Elements elements_;
  std::vector<Piece> pieces_;
};

}  // namespace

TensorOperands TensorOperandsOf(const Step& step) {
  using Flag = spv::MemoryAccessMask;
  constexpr auto kWithOperand = static_cast<std::uint32_t>(
      Flag::Aligned | Flag::MakePointerAvailable | Flag::MakePointerVisible |
      Flag::AliasScopeINTELMask | Flag::NoAliasINTELMask);
  std::size_t at =
      ir::kTensorMemoryMask + 1 + std::popcount(step.MaskAt(ir::kTensorMemoryMask) & kWithOperand);
  const std::uint32_t mask = step.MaskAt(at);
  const auto next = [&](int bit) { return (mask >> bit & 1) != 0 ? &step[++at] : nullptr; };
  return {next(0), next(1), next(2)};
}

std::uint32_t InnermostBlockSize(const Turn& turn) {
  return Addressing(turn, nullptr, 1, false).innermost_block();
}

void RunTensorSetup(const Turn& turn) {
  const Value& result = turn.step.result;
  if (result.type->tensor.rank == 0)
    throw ir::MalformedModule("a result is no tensor layout or view");
  if (turn.step.operands.empty()) {
    turn.registers.Fill(result.at, result.type->cells, {}, turn.active);
  } else {
    turn.registers.Copy(turn.step[ir::kSource], result, turn.active);
  }
  for (const std::uint32_t lane : turn.active) SetUp(turn, lane);
}

void TransferTensor(Team team) { TensorAccess(team).Run(); }

}  // namespace coopt::simulator
