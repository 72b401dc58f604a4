#include "src/simulator/bindings.hpp"

#include <algorithm>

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
      bindings_.buffers.push_back(memory_.Allocate(
          MemoryKind::kBuffer, launch_.buffers[i],
          i < names.size() ? names[i] : "buffer " + std::to_string(i), PlaceOf({kOfBuffers, i})));
      addresses.push_back(memory_.Open({bindings_.buffers[i], 0, launch_.buffers[i].size()}));
    }
    push_ = memory_.Allocate(MemoryKind::kPushConstants, launch_.push_constants,
                             "the push constants", 1);
    for (const reflect::AddressPatch& patch : launch_.addresses) {
      Bytes& bytes = memory_.BytesOf(patch.into ? bindings_.buffers.at(*patch.into) : push_);
      const std::uint64_t end = patch.offset + sizeof(Address);
      if (!patch.into) GrowPushConstants(end);
      if (end > bytes.size()) throw Refusal("an address does not fit into its buffer");
      WriteBits(Scalar::kU64, addresses.at(patch.buffer).bits + patch.plus, &bytes[patch.offset]);
    }
    for (const std::uint32_t index : code_.variables) {
      const Step& variable = code_.steps[index];
      if (!variable.result.type->points_to_registers())
        bindings_.pointers.emplace_back(variable.result, Place(variable));
    }
    return std::move(bindings_);
  }

 private:
  static const Type& ContentsOf(const Step& variable) {
    const bool has_data =
        variable.Is(Op::OpUntypedVariableKHR) && variable.operands.size() > ir::kUntypedData;
    if (has_data) return *variable[ir::kUntypedData].type;
    return variable.result.type->element != nullptr ? *variable.result.type->element
                                                    : *variable[ir::kStorage].type;
  }

  void GrowPushConstants(std::uint64_t size) {
    if (size > kMaxPushBytes) throw Refusal("the push constants take more than 64 KiB");
    Bytes& bytes = memory_.BytesOf(push_);
    bytes.resize(std::max<std::uint64_t>(bytes.size(), size));
  }

  Address Place(const Step& variable) {
    const spv::StorageClass storage = variable.result.type->storage;
    if (storage == spv::StorageClass::Workgroup) return PlaceShared(variable);
    if (storage != spv::StorageClass::PushConstant) return PlaceBound(variable);
    GrowPushConstants(ContentsOf(variable).bytes);
    return memory_.Open({push_, 0, memory_.BytesOf(push_).size()});
  }

  // Blocks all start at one address.
  Address PlaceShared(const Step& variable) {
    const Type& type = ContentsOf(variable);
    if (type.bytes > kMaxSharedBytes)
      code_.Refuse(variable, "it takes more than 1 MiB of shared memory");
    if (type.is_block && blocks_ == 0) {
      std::uint64_t size = 0;
      for (const std::uint32_t index : code_.variables) {
        const Step& other = code_.steps[index];
        if (other.result.type->storage == spv::StorageClass::Workgroup)
          size = std::max(size, ContentsOf(other).bytes);
      }
      blocks_ = memory_.Allocate(MemoryKind::kShared, Bytes(std::min(size, kMaxSharedBytes)),
                                 "the shared blocks", PlaceOf({kOfSharedBlocks}));
    }
    const Memory::StorageId storage =
        type.is_block ? blocks_ : AllocateShared(variable.source->result, type.bytes);
    if (variable.operands.size() > (variable.Is(Op::OpVariable) ? 0 : 1) + ir::kInitializer)
      bindings_.zeroed.push_back(storage);
    return memory_.Open({storage, 0, memory_.BytesOf(storage).size()});
  }

  // Optimizing keeps its id, and compiling anew keeps its name.
  Memory::StorageId AllocateShared(Id id, std::uint64_t bytes) {
    const std::string name = code_.NameOf(id);
    const bool is_telling = !name.empty() && shared_names_.insert(name).second;
    return memory_.Allocate(MemoryKind::kShared, Bytes(bytes),
                            "shared " + (name.empty() ? "%" + std::to_string(id) : name),
                            is_telling ? PlaceOf({kOfSharedNames, std::hash<std::string>()(name)})
                                       : PlaceOf({kOfSharedIds, id}));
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
      const std::uint64_t size = launch_.buffers.at(buffer).size();
      const reflect::ByteRange part =
          launch_.parts.contains(slot) ? launch_.parts.at(slot) : reflect::ByteRange{0, size};
      if (part.offset > size || part.size > size - part.offset)
        throw Refusal("a binding's range lies outside its buffer");
      windows.push_back({bindings_.buffers[buffer], part.offset, part.size, true});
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
