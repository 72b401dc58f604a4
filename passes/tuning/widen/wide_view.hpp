// A second declaration of a binding, whose elements are vectors of words.
#pragma once

#include <map>
#include <optional>

#include "passes/support/context.hpp"

namespace coopt::passes {

// A pointer as a variable and the indices into it.
struct ElementPath {
  const Instruction* variable = nullptr;
  std::vector<Id> indices;
};

// Empty if anything but plain chains leads to the pointer.
std::optional<ElementPath> PathOf(const ir::Module& module, Id pointer);

// An element of the tightly packed array that ends a storage buffer.
struct BufferElement {
  const Instruction* variable;
  std::uint32_t member;
  std::uint32_t offset;  // Of that member.
  std::uint32_t bytes;
  Id index;
};

// Empty for any other load, and for a type that cannot be made from words.
std::optional<BufferElement> AsBufferElement(const ir::Module& module, const Access& load);

class WideViews {
 public:
  explicit WideViews(ir::Module& module) : module_(module) {}

  // Loads the `run` elements from `index` on, which is a multiple of that, as words.
  Id Load(ir::Builder& builder, const BufferElement& element, Id index, std::uint32_t run);

 private:
  Id Declare(const BufferElement& element, Id words);

  ir::Module& module_;
  std::map<std::pair<Id, Id>, Id> variables_;  // By the original, and the type of the words.
};

// The element of this type at a place among the words.
Id Unpack(ir::Module& module, ir::Builder& builder, Id words, Id type, std::uint32_t place);

}  // namespace coopt::passes
