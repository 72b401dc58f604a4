#include "tests/interpreter/interpreter.hpp"

#include <algorithm>

#include "tests/interpreter/subgroup.hpp"

namespace coopt::interpreter {
namespace {

// Blocks in shared memory all start at one address, and none is larger.
constexpr std::size_t kSharedBlockWords = 1024;
// Other memory goes by the id of its variable, which optimization keeps.
constexpr std::uint64_t kFirstBufferName = 1 << 24;

class Workgroup {
 public:
  Workgroup(std::span<const std::uint32_t> words, const Dispatch& dispatch)
      : dispatch_(dispatch), code_(words, dispatch.spec), memory_(dispatch) {
    for (const Buffer& buffer : dispatch.buffers) {
      buffers_.push_back(memory_.Allocate(MemoryKind::kBuffer, {buffer.begin(), buffer.end()},
                                          kFirstBufferName + buffers_.size()));
    }
    shared_blocks_ =
        memory_.Allocate(MemoryKind::kShared, std::vector(kSharedBlockWords, kUndefined), 0);
    subgroups_.reserve(kSubgroups);
    for (std::uint32_t i = 0; i < kSubgroups; ++i) subgroups_.emplace_back(code_, memory_, i);
    for (const Step& variable : code_.variables) Declare(variable);
  }

  Outcome Run() {
    while (RunToBarrier()) {
      for (Subgroup& subgroup : subgroups_) subgroup.PassBarrier();
    }

    Outcome outcome{.reads = memory_.Reads()};
    for (const Subgroup& subgroup : subgroups_) outcome.matrix_loads += subgroup.matrix_loads();
    for (const Cell buffer : buffers_) {
      const auto contents = memory_.Contents(buffer);
      if (std::ranges::count(contents, kUndefined) != 0) {
        throw Violation("an undefined value in a buffer");
      }
      outcome.buffers.emplace_back(contents.begin(), contents.end());
    }
    return outcome;
  }

 private:
  // Returns false at the end.
  bool RunToBarrier() {
    Subgroup& first = subgroups_[dispatch_.first_subgroup];
    Subgroup& second = subgroups_[1 - dispatch_.first_subgroup];
    for (bool there = false; !there;) {
      there = first.Run();
      there &= second.Run();
    }
    if (first.barrier() != second.barrier()) {
      throw Violation("a workgroup barrier that only one subgroup reaches");
    }
    return first.barrier() != nullptr;
  }

  void Declare(const Step& variable) {
    const std::optional<Cell> shared = PlaceInMemory(variable);
    const auto built_in = code_.Decoration(variable.result, spv::Decoration::BuiltIn);
    for (std::uint32_t invocation = 0; invocation < kSubgroups * kLanes; ++invocation) {
      Registers& registers = subgroups_[invocation / kLanes].registers();
      if (shared) {
        registers.Of(variable.result, invocation % kLanes)[0] = *shared;
        continue;
      }
      const std::span<Cell> contents = registers.Declare(variable, invocation % kLanes);
      if (built_in) contents[0] = ValueOf(spv::BuiltIn{*built_in}, invocation);
    }
  }

  static Cell ValueOf(spv::BuiltIn built_in, std::uint32_t invocation) {
    if (built_in == spv::BuiltIn::SubgroupId) return invocation / kLanes;
    if (built_in == spv::BuiltIn::SubgroupLocalInvocationId) return invocation % kLanes;
    return built_in == spv::BuiltIn::LocalInvocationIndex ? invocation : kUndefined;
  }

  std::optional<Cell> PlaceInMemory(const Step& variable) {
    const Id type = code_.TypeOf(variable.result).operands[1];
    switch (spv::StorageClass{variable.operands[0]}) {
      case spv::StorageClass::StorageBuffer: {
        const std::uint32_t binding = *code_.Decoration(variable.result, spv::Decoration::Binding);
        const auto other = dispatch_.rebind.find(binding);
        return buffers_.at(other != dispatch_.rebind.end() ? other->second : binding);
      }
      case spv::StorageClass::Workgroup:
        if (code_.Decoration(type, spv::Decoration::Block)) return shared_blocks_;
        return memory_.Allocate(MemoryKind::kShared, std::vector(code_[type].cells, kUndefined),
                                variable.result);
      case spv::StorageClass::PushConstant: {
        std::vector<Cell> words(dispatch_.push.begin(), dispatch_.push.end());
        for (const auto& [offset, buffer] : dispatch_.addresses) {
          words.resize(std::max<std::size_t>(words.size(), offset / 4 + 1));
          words[offset / 4] = buffers_[buffer];
        }
        return memory_.Allocate(MemoryKind::kPushConstants, std::move(words), variable.result);
      }
      default:
        return std::nullopt;
    }
  }

  const Dispatch& dispatch_;
  Code code_;
  Memory memory_;
  std::vector<Cell> buffers_;
  Cell shared_blocks_;
  std::vector<Subgroup> subgroups_;
};

}  // namespace

Outcome Interpret(std::span<const std::uint32_t> words, const Dispatch& dispatch) {
  return Workgroup(words, dispatch).Run();
}

}  // namespace coopt::interpreter
