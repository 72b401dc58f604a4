// Constants and subgroups, as the command line gives them.
#include <algorithm>
#include <bit>
#include <set>

#include "coopt/facts.hpp"
#include "src/driver/c_api/options.hpp"
#include "src/driver/spirv_tools.hpp"
#include "src/ir/words.hpp"

namespace {

bool IsLiteral(std::span<const std::uint32_t> literal, std::string_view text) {
  std::vector<std::uint32_t> packed(text.size() / 4 + 1);
  for (std::size_t i = 0; i < text.size(); ++i)
    packed[i / 4] |= std::uint32_t{static_cast<unsigned char>(text[i])} << i % 4 * 8;
  return std::ranges::equal(literal, packed);
}

std::set<std::uint32_t> SpecIdsNamed(std::span<const std::uint32_t> module, std::string_view name) {
  std::set<std::uint32_t> named, spec_ids;
  // Names come before decorations.
  for (coopt::ir::WordWalker at(module); at.Next() && at.opcode() != spv::Op::OpFunction;) {
    const std::span<const std::uint32_t> words = at.words();
    if (at.opcode() == spv::Op::OpName && words.size() > 2 && IsLiteral(words.subspan(2), name)) {
      named.insert(words[1]);
    } else if (at.opcode() == spv::Op::OpDecorate && words.size() == 4 &&
               spv::Decoration{words[2]} == spv::Decoration::SpecId && named.contains(words[1])) {
      spec_ids.insert(words[3]);
    }
  }
  return spec_ids;
}

}  // namespace

coopt_status coopt_options_set_specialization_text(coopt_options* options, uint32_t constant_id,
                                                   const char* text) {
  return coopt::c_api::Set(options, [&](coopt::Options& all) {
    if (text == nullptr) throw std::invalid_argument("the value is null");
    all.specializations.insert_or_assign(constant_id, std::string(text));
  });
}

size_t coopt_find_specialization(const uint32_t* words, size_t word_count, const char* name,
                                 uint32_t* constant_id) try {
  if (words == nullptr || name == nullptr || constant_id == nullptr) return 0;
  const std::set<std::uint32_t> ids = SpecIdsNamed(coopt::ToHostOrder({words, word_count}), name);
  if (ids.size() == 1) *constant_id = *ids.begin();
  return ids.size();
} catch (...) {
  return 0;
}

coopt_status coopt_options_set_subgroup_size(coopt_options* options, uint32_t size) {
  return coopt::c_api::Set(options, [&](coopt::Options& all) {
    constexpr std::uint32_t kLargestSubgroup = 128;
    if (size != 0 && (!std::has_single_bit(size) || size > kLargestSubgroup)) {
      throw std::invalid_argument("there are no subgroups of " + std::to_string(size) +
                                  "; give a power of two up to 128");
    }
    all = coopt::OptionsForPipeline({}, {size, /*constants_are_final=*/false}, all);
  });
}
