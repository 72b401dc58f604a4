#include "src/io/binary.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "src/io/error.hpp"
#include "src/ir/words.hpp"

namespace coopt::io {
namespace {

using namespace std::string_view_literals;

std::vector<std::uint32_t> WholeWords(std::string_view bytes) {
  std::vector<std::uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), 4 * words.size());
  if (words[0] != spv::MagicNumber) std::ranges::transform(words, words.begin(), ir::SwapBytes);
  return words;
}

// How far the instructions' word counts lead, in bytes.
struct Extent {
  std::size_t functions = 0;     // To the end of the last whole function.
  std::size_t instructions = 0;  // To the end of the last whole instruction.
  bool is_cut_short = false;
};

Extent Walk(const std::vector<std::uint32_t>& words) {
  Extent extent;
  ir::WordWalker at(words);
  const auto walked = [&] { return 4 * (words.size() - at.rest().size()); };
  while (at.Next()) {
    if (at.words().front() == ir::FirstWord(spv::Op::OpFunctionEnd, 1)) extent.functions = walked();
  }
  extent.instructions = walked();
  extent.is_cut_short = at.is_cut_short();
  return extent;
}

// Whether it is a whole module once every CR LF is an LF again.
bool HasConvertedLineEnds(std::string_view bytes) {
  std::string restored;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (!bytes.substr(i).starts_with("\r\n")) restored += bytes[i];
  }
  return restored.size() != bytes.size() && Walk(WholeWords(restored)).functions == restored.size();
}

}  // namespace

bool StartsAsBinary(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 4);
  return "\x03\x02\x23\x07"sv.starts_with(start) || "\x07\x23\x02\x03"sv.starts_with(start);
}

std::vector<std::uint32_t> ParseBinary(std::string_view bytes) {
  const std::string truncated =
      "the module is truncated: its " + std::to_string(bytes.size()) + " bytes end inside ";
  if (bytes.size() < 4 * ir::kHeaderWords) throw Error(truncated + "the header");
  std::vector<std::uint32_t> words = WholeWords(bytes);
  const Extent extent = Walk(words);
  if (extent.instructions == bytes.size()) return words;

  if (HasConvertedLineEnds(bytes)) {
    throw Error(
        "the module is damaged: every LF byte has become CR LF; write and copy it in binary mode");
  }
  const std::string_view tail = bytes.substr(extent.functions);
  const auto is_all = [&](std::string_view set) {
    return extent.functions != 0 && tail.find_first_not_of(set) == std::string_view::npos;
  };
  if (is_all("\r\n \t\x1a\0"sv)) {
    const std::string size = std::to_string(extent.functions);
    throw Error("the module ends after " + size + " bytes, and then has " +
                (is_all("\r\n") ? "a trailing newline" : "trailing blanks or padding") +
                "; write it as binary, or cut it with head -c " + size);
  }
  if (bytes.size() % 4 != 0) throw Error(truncated + "a word");
  if (extent.is_cut_short) throw Error(truncated + "an instruction");
  return words;  // A word count of zero is corruption, and the parser will say so.
}

}  // namespace coopt::io
