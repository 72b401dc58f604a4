#include "src/reflect/layout.hpp"

#include <algorithm>

#include "src/ir/types.hpp"

namespace coopt::reflect {
namespace {

using spv::Decoration;
using spv::Op;
using Layouts = std::unordered_map<std::uint32_t, Layout>;

// Fields only guide how buffers are filled and shown, so a monstrous type may lose some.
constexpr std::size_t kMaxFields = 1024;
// Beyond any device's limits, and small enough that sums of sizes cannot wrap.
constexpr std::uint64_t kMaxSize = std::uint64_t{1} << 48;

// `count` copies of `element`, `stride` apart; 0 copies stands for a runtime array.
Layout Repeat(const Layout& element, std::uint64_t count, std::uint64_t stride) {
  Layout array;
  if (count != 0) {
    const bool too_large = stride != 0 && count > kMaxSize / stride;
    array.size = too_large ? kMaxSize : (count - 1) * stride + element.size;
  }
  for (const Field& field : element.fields) {
    const bool dense = field.count > 1 && field.count * field.stride == stride;
    for (std::uint64_t i = 0; i < (dense ? 1 : field.count); ++i) {
      if (array.fields.size() == kMaxFields) return array;
      Field& run = array.fields.emplace_back(field);
      run.offset += i * field.stride;
      run.count = dense ? count * field.count : count;
      run.stride = dense ? field.stride : stride;
    }
  }
  return array;
}

Layout LayOutStruct(const SpecializedModule& module, const Instruction& type, Layouts& layouts) {
  Layout whole;
  for (std::uint32_t i = 0; i < type.operands.size(); ++i) {
    Layout member = layouts[type[i]];
    const Instruction& member_type = module->Def(type[i]);
    const auto matrix_stride = module.Decoration(type.result, Decoration::MatrixStride, i);
    if (matrix_stride && member_type.Is(Op::OpTypeMatrix)) {
      const Instruction& column = module->Def(member_type[ir::kElement]);
      const bool by_rows = module.Decoration(type.result, Decoration::RowMajor, i).has_value();
      const Layout& scalar = layouts[column[ir::kElement]];
      member =
          Repeat(Repeat(scalar, by_rows ? member_type[ir::kSize] : column[ir::kSize], scalar.size),
                 by_rows ? column[ir::kSize] : member_type[ir::kSize], *matrix_stride);
    }
    std::uint64_t alignment = 1;
    for (const Field& field : member.fields) {
      alignment = std::max<std::uint64_t>(alignment, SizeOf(field.type));
    }
    const auto declared = module.Decoration(type.result, Decoration::Offset, i);
    const std::uint64_t offset =
        declared ? *declared : (whole.size + alignment - 1) / alignment * alignment;
    whole.size = std::min(kMaxSize, std::max(whole.size, offset + member.size));
    const std::string name = module.NameOf(type.result, i);
    for (Field& field : member.fields) {
      if (whole.fields.size() == kMaxFields) break;
      field.offset += offset;
      field.name = name.empty() || field.name.empty() ? name + field.name : name + "." + field.name;
      whole.fields.push_back(std::move(field));
    }
  }
  return whole;
}

Layout Address(Scalar pointee) { return {{{.type = Scalar::kU64, .pointee = pointee}}, 8}; }

}  // namespace

Layouts LayOutTypes(const SpecializedModule& module) {
  // Types come before their uses, except for pointers, which are declared ahead.
  Layouts layouts;
  const auto lay_out = [&](const Instruction& type) {
    const auto stride = [&] {
      const auto declared = module.Decoration(type.result, Decoration::ArrayStride);
      return declared ? *declared : layouts[type[ir::kElement]].size;
    };
    switch (type.opcode) {
      case Op::OpTypeBool:
      case Op::OpTypeInt:
      case Op::OpTypeFloat: {
        const Scalar scalar = ir::ScalarOf(type).value_or(Scalar::kU8);
        layouts[type.result] = {{{.type = scalar}}, SizeOf(scalar)};
        break;
      }
      case Op::OpTypeVector:
      case Op::OpTypeMatrix:
        layouts[type.result] = Repeat(layouts[type[ir::kElement]], type[ir::kSize], stride());
        break;
      case Op::OpTypeArray:
        // Arrays of matrices take no memory that we see, and their lengths may be unknowable.
        if (layouts[type[ir::kElement]].fields.empty()) break;
        layouts[type.result] =
            Repeat(layouts[type[ir::kElement]], module.KnownConstant(type[ir::kLength]).value_or(1),
                   stride());
        break;
      case Op::OpTypeRuntimeArray:
        layouts[type.result] = Repeat(layouts[type[ir::kElement]], 0, stride());
        break;
      case Op::OpTypeStruct:
        layouts[type.result] = LayOutStruct(module, type, layouts);
        break;
      case Op::OpTypeForwardPointer:
        layouts.try_emplace(type[ir::kForwardDeclared], Address(Scalar::kU32));
        break;
      case Op::OpTypeUntypedPointerKHR:
      case Op::OpTypePointer: {
        if (spv::StorageClass(type[ir::kStorage]) != spv::StorageClass::PhysicalStorageBuffer)
          break;
        const bool known =
            type.Is(Op::OpTypePointer) && !layouts[type[ir::kPointee]].fields.empty();
        layouts[type.result] =
            Address(known ? layouts[type[ir::kPointee]].fields.back().type : Scalar::kU32);
        break;
      }
      default:
        break;
    }
  };
  // The second round gives structs the pointees that the first one found later.
  for (int round = 0; round < 2; ++round) {
    for (const Instruction* global : module->globals) lay_out(*global);
  }
  return layouts;
}

}  // namespace coopt::reflect
