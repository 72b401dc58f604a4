#include "src/vulkan/layout.hpp"

#include <algorithm>

namespace coopt::vulkan {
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

Layout LayOutStruct(const ModuleIndex& index, const Instruction& type, Layouts& layouts) {
  Layout whole;
  for (std::uint32_t i = 0; i < type.operands.size(); ++i) {
    Layout member = layouts[type[i]];
    const Instruction& member_type = index.Definition(type[i]);
    const auto matrix_stride = index.Decoration(type.id, Decoration::MatrixStride, i);
    if (matrix_stride && member_type.opcode == Op::OpTypeMatrix) {
      const Instruction& column = index.Definition(member_type[0]);
      const bool by_rows = index.Decoration(type.id, Decoration::RowMajor, i).has_value();
      const Layout& scalar = layouts[column[0]];
      member = Repeat(Repeat(scalar, by_rows ? member_type[1] : column[1], scalar.size),
                      by_rows ? column[1] : member_type[1], *matrix_stride);
    }
    std::uint64_t alignment = 1;
    for (const Field& field : member.fields) {
      alignment = std::max<std::uint64_t>(alignment, SizeOf(field.type));
    }
    const auto declared = index.Decoration(type.id, Decoration::Offset, i);
    const std::uint64_t offset =
        declared ? *declared : (whole.size + alignment - 1) / alignment * alignment;
    whole.size = std::min(kMaxSize, std::max(whole.size, offset + member.size));
    const std::string name = index.NameOf(type.id, i);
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

Layouts LayOutTypes(const ModuleIndex& index) {
  // Types come before their uses, except for pointers, which are declared ahead.
  Layouts layouts;
  const auto lay_out = [&](const Instruction& type) {
    const auto stride = [&] {
      const auto declared = index.Decoration(type.id, Decoration::ArrayStride);
      return declared ? *declared : layouts[type[0]].size;
    };
    switch (type.opcode) {
      case Op::OpTypeBool:
      case Op::OpTypeInt:
      case Op::OpTypeFloat: {
        const Scalar scalar = index.ScalarOf(type.id).value_or(Scalar::kU8);
        layouts[type.id] = {{{.type = scalar}}, SizeOf(scalar)};
        break;
      }
      case Op::OpTypeVector:
      case Op::OpTypeMatrix:
        layouts[type.id] = Repeat(layouts[type[0]], type[1], stride());
        break;
      case Op::OpTypeArray:
        // Arrays of matrices take no memory that we see, and their lengths may be unknowable.
        if (layouts[type[0]].fields.empty()) break;
        layouts[type.id] =
            Repeat(layouts[type[0]], index.KnownConstant(type[1]).value_or(1), stride());
        break;
      case Op::OpTypeRuntimeArray:
        layouts[type.id] = Repeat(layouts[type[0]], 0, stride());
        break;
      case Op::OpTypeStruct:
        layouts[type.id] = LayOutStruct(index, type, layouts);
        break;
      case Op::OpTypeForwardPointer:
        layouts.try_emplace(type[0], Address(Scalar::kU32));
        break;
      case Op::OpTypeUntypedPointerKHR:
      case Op::OpTypePointer: {
        if (spv::StorageClass(type[0]) != spv::StorageClass::PhysicalStorageBuffer) break;
        const bool known = type.opcode == Op::OpTypePointer && !layouts[type[1]].fields.empty();
        layouts[type.id] = Address(known ? layouts[type[1]].fields.back().type : Scalar::kU32);
        break;
      }
      default:
        break;
    }
  };
  // The second round gives structs the pointees that the first one found later.
  for (int round = 0; round < 2; ++round) std::ranges::for_each(index.instructions(), lay_out);
  return layouts;
}

}  // namespace coopt::vulkan
