#include <algorithm>

#include "src/ir/binary.hpp"

namespace coopt::ir {
namespace {

constexpr std::size_t kMaxWordCount = 0xFFFF;

class Writer {
 public:
  explicit Writer(const Module& module) : module_(module), defined_(module.bound()) {}

  std::vector<std::uint32_t> Run() && {
    Survey(module_.preamble);
    Survey(module_.names);
    Survey(module_.annotations);
    Survey(module_.globals);
    Survey(module_.epilogue);
    for (const Function& function : module_.functions) {
      Survey(function.prologue);
      size_ += 1 + 2 * function.blocks.size();
      for (const Block* block : function.all_blocks()) {
        defined_[block->label] = 1;
        Survey(block->instructions);
      }
    }

    words_.resize(module_.header.size() + size_);
    next_ = std::ranges::copy(module_.header, words_.data()).out;
    words_[kBoundWord] = module_.bound();
    for (const Instruction* instruction : module_.preamble) EmitPreamble(*instruction);
    for (const Instruction* name : module_.names) {
      const bool has_target = name->Is(Op::OpName) || name->Is(Op::OpMemberName);
      if (!has_target || IsDefined((*name)[kTarget])) Emit(*name);
    }
    for (const Instruction* annotation : module_.annotations) {
      if (!annotation->removed && IsDefined((*annotation)[kTarget])) Emit(*annotation);
    }
    Emit(module_.globals);
    for (const Function& function : module_.functions) {
      Emit(function.prologue);
      for (const Block* block : function.all_blocks()) {
        Emit(module_.Def(block->label));
        Emit(block->instructions);
      }
      Emit({.opcode = Op::OpFunctionEnd});
    }
    Emit(module_.epilogue);
    words_.resize(next_ - words_.data());
    return std::move(words_);
  }

 private:
  static std::size_t WordCount(const Instruction& instruction) {
    return 1 + (instruction.type != 0 ? 1 : 0) + (instruction.result != 0 ? 1 : 0) +
           instruction.operands.size();
  }

  void Survey(const std::vector<Instruction*>& instructions) {
    for (const Instruction* instruction : instructions) {
      defined_[instruction->result] = 1;
      size_ += WordCount(*instruction);
    }
  }

  bool IsDefined(Id id) const { return id < defined_.size() && defined_[id] != 0; }

  void EmitPreamble(const Instruction& instruction) {
    std::vector<Operand> kept;
    std::ranges::copy_if(instruction.operands, std::back_inserter(kept), [&](const Operand& each) {
      return !instruction.Is(Op::OpEntryPoint) || !each.is_id || IsDefined(each.word);
    });
    Emit({.opcode = instruction.opcode, .result = instruction.result, .operands = kept});
  }

  void Emit(const std::vector<Instruction*>& instructions) {
    for (const Instruction* instruction : instructions) Emit(*instruction);
  }

  void Emit(const Instruction& instruction) {
    const std::size_t count = WordCount(instruction);
    if (count > kMaxWordCount) throw std::length_error("an instruction grew too long to encode");
    *next_++ = FirstWord(instruction.opcode, count);
    if (instruction.type != 0) *next_++ = instruction.type;
    if (instruction.result != 0) *next_++ = instruction.result;
    for (const Operand& operand : instruction.operands) *next_++ = operand.word;
  }

  const Module& module_;
  std::vector<std::uint8_t> defined_;
  std::size_t size_ = 0;
  std::vector<std::uint32_t> words_;
  std::uint32_t* next_ = nullptr;
};

}  // namespace

std::vector<std::uint32_t> Write(const Module& module) { return Writer(module).Run(); }

}  // namespace coopt::ir
