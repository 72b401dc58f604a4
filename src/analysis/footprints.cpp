#include "src/analysis/footprints.hpp"

#include <numeric>

#include "src/analysis/built_ins.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::analysis {
namespace {

constexpr std::uint32_t kAddressBits = 32;
constexpr std::int64_t kAddressSpace = std::int64_t{1} << kAddressBits;
// Keeps every product below within 64 bits.
constexpr std::uint64_t kMaxExtent = 1 << 24;

// The set of values constant + sum of step * [0, count], modulo 2^32.
class Distances {
 public:
  void Add(std::uint64_t coefficient, Range range) {
    constant_ += coefficient * range.low;
    const std::int64_t step = ir::SignExtend(coefficient, kAddressBits);
    const auto count = static_cast<std::int64_t>(range.high - range.low);
    if (step != 0 && count != 0) {
      steps_.push_back({step, std::clamp(step * count, -kAddressSpace, kAddressSpace)});
    }
  }

  // Whether one of them may lie in [low, high]. The large steps only move a value by multiples of
  // their common divisor, so it is enough that the small ones miss the window modulo that. Trying
  // every split between large and small covers plain intervals and interleaved tiles alike.
  bool MayHit(std::int64_t low, std::int64_t high) {
    std::ranges::sort(steps_, std::greater(), [](const Step& each) { return std::abs(each.step); });
    std::int64_t least = ir::SignExtend(constant_, kAddressBits);
    std::int64_t most = least;
    for (const Step& each : steps_) (each.reach < 0 ? least : most) += each.reach;
    const bool may_wrap = least <= -kAddressSpace / 2 || most >= kAddressSpace / 2;

    const auto misses = [&](std::int64_t modulus) {
      const std::int64_t start = ((least - low) % modulus + modulus) % modulus;
      return start > high - low && start + (most - least) < modulus;
    };
    if (misses(kAddressSpace)) return false;
    std::int64_t modulus = may_wrap ? kAddressSpace : 0;
    for (const Step& each : steps_) {
      (each.reach < 0 ? least : most) -= each.reach;
      modulus = std::gcd(modulus, each.step);
      if (misses(modulus)) return false;
    }
    return true;
  }

 private:
  struct Step {
    std::int64_t step;
    std::int64_t reach;
  };
  std::uint64_t constant_ = 0;
  ir::SmallVector<Step, 8> steps_;
};

std::uint64_t DecoratedStride(const ir::Module& module, Id type) {
  const Instruction* decoration = module.FindDecoration(type, spv::Decoration::ArrayStride);
  return decoration != nullptr ? (*decoration)[ir::kDecorationValue] : 0;
}

// The size of the unit that a matrix access counts its stride in.
std::uint64_t PointeeBytes(const ir::Module& module, Id pointer) {
  const Instruction& type = module.TypeOf(pointer);
  return type.Is(Op::OpTypePointer) ? ir::PackedBytes(module, module.Def(type[ir::kPointee])) : 1;
}

}  // namespace

Footprints::Footprints(const ir::Module& module, const ModuleEffects& effects,
                       LazyUniformity uniformity, ValueNumbering& values, Ranges& ranges)
    : module_(module),
      effects_(effects),
      uniformity_(std::move(uniformity)),
      values_(values),
      ranges_(ranges) {}

const Footprint* Footprints::Of(Instruction& instruction) {
  const auto [entry, is_new] = cache_.try_emplace(&instruction);
  if (is_new) {
    if (const auto access = ViewAccess(module_, instruction)) entry->second = Compute(*access);
  }
  return entry->second ? &*entry->second : nullptr;
}

std::optional<std::uint64_t> Footprints::Constant(Id id) {
  if (id == 0) return std::nullopt;
  const Polynomial sum = values_.SumOf(values_.Of(id));
  if (!sum.terms.empty() || sum.constant > kMaxExtent) return std::nullopt;
  return sum.constant;
}

std::optional<Footprint> Footprints::Compute(const Access& access) {
  if (access.form == Access::Form::kTensor) return std::nullopt;
  const Instruction& type = module_.Def(access.type);
  Footprint footprint{.where = access.instruction->block};
  if (access.form == Access::Form::kPlain) {
    footprint.line_bytes = ir::PackedBytes(module_, type);
  } else {
    const auto layout = Constant(access.layout);
    const auto rows = Constant(type[ir::kRows]);
    const auto columns = Constant(type[ir::kColumns]);
    const auto stride = Constant(access.stride);
    const std::uint64_t unit = PointeeBytes(module_, access.pointer);
    if (!layout || *layout > 1 || !rows || *rows == 0 || !columns || !stride || unit == 0) {
      return std::nullopt;
    }
    const bool row_major = *layout == 0;
    footprint.lines = row_major ? *rows : *columns;
    footprint.line_bytes = (row_major ? *columns : *rows) *
                           ir::PackedBytes(module_, module_.Def(type[ir::kComponent]));
    footprint.pitch = *stride * unit;
  }
  std::optional<Polynomial> address = AddressOf(access.pointer);
  if (!address || footprint.line_bytes == 0 || footprint.lines == 0) return std::nullopt;
  footprint.address = std::move(*address);
  return footprint;
}

bool Footprints::HasSeparateLines(const Access& access) {
  const Instruction& type = module_.Def(access.type);
  const auto layout = Constant(access.layout);
  if (!layout || *layout > 1 || access.stride == 0) return false;
  const Number length = values_.Of(type[*layout == 0 ? ir::kColumns : ir::kRows]);
  const Number stride = values_.Of(access.stride);
  const std::uint64_t unit = PointeeBytes(module_, access.pointer);
  const std::uint64_t component = ir::PackedBytes(module_, module_.Def(type[ir::kComponent]));
  if (unit == 0 || component == 0) return false;
  if (length == stride) return unit >= component;
  const Range strides = ranges_.Of(stride, *access.instruction->block);
  return strides.high <= kMaxExtent &&
         strides.low * unit >= ranges_.Of(length, *access.instruction->block).high * component;
}

// Follows chains down to a variable, or to a pointer that is opaque.
std::optional<Polynomial> Footprints::AddressOf(Id pointer) {
  Polynomial address;
  const Instruction* at = &module_.Def(pointer);
  while (const auto base = BaseOperand(at->opcode)) {
    Polynomial offset;
    if (!AddChain(*at, offset)) break;
    address.Add(offset, 1, kAddressBits);
    at = &module_.Def((*at)[*base]);
  }
  // Any other opaque pointer to a vector may be a column of a row-major matrix, with gaps.
  const Instruction& type = module_.Def(at->type);
  if (type.Is(Op::OpTypePointer) && module_.Def(type[ir::kPointee]).Is(Op::OpTypeVector) &&
      !at->Is(Op::OpVariable) && !at->Is(Op::OpConvertUToPtr)) {
    return std::nullopt;
  }
  if (at->Is(Op::OpConvertUToPtr) && AddIndex((*at)[ir::kSource], 1, address)) return address;
  address.Add({0, {{values_.Of(effects_.BaseOf(*at)), 1}}}, 1, kAddressBits);
  return address;
}

bool Footprints::AddChain(const Instruction& chain, Polynomial& address) {
  if (chain.Is(Op::OpCopyObject)) return true;
  const std::size_t base = *BaseOperand(chain.opcode);
  std::span<const ir::Operand> indices = chain.operands.subspan(base + 1);
  const Instruction& base_type = module_.TypeOf(chain[base]);
  const Instruction* type = &module_.Def(base == ir::kUntypedBase ? chain[ir::kUntypedBaseType]
                                                                  : base_type[ir::kPointee]);

  if (chain.Is(Op::OpUntypedPtrAccessChainKHR) ||
      chain.Is(Op::OpUntypedInBoundsPtrAccessChainKHR)) {
    return false;
  }
  if (chain.Is(Op::OpPtrAccessChain) || chain.Is(Op::OpInBoundsPtrAccessChain)) {
    if (!AddIndex(chain[ir::kFirstIndex], DecoratedStride(module_, base_type.result), address))
      return false;
    indices = indices.subspan(1);
  }
  const bool is_dense = ir::StorageOf(base_type) == spv::StorageClass::Workgroup;
  for (const ir::Operand& index : indices) {
    std::uint32_t member = 0;
    if (type->Is(Op::OpTypeStruct)) {
      member = static_cast<std::uint32_t>(ir::ConstantValue(module_, index.word).value_or(0));
      const auto* offset =
          module_.FindMemberDecoration(type->result, member, spv::Decoration::Offset);
      if (offset == nullptr) return false;
      address.Add({(*offset)[ir::kMemberDecorationValue], {}}, 1, kAddressBits);
    } else if (!AddIndex(index.word, ElementStride(*type, is_dense), address)) {
      return false;
    }
    type = &module_.Def(ir::MemberType(*type, member));
  }
  return true;
}

// 0 if it is unknown, or if the elements are padded: drivers differ on what a matrix access does
// then.
std::uint64_t Footprints::ElementStride(const Instruction& array, bool is_dense) const {
  const Instruction* element = &module_.Def(array[ir::kElement]);
  if (array.Is(Op::OpTypeVector)) return ir::PackedBytes(module_, *element);
  if (!array.Is(Op::OpTypeArray) && !array.Is(Op::OpTypeRuntimeArray)) return 0;
  if (const std::uint64_t stride = DecoratedStride(module_, array.result)) {
    const std::uint64_t packed = ir::PackedBytes(module_, *element);
    return packed == 0 || packed == stride ? stride : 0;
  }
  std::uint64_t count = is_dense ? 1 : 0;
  for (; element->Is(Op::OpTypeArray); element = &module_.Def((*element)[ir::kElement])) {
    const std::uint64_t length = ir::MemberCount(module_, *element).value_or(0);
    if (length > kMaxExtent || count > kMaxExtent) return 0;
    count *= length;
  }
  return count * ir::PackedBytes(module_, *element);
}

bool Footprints::AddIndex(Id index, std::uint64_t stride, Polynomial& address) {
  // A narrower index wraps sooner than the address does.
  if (stride == 0 || ir::IntegerWidth(module_.TypeOf(index)) < kAddressBits) return false;
  const Polynomial sum = values_.SumOf(values_.Of(index));
  address.Add({sum.constant, {}}, stride, kAddressBits);
  for (const Term& term : sum.terms) {
    // Modulo 2^32, widening changes nothing.
    const Instruction* source = values_[term.atom].source;
    const bool widens = source != nullptr &&
                        (source->Is(Op::OpUConvert) || source->Is(Op::OpSConvert)) &&
                        ir::IntegerWidth(module_.TypeOf((*source)[ir::kSource])) == kAddressBits;
    address.Add(values_.SumOf(widens ? values_.Of((*source)[ir::kSource]) : term.atom),
                term.coefficient * stride, kAddressBits);
  }
  return true;
}

bool Footprints::IsWorkgroupUniform(Number atom) const {
  const auto is_uniform = [&](Number number) {
    return uniformity_().OfValue(values_[number].source->result) == Scope::kWorkgroup;
  };
  const auto& factors = values_[atom].factors;
  return factors.empty() ? is_uniform(atom) : std::ranges::all_of(factors, is_uniform);
}

bool Footprints::IsSubgroupId(Number atom) const {
  const Instruction* source = values_[atom].source;
  const auto read = source != nullptr ? BuiltInOf(module_, *source) : std::nullopt;
  return read && read->built_in == spv::BuiltIn::SubgroupId;
}

bool Footprints::MayOverlap(Instruction& mine, Instruction& other, Party party,
                            std::uint32_t stable_until) {
  const Footprint* a = Of(mine);
  const Footprint* b = a != nullptr ? Of(other) : nullptr;
  if (b == nullptr) return true;

  // From the start of a line of b to the start of a line of a.
  Distances distances;
  distances.Add(a->address.constant - b->address.constant, {1, 1});
  distances.Add(a->pitch, {0, a->lines - 1});
  distances.Add(0 - b->pitch, {0, b->lines - 1});
  const auto is_common = [&](Number atom) {
    return values_[atom].settled_at <= stable_until &&
           (party == Party::kSameSubgroup || IsWorkgroupUniform(atom));
  };
  std::optional<Term> slot;
  for (const Term& term : a->address.terms) {
    const std::uint64_t theirs = b->address.CoefficientOf(term.atom);
    // Volatile loads of SubgroupId are several unknowns. One is the slot, and the rest may be any.
    if (party == Party::kOtherSubgroup && !slot && theirs == term.coefficient &&
        IsSubgroupId(term.atom)) {
      slot = term;
    } else {
      distances.Add(term.coefficient - (theirs != 0 && is_common(term.atom) ? theirs : 0),
                    ranges_.Of(term.atom, *a->where));
    }
  }
  for (const Term& term : b->address.terms) {
    const bool counted = a->address.CoefficientOf(term.atom) != 0 && is_common(term.atom);
    if (!counted && slot != term) {
      distances.Add(0 - term.coefficient, ranges_.Of(term.atom, *b->where));
    }
  }

  const std::int64_t low = 1 - static_cast<std::int64_t>(a->line_bytes);
  const std::int64_t high = static_cast<std::int64_t>(b->line_bytes) - 1;
  if (!slot) return distances.MayHit(low, high);
  // The two subgroup ids differ, one way or the other.
  const Range apart{1, std::max({ranges_.Of(slot->atom, *a->where).high,
                                 ranges_.Of(slot->atom, *b->where).high, std::uint64_t{1}})};
  Distances reversed = distances;
  distances.Add(slot->coefficient, apart);
  reversed.Add(0 - slot->coefficient, apart);
  return distances.MayHit(low, high) || reversed.MayHit(low, high);
}

}  // namespace coopt::analysis
