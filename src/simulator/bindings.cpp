#include "src/simulator/bindings.hpp"

#include <algorithm>
#include <unordered_map>

#include "src/simulator/faults.hpp"

namespace coopt::simulator {
namespace {

constexpr std::uint64_t kMaxSharedBytes = 1 << 20;
constexpr std::uint64_t kMaxPushBytes = 1 << 16;

enum Family : std::uint64_t { kOfBuffers = 1, kOfSharedNames, kOfSharedIds, kOfSharedBlocks };

class Binder {
 public:
  Binder(const Code& code, const reflect::Launch& launch, Memory& memory)
      : code_(code), launch_(launch), memory_(memory) {}

  Bindings Run(std::span<const std::string> names) && {
    std::vector<Address> addresses;
    for (std::size_t i = 0; i < launch_.buffers.size(); ++i) {
      const std::string name = i < names.size() ? names[i] : "buffer " + std::to_string(i);
      const StorageId buffer =
          memory_.Allocate({MemoryKind::kBuffer, name, PlaceOf({kOfBuffers, i}), launch_.SizeOf(i),
                            launch_.buffers[i], launch_.MarginsOf(i).before,
                            launch_.origins.contains(i) ? launch_.origins.at(i) : 0});
      bindings_.buffers.push_back(buffer);
      const bool is_addressed =
          std::ranges::count(launch_.addresses, i, &reflect::AddressPatch::buffer) != 0;
      addresses.push_back(memory_.Open({buffer, 0, launch_.SizeOf(i), false, is_addressed}));
    }
    push_ = memory_.Allocate({MemoryKind::kPushConstants, "the push constants", 1, kMaxPushBytes,
                              launch_.push_constants});
    for (const reflect::AddressPatch& patch : launch_.addresses) {
      const StorageId into = patch.into ? bindings_.buffers.at(*patch.into) : push_;
      if (patch.offset + sizeof(Address) > memory_.StorageOf(into).size)
        throw Refusal("an address does not fit into its buffer");
      memory_.Patch(into, patch.offset, {addresses.at(patch.buffer).bits + patch.plus});
    }
    for (const std::uint32_t index : code_.variables) {
      const Step& variable = code_.steps[index];
      if (!variable.result.type->points_to_registers())
        bindings_.pointers.emplace_back(variable.result, Place(variable));
    }
    return std::move(bindings_);
  }

 private:
  using StorageId = Memory::StorageId;

  static const Type& ContentsOf(const Step& variable) {
    const bool has_data =
        variable.Is(Op::OpUntypedVariableKHR) && variable.operands.size() > ir::kUntypedData;
    if (has_data) return *variable[ir::kUntypedData].type;
    return variable.result.type->element != nullptr ? *variable.result.type->element
                                                    : *variable[ir::kStorage].type;
  }

  Address Place(const Step& variable) {
    const spv::StorageClass storage = variable.result.type->storage;
    if (storage == spv::StorageClass::Workgroup) return PlaceShared(variable);
    if (storage != spv::StorageClass::PushConstant) return PlaceBound(variable);
    const std::uint64_t size =
        std::max<std::uint64_t>(ContentsOf(variable).bytes, launch_.push_constants.size());
    if (size > kMaxPushBytes) throw Refusal("the push constants take more than 64 KiB");
    return memory_.Open({push_, 0, size});
  }

  static bool IsInitialized(const Step& variable) {
    return variable.operands.size() > (variable.Is(Op::OpVariable) ? 0 : 1) + ir::kInitializer;
  }

  // Blocks all start at one address.
  Address PlaceShared(const Step& variable) {
    const Type& type = ContentsOf(variable);
    if (type.bytes > kMaxSharedBytes)
      code_.Refuse(variable, "it takes more than 1 MiB of shared memory");
    if (type.is_block && blocks_ == 0) {
      Memory::Storage blocks = {.kind = MemoryKind::kShared,
                                .name = "the shared blocks",
                                .identity = PlaceOf({kOfSharedBlocks}),
                                .starts_undefined = true};
      for (const std::uint32_t index : code_.variables) {
        const Step& other = code_.steps[index];
        if (other.result.type->storage != spv::StorageClass::Workgroup) continue;
        blocks.size = std::clamp(ContentsOf(other).bytes, blocks.size, kMaxSharedBytes);
        blocks.starts_undefined &= !IsInitialized(other);
      }
      blocks_ = memory_.Allocate(std::move(blocks));
    }
    const StorageId storage = type.is_block ? blocks_ : AllocateShared(variable, type.bytes);
    return memory_.Open({storage, 0, memory_.StorageOf(storage).size});
  }

  // Optimizing keeps its id, and compiling anew keeps its name.
  StorageId AllocateShared(const Step& variable, std::uint64_t bytes) {
    const Id id = variable.source->result;
    const std::string name = code_.NameOf(id);
    const bool is_telling = !name.empty() && shared_names_.insert(name).second;
    return memory_.Allocate(
        {.kind = MemoryKind::kShared,
         .name = "shared " + (name.empty() ? "%" + std::to_string(id) : name),
         .identity = is_telling ? PlaceOf({kOfSharedNames, std::hash<std::string>()(name)})
                                : PlaceOf({kOfSharedIds, id}),
         .size = bytes,
         .starts_undefined = !IsInitialized(variable)});
  }

  // Decorations could lie, so the code is asked: no step stores through a pointer that stems from
  // it.
  std::unordered_set<Id> FindWritable() const {
    std::unordered_set<Id> writable;
    std::unordered_map<Id, Id> roots;
    for (const std::uint32_t index : code_.variables)
      roots[code_.steps[index].source->result] = code_.steps[index].source->result;
    for (const Step& step : std::span(code_.steps).subspan(1)) {
      const bool is_chain = step.Is(Op::OpAccessChain) || step.Is(Op::OpInBoundsAccessChain);
      const bool only_reads = step.Is(Op::OpLoad) || step.Is(Op::OpCooperativeMatrixLoadKHR) ||
                              step.Is(Op::OpArrayLength) ||
                              step.Is(Op::OpCooperativeMatrixLoadTensorNV);
      for (const ir::Operand& operand : step.source->operands) {
        if (!operand.is_id || only_reads || !roots.contains(operand.word)) continue;
        const Id root = roots.at(operand.word);
        if (is_chain) {
          roots[step.source->result] = root;
        } else {
          writable.insert(root);
        }
      }
    }
    return writable;
  }

  // The windows of an array of descriptors follow one another.
  Address PlaceBound(const Step& variable) {
    const Id id = variable.source->result;
    reflect::Slot slot = {
        DecorationOf(code_.module(), id, spv::Decoration::DescriptorSet).value_or(0),
        DecorationOf(code_.module(), id, spv::Decoration::Binding).value_or(~0U)};
    std::vector<Memory::Window> windows;
    for (; launch_.bindings.contains(slot); ++slot.element) {
      const std::size_t buffer = launch_.bindings.at(slot);
      const std::uint64_t size = memory_.StorageOf(bindings_.buffers.at(buffer)).size;
      const reflect::ByteRange part =
          launch_.parts.contains(slot) ? launch_.parts.at(slot) : reflect::ByteRange{0, size};
      if (part.offset > size || part.size > size - part.offset)
        throw Refusal("a binding's range lies outside its buffer");
      windows.push_back(
          {bindings_.buffers[buffer], part.offset, part.size, true, writable_.contains(id)});
    }
    if (windows.empty()) return Address::StartOf(0);
    windows[0].descriptors = windows.size();
    const Address first = memory_.Open(windows[0]);
    for (const Memory::Window& window : std::span(windows).subspan(1)) memory_.Open(window);
    return first;
  }

  const Code& code_;
  const reflect::Launch& launch_;
  Memory& memory_;
  const std::unordered_set<Id> writable_ = FindWritable();
  Bindings bindings_;
  Memory::StorageId push_ = 0;
  Memory::StorageId blocks_ = 0;
  std::unordered_set<std::string> shared_names_;
};

}  // namespace

Bindings Bind(const Code& code, const reflect::Launch& launch,
              std::span<const std::string> buffer_names, Memory& memory) {
  return Binder(code, launch, memory).Run(buffer_names);
}

}  // namespace coopt::simulator
