// Mutates modules instruction by instruction, since few changes of bytes get past the parser.

#include <algorithm>
#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp11>

#include "tests/differential/random.hpp"
#include "tests/fuzz/input.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace coopt::fuzz {
namespace {

using spv::Op;

constexpr std::size_t kBoundWord = 3;

struct Instruction {
  Words words;
  std::uint32_t type = 0;
  std::uint32_t result = 0;
  std::vector<std::size_t> ids;  // Offsets of the operands, the result type among them.
  std::vector<std::size_t> literals;

  Op opcode() const { return static_cast<Op>(words[0] & 0xFFFF); }
};

spv_result_t Collect(void* all, const spv_parsed_instruction_t* parsed) {
  Instruction instruction{
      {parsed->words, parsed->words + parsed->num_words}, parsed->type_id, parsed->result_id};
  for (std::size_t i = 0; i < parsed->num_operands; ++i) {
    const spv_operand_type_t type = parsed->operands[i].type;
    if (type == SPV_OPERAND_TYPE_RESULT_ID) continue;
    const bool is_id = type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
                       type == SPV_OPERAND_TYPE_SCOPE_ID ||
                       type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
    (is_id ? instruction.ids : instruction.literals).push_back(parsed->operands[i].offset);
  }
  static_cast<std::vector<Instruction>*>(all)->push_back(std::move(instruction));
  return SPV_SUCCESS;
}

class Mutator {
 public:
  Mutator(const Words& words, std::uint32_t seed) : random_(seed) {
    static const spvtools::Context context(SPV_ENV_UNIVERSAL_1_6);
    if (spvBinaryParse(context.CContext(), &all_, words.data(), words.size(), nullptr, Collect,
                       nullptr) != SPV_SUCCESS) {
      all_.clear();
    }
    if (!all_.empty()) header_.assign(words.begin(), words.begin() + kHeaderWords);
  }

  // Empty if bytes should be mutated instead.
  Words Run() {
    if (all_.size() < 8 || random_.Percent(4)) return {};
    if (random_.Percent(30)) header_[kGeneratorWord] = random_.Below(~0U);
    for (std::uint32_t count = random_.Pick({1U, 1U, 1U, 2U, 3U}); count > 0; --count) Mutate();
    Words words = header_;
    for (const Instruction& each : all_)
      words.insert(words.end(), each.words.begin(), each.words.end());
    return words;
  }

 private:
  void Mutate() {
    // Code comes last, and matters most.
    const std::size_t at = std::max(random_.Below(all_.size()), random_.Below(all_.size()));
    const std::uint32_t roll = random_.Below(100);
    if (roll < 45) {
      ChangeId(at, /*keep_type=*/roll < 33);
    } else if (roll < 60) {
      ChangeLiteral(all_[random_.Below(all_.size())]);
    } else if (roll < 68) {
      ChangeOpcode(all_[at]);
    } else if (roll < 76) {
      all_.erase(all_.begin() + static_cast<std::ptrdiff_t>(at));
    } else if (roll < 88) {
      Copy(at, std::min<std::size_t>(at + random_.Below(random_.Pick({4U, 40U})), all_.size()));
    } else {
      std::swap(all_[at], all_[at - random_.Below(std::min<std::size_t>(at, 6) + 1)]);
    }
  }

  void ChangeId(std::size_t at, bool keep_type) {
    if (all_[at].ids.empty()) return;
    std::uint32_t& id = all_[at].words[random_.Pick(all_[at].ids)];
    const auto old = std::ranges::find(all_, id, &Instruction::result);
    Words choices;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      const Instruction& other = all_[i];
      const bool is_alike = old != all_.end() && other.type == old->type &&
                            (other.type != 0 ? i < at : other.opcode() == old->opcode());
      if (other.result != 0 && (is_alike || !keep_type)) choices.push_back(other.result);
    }
    if (!choices.empty()) id = random_.Pick(choices);
  }

  void ChangeLiteral(Instruction& instruction) {
    if (instruction.literals.empty()) return;
    std::uint32_t& word = instruction.words[random_.Pick(instruction.literals)];
    word = random_.Pick({0U, 1U, word + 1, word - 1, word ^ 1U << random_.Below(32),
                         random_.Below(70), 0x7FFFFFFFU, 0x80000000U, 0xFFFFFFFFU});
  }

  // Neighbors in the table of opcodes tend to take the same operands.
  void ChangeOpcode(Instruction& instruction) {
    const Instruction& other = all_[random_.Below(all_.size())];
    const std::uint32_t opcode =
        random_.Percent(70) ? instruction.words[0] + random_.Below(9) - 4 : other.words[0];
    instruction.words[0] = (instruction.words[0] & 0xFFFF0000) | (opcode & 0xFFFF);
  }

  void Copy(std::size_t from, std::size_t to) {
    Instruction copy = all_[from];
    if (copy.result != 0) copy.result = copy.words[copy.type != 0 ? 2 : 1] = header_[kBoundWord]++;
    all_.insert(all_.begin() + static_cast<std::ptrdiff_t>(to), std::move(copy));
  }

  differential::Random random_;
  Words header_;
  std::vector<Instruction> all_;
};

}  // namespace
}  // namespace coopt::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  const coopt::fuzz::Words words =
      coopt::fuzz::Mutator(coopt::fuzz::ToWords(data, size), seed).Run();
  if (words.empty() || 4 * words.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  std::memcpy(data, words.data(), 4 * words.size());
  return 4 * words.size();
}

// The validator leaks when the standard library throws through it. Stacks end at either library.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libSPIRV-Tools\nleak:libstdc++.so\n";
}
