#include "passes/tuning/widen/wide_view.hpp"

#include <bit>
#include <ranges>

#include "passes/support/entry_points.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr std::uint32_t kWordBytes = 4;
// From this version on, an entry point lists every variable that it uses.
constexpr std::uint32_t kVersionWithFullInterfaces = 0x10400;

Id VectorOf(ir::Module& module, Id component, std::uint32_t count) {
  return count == 1 ? component
                    : module.Intern(Op::OpTypeVector, 0, {Ref(component), Literal(count)});
}

Id BufferPointerTo(ir::Module& module, Id type) {
  return module.Intern(Op::OpTypePointer, 0,
                       {Literal(spv::StorageClass::StorageBuffer), Ref(type)});
}

Id WordAt(ir::Module& module, ir::Builder& builder, Id words, std::uint32_t place) {
  if (!module.TypeOf(words).Is(Op::OpTypeVector)) return words;
  return builder.Value(Op::OpCompositeExtract, ir::UintType(module), {Ref(words), Literal(place)});
}

}  // namespace

std::optional<ElementPath> PathOf(const ir::Module& module, Id pointer) {
  ElementPath path = {&module.Def(pointer)};
  while (path.variable->Is(Op::OpAccessChain) || path.variable->Is(Op::OpInBoundsAccessChain)) {
    for (const ir::Operand& index :
         std::views::reverse(path.variable->operands.subspan(ir::kFirstIndex))) {
      path.indices.insert(path.indices.begin(), index.word);
    }
    path.variable = &module.Def((*path.variable)[ir::kBase]);
  }
  return path.variable->Is(Op::OpVariable) ? std::optional(path) : std::nullopt;
}

std::optional<BufferElement> AsBufferElement(const ir::Module& module, const Access& load) {
  const auto path = PathOf(module, load.pointer);
  if (!path || path->indices.size() != 2 || load.flags != 0 ||
      spv::StorageClass{(*path->variable)[ir::kStorage]} != spv::StorageClass::StorageBuffer) {
    return std::nullopt;
  }
  const Instruction& block = module.Def(module.Def(path->variable->type)[ir::kPointee]);
  if (!block.Is(Op::OpTypeStruct) || block.operands.empty()) return std::nullopt;
  const auto member = static_cast<std::uint32_t>(block.operands.size() - 1);
  const Instruction& array = module.Def(ir::MemberType(block, member));
  if (ir::ConstantValue(module, path->indices[0]) != member || !array.Is(Op::OpTypeRuntimeArray) ||
      ir::IntegerWidth(module.TypeOf(path->indices[1])) != 32) {
    return std::nullopt;
  }
  const Instruction* stride = module.FindDecoration(array.result, spv::Decoration::ArrayStride);
  const Instruction* offset =
      module.FindMemberDecoration(block.result, member, spv::Decoration::Offset);
  const Instruction& type = module.Def(load.type);
  const std::uint32_t bytes = ir::PackedBytes(module, type);
  const bool is_unpackable = (!ir::IsOnlyForStorage(module, type) || type.Is(Op::OpTypeInt)) &&
                             (bytes >= kWordBytes || !type.Is(Op::OpTypeVector));
  if (stride == nullptr || offset == nullptr || !std::has_single_bit(bytes) ||
      (*stride)[ir::kDecorationValue] != bytes || !is_unpackable) {
    return std::nullopt;
  }
  return BufferElement{path->variable, member, (*offset)[ir::kMemberDecorationValue], bytes,
                       path->indices[1]};
}

Id WideViews::Load(ir::Builder& builder, const BufferElement& element, Id index,
                   std::uint32_t run) {
  const Id word = ir::UintType(module_);
  const Id words = VectorOf(module_, word, element.bytes * run / kWordBytes);
  Id& variable = variables_[{element.variable->result, words}];
  if (variable == 0) variable = Declare(element, words);
  const Id shift = ir::UintConstant(module_, static_cast<std::uint32_t>(std::countr_zero(run)));
  const Id place = builder.Value(Op::OpShiftRightLogical, word, {Ref(index), Ref(shift)});
  const Id pointer = builder.Value(Op::OpAccessChain, BufferPointerTo(module_, words),
                                   {Ref(variable), Ref(ir::UintConstant(module_, 0)), Ref(place)});
  return builder.Value(Op::OpLoad, words, {Ref(pointer)});
}

Id WideViews::Declare(const BufferElement& element, Id words) {
  using enum spv::Decoration;
  const auto add_type = [&](Op opcode, Id part) {
    return module_.AddGlobal(module_.Create(opcode, 0, module_.NewId(), {Ref(part)}));
  };
  const auto annotate = [&](Op opcode, std::initializer_list<ir::Operand> operands) {
    module_.AddAnnotation(module_.Create(opcode, 0, 0, operands));
  };
  const Id array = add_type(Op::OpTypeRuntimeArray, words);
  annotate(Op::OpDecorate, {Ref(array), Literal(ArrayStride),
                            Literal(ir::PackedBytes(module_, module_.Def(words)))});
  const Id block = add_type(Op::OpTypeStruct, array);
  annotate(Op::OpDecorate, {Ref(block), Literal(Block)});
  annotate(Op::OpMemberDecorate,
           {Ref(block), Literal(0), Literal(Offset), Literal(element.offset)});
  const Id original = module_.Def(element.variable->type)[ir::kPointee];
  for (const spv::Decoration promise : {NonWritable, Restrict, Aliased, Coherent}) {
    if (module_.FindMemberDecoration(original, element.member, promise) != nullptr) {
      annotate(Op::OpMemberDecorate, {Ref(block), Literal(0), Literal(promise)});
    }
  }
  Instruction* variable = module_.Clone(*element.variable);
  variable->type = BufferPointerTo(module_, block);
  module_.AddGlobal(variable);
  if (module_.header[1] >= kVersionWithFullInterfaces)
    AddToInterfaces(module_, variable->result, element.variable->result);
  return variable->result;
}

Id Unpack(ir::Module& module, ir::Builder& builder, Id words, Id type, std::uint32_t place) {
  const Instruction& definition = module.Def(type);
  const Id uint = ir::UintType(module);
  const std::uint32_t bytes = ir::PackedBytes(module, definition);
  Id part = WordAt(module, builder, words, place * bytes / kWordBytes);
  if (bytes > kWordBytes) {
    const Id high = WordAt(module, builder, words, place * bytes / kWordBytes + 1);
    part =
        builder.Value(Op::OpCompositeConstruct, VectorOf(module, uint, 2), {Ref(part), Ref(high)});
  }
  if (bytes >= kWordBytes) {
    return module.Def(part).type == type ? part : builder.Value(Op::OpBitcast, type, {Ref(part)});
  }
  const std::uint32_t in_word = place % (kWordBytes / bytes);
  if (ir::IsOnlyForStorage(module, definition)) {
    const Id shift = ir::UintConstant(module, 8 * bytes * in_word);
    const Id low = builder.Value(Op::OpShiftRightLogical, uint, {Ref(part), Ref(shift)});
    return builder.Value(definition[ir::kSignedness] != 0 ? Op::OpSConvert : Op::OpUConvert, type,
                         {Ref(low)});
  }
  const Id numbers =
      builder.Value(Op::OpBitcast, VectorOf(module, type, kWordBytes / bytes), {Ref(part)});
  return builder.Value(Op::OpCompositeExtract, type, {Ref(numbers), Literal(in_word)});
}

}  // namespace coopt::passes
