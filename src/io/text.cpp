#include "src/io/text.hpp"

#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

#include <optional>

namespace coopt::io {
namespace {

struct Character {
  std::optional<char32_t> code;  // Empty for a byte that starts no valid sequence.
  std::string_view bytes;
};

Character FirstCharacter(std::string_view text) {
  rapidjson::MemoryStream input(text.data(), text.size());
  unsigned code = 0;
  if (!rapidjson::UTF8<>::Decode(input, &code)) return {std::nullopt, text.substr(0, 1)};
  return {code, text.substr(0, input.Tell())};
}

std::string ToUtf8(std::string_view bytes) {
  // The library tells the encoding by four bytes, and ends the text at a zero.
  const std::string padded = std::string(bytes) + std::string(4, '\0');
  rapidjson::MemoryStream memory(padded.data(), padded.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(memory);
  // Such text passes as it is, since comments may be in any code page.
  if (input.GetType() == rapidjson::kUTF8 || bytes.size() == 1) return std::string(bytes);

  rapidjson::StringBuffer text;
  using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  bool is_whole = bytes.size() % 2 == 0;
  while (is_whole && input.Peek() != 0) is_whole = Transcoder::Transcode(input, text);
  if (!is_whole || padded.find_first_not_of('\0', memory.Tell()) != std::string::npos) {
    throw Error("the UTF-16 or UTF-32 text is truncated or damaged");
  }
  return {text.GetString(), text.GetSize()};
}

bool CommandsTerminal(char32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  const bool turns_text = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return is_control || turns_text;
}

std::string Escape(std::string_view text, bool keep_lines) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string safe;
  while (!text.empty()) {
    const auto [code, bytes] = FirstCharacter(text);
    text.remove_prefix(bytes.size());
    if (code && (!CommandsTerminal(*code) || (keep_lines && (code == '\n' || code == '\t')))) {
      safe += bytes;
      continue;
    }
    for (const char byte : bytes) safe += {'\\', 'x', kDigits[byte >> 4 & 15], kDigits[byte & 15]};
  }
  return safe;
}

}  // namespace

std::string DecodeText(std::string_view bytes) {
  const std::string utf8 = ToUtf8(bytes);
  std::string_view rest = utf8;
  while (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  std::string text;
  text.reserve(rest.size());
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (rest[i] == '\r' && i + 1 < rest.size() && rest[i + 1] == '\n') continue;
    text += rest[i] == '\r' ? '\n' : rest[i];
  }
  return text;
}

std::string ValidUtf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const auto [code, bytes] = FirstCharacter(text);
    text.remove_prefix(bytes.size());
    valid += code ? bytes : "\xEF\xBF\xBD";
  }
  return valid;
}

std::string TerminalSafe(std::string_view text) { return Escape(text, false); }

std::string TerminalSafeLines(std::string_view text) { return Escape(text, true); }

}  // namespace coopt::io
