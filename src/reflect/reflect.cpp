#include "src/reflect/reflect.hpp"

#include <algorithm>
#include <spirv-tools/libspirv.hpp>
#include <sstream>
#include <unordered_set>

#include "src/ir/types.hpp"
#include "src/reflect/layout.hpp"
#include "src/reflect/specialized_module.hpp"
#include "src/reflect/unsupported.hpp"

namespace coopt::reflect {
namespace {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;

std::map<std::uint32_t, SpecConstant> SpecConstantsOf(const SpecializedModule& module) {
  std::map<std::uint32_t, SpecConstant> constants;
  for (const Instruction* global : module->globals) {
    const Instruction& constant = *global;
    const auto bits = module.KnownConstant(constant.result);
    const auto spec_id =
        bits ? module.Decoration(constant.result, Decoration::SpecId) : std::nullopt;
    if (!spec_id) continue;
    const SpecConstant own = {module.NameOf(constant.result),
                              *ir::ScalarOf(module->Def(constant.type)), *bits};
    SpecConstant& shared = constants.try_emplace(*spec_id, own).first->second;
    if (shared.name.empty()) shared.name = own.name;
    shared.has_one_value &= shared.bits == own.bits;
    shared.has_one_size &= SizeOf(shared.type) == SizeOf(own.type);
    // A boolean keeps only one bit of what the others get.
    if (shared.type == Scalar::kBool)
      std::tie(shared.type, shared.bits) = std::tie(own.type, own.bits);
  }
  return constants;
}

bool IsSampling(ResourceKind kind) {
  return kind == ResourceKind::kSampler || kind == ResourceKind::kSampledImage ||
         kind == ResourceKind::kCombinedImageSampler;
}

class Reflector {
 public:
  Reflector(std::span<const std::uint32_t> words, const SpecValues& spec)
      : module_(words, spec),
        layouts_(LayOutTypes(module_)),
        lists_all_globals_(words[ir::kVersionWord] >= 0x10400) {
    info_.capabilities = ReflectCapabilities(words);
    info_.spec_constants = SpecConstantsOf(module_);
  }

  ModuleInfo Run(const std::string& entry_point) {
    ChooseEntryPoint(entry_point);
    used_ = module_.IdsUsedFrom(function_);
    for (const ir::Function& function : module_->functions) {
      ForEachInstruction(function, [&](const Instruction& each) { TraceMatrixAccess(each); });
    }
    for (const auto* section : {&module_->preamble, &module_->names, &module_->globals}) {
      for (const Instruction* instruction : *section) Visit(*instruction);
    }
    for (const ir::Function& function : module_->functions) {
      ForEachInstruction(function, [&](const Instruction& each) { Visit(each); });
    }
    for (const auto& [variable, type] : unused_) AddUnused(module_->Def(variable), type);
    std::ranges::sort(info_.resources, {}, &Resource::slot);
    info_.shared_bytes += shared_block_bytes_;
    return std::move(info_);
  }

 private:
  void ChooseEntryPoint(const std::string& wanted) {
    std::string names;
    for (const Instruction* instruction : module_->preamble) {
      const Instruction& entry = *instruction;
      if (!entry.Is(Op::OpEntryPoint) ||
          spv::ExecutionModel(entry[ir::kExecutionModel]) != spv::ExecutionModel::GLCompute) {
        continue;
      }
      const std::string name = entry.Text(ir::kEntryName);
      names += (names.empty() ? "'" : ", '") + name + "'";
      if (!wanted.empty() && name != wanted) continue;
      if (function_ != 0) {
        throw io::Error("the module has several compute entry points (" + names + "); name one");
      }
      function_ = entry[ir::kEntryFunction];
      info_.entry_point = name;
      for (const ir::Operand& operand : entry.operands.subspan(ir::kEntryName)) {
        if (operand.is_id) interface_.insert(operand.word);
      }
    }
    if (names.empty()) throw io::Error("the module has no compute entry point");
    if (function_ == 0)
      throw io::Error("the module has no entry point '" + wanted + "', only " + names);
  }

  // A buffer declared as uvec4[] but read as f16 matrices holds f16.
  void TraceMatrixAccess(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Op::OpAccessChain:
      case Op::OpInBoundsAccessChain:
        roots_[instruction.result] = RootOf(instruction[ir::kBase]);
        break;
      case Op::OpUntypedAccessChainKHR:
        roots_[instruction.result] = RootOf(instruction[ir::kUntypedBase]);
        break;
      case Op::OpCooperativeMatrixLoadKHR:
        components_.try_emplace(RootOf(instruction[ir::kPointer]),
                                MatrixOf(instruction.type).component);
        break;
      case Op::OpCooperativeMatrixStoreKHR:
        components_.try_emplace(RootOf(instruction[ir::kPointer]),
                                MatrixOfValue(instruction[ir::kStored]).component);
        break;
      default:
        break;
    }
  }

  std::uint32_t RootOf(std::uint32_t pointer) const {
    return roots_.contains(pointer) ? roots_.at(pointer) : pointer;
  }

  void Visit(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Op::OpExecutionMode:
      case Op::OpExecutionModeId:
        return VisitExecutionMode(instruction);
      case Op::OpConstantComposite:
      case Op::OpSpecConstantComposite:
        if (module_.Decoration(instruction.result, Decoration::BuiltIn) ==
            static_cast<std::uint32_t>(spv::BuiltIn::WorkgroupSize)) {
          for (std::size_t i = 0; i < 3; ++i) info_.local_size[i] = module_.Size(instruction[i]);
        }
        return;
      case Op::OpTypeCooperativeMatrixKHR:
        return info_.matrix_types.push_back(MatrixOf(instruction.result));
      case Op::OpCooperativeMatrixMulAddKHR:
        return VisitMultiplyAdd(instruction);
      case Op::OpSource:
        if (instruction.operands.size() > ir::kSourceFile && info_.source_file.empty()) {
          info_.source_file = module_->Def(instruction[ir::kSourceFile]).Text(ir::kText);
        }
        return;
      case Op::OpArrayLength:
      case Op::OpUntypedArrayLengthKHR:
        info_.reads_lengths = true;
        return;
      case Op::OpConvertUToPtr:
      case Op::OpBitcast:
        info_.makes_addresses_of_integers |= IsAddress(instruction.result) &&
                                             !IsAddress(instruction[ir::kSource]) &&
                                             !moved_addresses_.contains(instruction[ir::kSource]);
        return;
      case Op::OpConvertPtrToU:
        moved_addresses_.insert(instruction.result);
        return;
      case Op::OpIAdd:
        if (moved_addresses_.contains(instruction[ir::kLeft]))
          moved_addresses_.insert(instruction.result);
        return;
      case Op::OpLoad:
        info_.loads_addresses_by_address |=
            IsAddress(instruction.result) && IsAddress(instruction[ir::kPointer]);
        return;
      case Op::OpVariable:
        return VisitVariable(instruction, module_->Def(instruction.type)[ir::kPointee]);
      case Op::OpUntypedVariableKHR:
        if (instruction.operands.size() > ir::kUntypedData)
          VisitVariable(instruction, instruction[ir::kUntypedData]);
        return;
      default:
        return;
    }
  }

  bool IsAddress(std::uint32_t value) const {
    const Instruction& type = module_->Def(module_->Def(value).type);
    return (type.Is(Op::OpTypePointer) || type.Is(Op::OpTypeUntypedPointerKHR)) &&
           StorageClass(type[ir::kStorage]) == StorageClass::PhysicalStorageBuffer;
  }

  void VisitExecutionMode(const Instruction& instruction) {
    const auto mode = spv::ExecutionMode(instruction[ir::kMode]);
    if (instruction[ir::kModeFunction] != function_) return;
    for (std::size_t i = 0; i < 3; ++i) {
      if (mode == spv::ExecutionMode::LocalSize)
        info_.local_size[i] = instruction[ir::kFirstModeValue + i];
      if (mode == spv::ExecutionMode::LocalSizeId) {
        info_.local_size[i] = module_.Size(instruction[ir::kFirstModeValue + i]);
      }
    }
  }

  MatrixType MatrixOf(std::uint32_t type) const {
    const Instruction& matrix = module_->Def(type);
    const auto component = ir::ScalarOf(module_->Def(matrix[ir::kComponent]));
    if (!component) throw Unsupported("the module has a matrix of an unknown element type");
    return {*component, spv::Scope(module_.Size(matrix[ir::kScope])) == spv::Scope::Workgroup,
            module_.Size(matrix[ir::kRows]), module_.Size(matrix[ir::kColumns]),
            MatrixUse(module_.Size(matrix[ir::kUse]))};
  }

  MatrixType MatrixOfValue(std::uint32_t id) const { return MatrixOf(module_->Def(id).type); }

  void VisitMultiplyAdd(const Instruction& instruction) {
    const std::uint32_t flags = instruction.operands.size() > ir::kMultiplyAddFlags
                                    ? instruction[ir::kMultiplyAddFlags]
                                    : 0;
    // The operation, not the type, says whether integers are signed: bits 0 to 3.
    const auto component = [&](const MatrixType& matrix, int bit) {
      if (IsFloat(matrix.component)) return matrix.component;
      return ir::IntegerType(8 * SizeOf(matrix.component), (flags >> bit & 1) != 0);
    };
    const MatrixType a = MatrixOfValue(instruction[ir::kLeft]);
    const MatrixType b = MatrixOfValue(instruction[ir::kRight]);
    const MatrixShape shape = {.m = a.rows,
                               .n = b.columns,
                               .k = a.columns,
                               .a = component(a, 0),
                               .b = component(b, 1),
                               .c = component(MatrixOfValue(instruction[ir::kAccumulator]), 2),
                               .result = component(MatrixOf(instruction.type), 3),
                               .saturating = (flags & 0x10) != 0,
                               .workgroup_scope = a.workgroup_scope};
    if (std::ranges::count(info_.multiply_adds, shape) == 0) info_.multiply_adds.push_back(shape);
  }

  void VisitVariable(const Instruction& variable, std::uint32_t type) {
    if (!used_.contains(variable.result)) {
      if (!lists_all_globals_ || interface_.contains(variable.result))
        unused_[variable.result] = type;
      return;
    }
    switch (StorageClass(variable[ir::kStorage])) {
      case StorageClass::PushConstant:
        info_.push_constants = layouts_[type];
        break;
      case StorageClass::Workgroup:
        if (module_.Decoration(type, Decoration::Block)) {  // Blocks overlay one another.
          shared_block_bytes_ = std::max(shared_block_bytes_, layouts_[type].size);
        } else {
          info_.shared_bytes += layouts_[type].size;
        }
        break;
      case StorageClass::StorageBuffer:
      case StorageClass::Uniform:
      case StorageClass::UniformConstant:
        AddResource(variable, type);
        break;
      default:
        break;
    }
  }

  // Vulkan asks nothing of a variable that no code names. It gets only what the others leave free,
  // so that a workload may still describe it.
  void AddUnused(const Instruction& variable, std::uint32_t type) {
    const StorageClass storage{variable[ir::kStorage]};
    if (storage == StorageClass::PushConstant && info_.push_constants.size == 0) {
      info_.push_constants = layouts_[type];
    }
    const bool is_buffer =
        storage == StorageClass::StorageBuffer || storage == StorageClass::Uniform;
    if (is_buffer && std::ranges::count(info_.resources, SlotOf(variable), &Resource::slot) == 0) {
      AddResource(variable, type);
    }
  }

  Slot SlotOf(const Instruction& variable) const {
    return {module_.Decoration(variable.result, Decoration::DescriptorSet).value_or(0),
            module_.Decoration(variable.result, Decoration::Binding).value_or(0)};
  }

  void AddResource(const Instruction& variable, std::uint32_t type) {
    Resource resource = {.slot = SlotOf(variable),
                         .name = module_.NameOf(variable.result),
                         .is_used = used_.contains(variable.result)};
    const Instruction& outer = module_->Def(type);
    resource.is_runtime_array = outer.Is(Op::OpTypeRuntimeArray);
    if (outer.Is(Op::OpTypeArray) || outer.Is(Op::OpTypeRuntimeArray)) {
      resource.count =
          outer.Is(Op::OpTypeArray) ? module_.Size(outer[ir::kLength]) : kRuntimeDescriptors;
      type = outer[ir::kElement];
    }
    if (StorageClass(variable[ir::kStorage]) == StorageClass::UniformConstant) {
      DescribeOpaque(module_->Def(type), resource);
    } else {
      DescribeBuffer(variable, type, resource);
    }
    // A binding may be declared several times. Floats say the most about what it holds.
    const auto known = std::ranges::find(info_.resources, resource.slot, &Resource::slot);
    const auto has_floats = [](const Resource& candidate) {
      return std::ranges::any_of(candidate.layout.fields, ir::IsFloat, &Field::type);
    };
    if (known == info_.resources.end()) {
      info_.resources.push_back(std::move(resource));
      return;
    }
    const std::uint32_t count = std::max(known->count, resource.count);
    const std::uint64_t size = std::max(known->layout.size, resource.layout.size);
    const bool is_writable = known->is_writable || resource.is_writable;
    if (known->kind == resource.kind) {
      if (has_floats(resource) && !has_floats(*known)) *known = std::move(resource);
    } else if (IsSampling(known->kind) && IsSampling(resource.kind)) {
      // One combined descriptor serves an image and a sampler.
      if (known->kind == ResourceKind::kSampler) *known = std::move(resource);
      known->kind = ResourceKind::kCombinedImageSampler;
    } else {
      throw Unsupported("the entry point uses " + Describe(resource.slot) +
                        " as two kinds of descriptor");
    }
    known->count = count;
    known->is_writable = is_writable;
    known->layout.size = size;
  }

  void DescribeBuffer(const Instruction& variable, std::uint32_t type, Resource& resource) {
    if (StorageClass(variable[ir::kStorage]) == StorageClass::Uniform &&
        !module_.Decoration(type, Decoration::BufferBlock)) {
      resource.kind = ResourceKind::kUniformBuffer;
    } else if (!module_.Decoration(variable.result, Decoration::NonWritable)) {
      for (std::uint32_t i = 0; i < module_->Def(type).operands.size(); ++i) {
        resource.is_writable |= !module_.Decoration(type, Decoration::NonWritable, i);
      }
    }
    resource.layout = layouts_[type];
    std::vector<Field>& fields = resource.layout.fields;
    if (resource.name.empty()) {
      resource.name = fields.size() == 1 ? fields[0].name : module_.NameOf(type);
    }
    if (fields.size() == 1 && components_.contains(variable.result)) {
      const Scalar component = components_.at(variable.result);
      fields[0] = {fields[0].name, component, fields[0].offset, 0, SizeOf(component)};
    }
  }

  void DescribeOpaque(const Instruction& type, Resource& resource) const {
    resource.kind = ResourceKind::kSampler;
    if (type.Is(Op::OpTypeSampler)) return;
    const bool combined = type.Is(Op::OpTypeSampledImage);
    const Instruction& image = combined ? module_->Def(type[ir::kSampledImage]) : type;
    const auto unsupported = [&] {
      return Unsupported(Describe(resource.slot) +
                         " is no buffer, sampler or single-sample 1D, 2D or 3D colour image");
    };
    if (image.opcode != Op::OpTypeImage || image[ir::kDepth] == 1 || image[ir::kMultisampled] != 0)
      throw unsupported();
    const bool storage = image[ir::kSampled] == 2;
    resource.image = {image[ir::kDimensions] + 1, image[ir::kArrayed] != 0, image[ir::kImageFormat],
                      ir::ScalarOf(module_->Def(image[ir::kSampledType])).value_or(Scalar::kF32)};
    if (spv::Dim(image[ir::kDimensions]) == spv::Dim::Buffer) {
      resource.kind =
          storage ? ResourceKind::kStorageTexelBuffer : ResourceKind::kUniformTexelBuffer;
    } else if (resource.image.dimensions > 3) {
      throw unsupported();
    } else if (combined) {
      resource.kind = ResourceKind::kCombinedImageSampler;
    } else {
      resource.kind = storage ? ResourceKind::kStorageImage : ResourceKind::kSampledImage;
    }
  }

  SpecializedModule module_;
  std::unordered_map<std::uint32_t, Layout> layouts_;
  bool lists_all_globals_;  // From SPIR-V 1.4, an entry point lists every global that it uses.
  ModuleInfo info_;
  std::uint32_t function_ = 0;
  std::unordered_set<std::uint32_t> interface_;
  std::unordered_set<std::uint32_t> used_;
  std::map<std::uint32_t, std::uint32_t> unused_;  // Variables, with their types.
  std::unordered_map<std::uint32_t, std::uint32_t> roots_;
  std::unordered_map<std::uint32_t, Scalar> components_;
  std::uint64_t shared_block_bytes_ = 0;
  std::unordered_set<ir::Id> moved_addresses_;  // Integers that are a pointer plus an offset.
};

template <typename Read>
auto OrError(Read read) {
  try {
    return read();
  } catch (const ir::MalformedModule& error) {
    throw io::Error(std::string("the module cannot be read: ") + error.what());
  }
}

}  // namespace

std::string Describe(const Slot& slot) {
  std::string text = slot.set != 0 ? "set " + std::to_string(slot.set) + " " : "";
  text += "binding " + std::to_string(slot.binding);
  return slot.element != 0 ? text + "[" + std::to_string(slot.element) + "]" : text;
}

std::string Describe(const MatrixShape& shape) {
  std::ostringstream text;
  text << shape.m << 'x' << shape.n << 'x' << shape.k << ' ' << Name(shape.a) << " * "
       << Name(shape.b) << " + " << Name(shape.c) << " -> " << Name(shape.result);
  if (shape.saturating) text << ", saturating";
  if (shape.workgroup_scope) text << ", workgroup scope";
  if (shape.invocations != 0) text << " of " << shape.invocations;
  if (shape.flexible) text << ", and multiples";
  return text.str();
}

// SPIRV-Tools names enumerants only through its disassembler.
std::vector<std::string> ReflectCapabilities(std::span<const std::uint32_t> words) {
  std::size_t end = std::min(ir::kHeaderWords, words.size());
  for (ir::WordWalker at(words); at.Next() && at.opcode() == Op::OpCapability;)
    end += at.words().size();
  std::string text;
  spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6)
      .Disassemble(words.data(), end, &text, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER);
  std::vector<std::string> names;
  std::istringstream lines(text);
  for (std::string opcode, name; lines >> opcode >> name;) names.push_back(name);
  return names;
}

std::map<std::uint32_t, SpecConstant> ReflectSpecConstants(std::span<const std::uint32_t> words) {
  return OrError([&] { return SpecConstantsOf(SpecializedModule(words, {})); });
}

ModuleInfo Reflect(std::span<const std::uint32_t> words, const SpecValues& spec,
                   const std::string& entry_point) {
  return OrError([&] { return Reflector(words, spec).Run(entry_point); });
}

}  // namespace coopt::reflect
