#include "src/io/module.hpp"

#include <algorithm>
#include <cctype>
#include <spirv-tools/libspirv.hpp>

#include "src/io/binary.hpp"
#include "src/io/file.hpp"
#include "src/io/text.hpp"
#include "src/io/word_list.hpp"
#include "src/ir/words.hpp"

namespace coopt::io {
namespace {

constexpr std::size_t kVersionWord = 1;
constexpr std::size_t kMaxQuotedBytes = 300;
constexpr spv_target_env kNewestEnvironment = SPV_ENV_UNIVERSAL_1_6;

bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Takes out what `spirv-dis --color` adds, inside strings too. It colours every id, which tells its
// output from a string that holds such a code itself.
std::string WithoutColours(const std::string& text) {
  std::string plain;
  bool has_coloured_id = false;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find("\x1b[", at)) != std::string::npos; ++at) {
    const std::size_t end = text.find_first_not_of("0123456789;", at + 2);
    if (end == std::string::npos || text[end] != 'm') continue;
    plain.append(text, from, at - from);
    from = end + 1;
    has_coloured_id |= text[from] == '%';
  }
  return has_coloured_id ? plain.append(text, from) : text;
}

// What text that does not assemble may be instead, with the remedy. Empty if it may be assembly.
std::string OtherLanguage(std::string_view text) {
  if (Contains(text, "OpCapability") || Contains(text, "OpMemoryModel")) return {};
  if (Contains(text, "#version") || Contains(text, "#extension") || Contains(text, "layout(")) {
    return "GLSL source; compile it first: glslang --target-env vulkan1.3 FILE -o FILE.spv";
  }
  if (Contains(text, "numthreads")) return "HLSL or Slang source; compile it to SPIR-V first";
  if (Contains(text, "@compute")) return "WGSL source; compile it to SPIR-V first";
  if (Contains(text, "void main")) return "GLSL or other source; compile it to SPIR-V first";
  if (Contains(text, "0x07230203")) return "source code that holds SPIR-V; give the array alone";
  if (text.starts_with("version https://git-lfs")) return "a Git LFS pointer; run git lfs pull";
  return {};
}

// The version word for the disassembler's "; Version: 1.3" among the opening comments, or 0.
std::uint32_t CommentedVersion(std::string_view text) {
  constexpr std::string_view kPrefix = "; Version: 1.";
  const std::size_t at = text.substr(0, text.find("OpCapability")).find(kPrefix);
  if (at == std::string_view::npos || at + kPrefix.size() == text.size()) return 0;
  const char minor = text[at + kPrefix.size()];
  return minor >= '0' && minor <= '9' ? 0x10000 | (minor - '0') << 8 : 0;
}

}  // namespace

std::vector<std::uint32_t> ReadModule(const std::string& path, const std::string& target_env) {
  const std::string bytes = ReadFile(path);
  try {
    return ParseModule(bytes, target_env);
  } catch (const Error& error) {
    throw Error(InputName(path) + ": " + error.what());
  }
}

std::vector<std::uint32_t> ParseModule(std::string_view bytes, const std::string& target_env) {
  if (bytes.empty()) throw Error("the input is empty");
  if (StartsAsBinary(bytes)) return ParseBinary(bytes);
  std::string text;
  try {
    text = DecodeText(bytes);
  } catch (const Error& error) {
    throw Error("not SPIR-V: the input lacks the magic number 0x07230203, and is not text: " +
                std::string(error.what()));
  }
  if (const std::optional<std::string> listed = BytesOfWordList(text)) return ParseBinary(*listed);
  try {
    return Assemble(WithoutColours(text), target_env);
  } catch (const Error&) {
    const std::string language = OtherLanguage(text);
    if (language.empty()) throw;
    throw Error("not SPIR-V: this looks like " + language);
  }
}

std::vector<std::uint32_t> Assemble(std::string_view text, const std::string& target_env) {
  spv_target_env environment = kNewestEnvironment;
  if (!target_env.empty() && !spvParseTargetEnv(target_env.c_str(), &environment)) {
    throw Error("unknown target environment " + target_env);
  }
  std::string problem;
  spvtools::SpirvTools tools(environment);
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t& at,
                               const char* message) {
    problem = "line " + std::to_string(at.line + 1) + ", column " + std::to_string(at.column + 1) +
              ": " + std::string(message).substr(0, kMaxQuotedBytes);
  });
  std::vector<std::uint32_t> words;
  if (!text.empty() && !tools.Assemble(text.data(), text.size(), &words,
                                       SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS)) {
    throw Error("not a SPIR-V binary, and invalid as SPIR-V assembly: " + problem);
  }
  if (words.size() <= ir::kHeaderWords)
    throw Error("the input is empty but for blanks and comments");
  if (const std::uint32_t version = CommentedVersion(text)) words[kVersionWord] = version;
  return words;
}

std::string Disassemble(std::span<const std::uint32_t> words, Ids ids) {
  std::string problem;
  spvtools::SpirvTools tools(kNewestEnvironment);
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                               const char* message) { problem = message; });
  std::uint32_t options = SPV_BINARY_TO_TEXT_OPTION_INDENT;
  if (ids == Ids::kFriendly) options |= SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
  std::string text;
  if (!tools.Disassemble(words.data(), words.size(), &text, options)) {
    throw Error("cannot disassemble the module: " + problem);
  }
  return text;
}

std::string_view AsBytes(std::span<const std::uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

bool HasExtension(const std::string& path, std::string_view extension) {
  if (path.size() < extension.size()) return false;
  return std::ranges::equal(path.substr(path.size() - extension.size()), extension, {},
                            [](unsigned char c) { return std::tolower(c); });
}

}  // namespace coopt::io
