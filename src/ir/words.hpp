// A module's words before they are parsed, for the questions that must not wait for that.
#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>

namespace coopt::ir {

constexpr std::size_t kHeaderWords = 5;
constexpr std::size_t kVersionWord = 1;
constexpr std::size_t kBoundWord = 3;

constexpr std::uint32_t SwapBytes(std::uint32_t word) {
  return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

constexpr std::uint32_t FirstWord(spv::Op opcode, std::size_t word_count) {
  return static_cast<std::uint32_t>(word_count << 16) | static_cast<std::uint32_t>(opcode);
}

// Steps through the instructions after the header, as far as they are whole:
//
//   for (WordWalker at(words); at.Next();) use(at.opcode(), at.operands());
class WordWalker {
 public:
  explicit WordWalker(std::span<const std::uint32_t> module)
      : rest_(module.size() < kHeaderWords ? module.last(0) : module.subspan(kHeaderWords)) {}

  bool Next() {
    if (NextCount() == 0 || is_cut_short()) return false;
    words_ = rest_.first(NextCount());
    rest_ = rest_.subspan(words_.size());
    return true;
  }

  spv::Op opcode() const { return spv::Op{words_.front() & spv::OpCodeMask}; }
  std::span<const std::uint32_t> words() const { return words_; }
  // With the result and its type.
  std::span<const std::uint32_t> operands() const { return words_.subspan(1); }

  // What follows. When Next has failed, it is empty, cut short, or has a word count of 0.
  std::span<const std::uint32_t> rest() const { return rest_; }
  bool is_cut_short() const { return NextCount() > rest_.size(); }

 private:
  std::size_t NextCount() const { return rest_.empty() ? 0 : rest_.front() >> spv::WordCountShift; }

  std::span<const std::uint32_t> words_;
  std::span<const std::uint32_t> rest_;
};

}  // namespace coopt::ir
