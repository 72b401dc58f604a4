#include "src/io/text.hpp"

#include <locale>
#include <optional>

namespace coopt::io {
namespace {

// The standard library's conversion between UTF-8 and wider units. It depends on no locale.
template <typename Unit>
const auto& Conversion() {
  return std::use_facet<std::codecvt<Unit, char8_t, std::mbstate_t>>(std::locale::classic());
}

struct Character {
  std::optional<char32_t> code;  // Empty for a byte that starts no valid sequence.
  std::string_view bytes;
};

Character FirstCharacter(std::string_view text) {
  const auto* start = reinterpret_cast<const char8_t*>(text.data());
  const char8_t* read = start;
  char32_t code = 0, *written = &code;
  std::mbstate_t state = {};
  Conversion<char32_t>().in(state, start, start + text.size(), read, &code, &code + 1, written);
  const bool is_surrogate = code >= 0xD800 && code < 0xE000;  // Some libraries let those pass.
  if (written == &code || is_surrogate) return {std::nullopt, text.substr(0, 1)};
  return {code, text.substr(0, read - start)};
}

std::string FromUtf16(std::string_view bytes) {
  const std::size_t high = bytes[0] == '\xFE' ? 0 : 1;
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[at + high]) << 8 |
                                   static_cast<unsigned char>(bytes[at + 1 - high]));
  }
  std::u8string text(3 * units.size(), u8'\0');
  const char16_t *read = nullptr, *end = units.data() + units.size();
  char8_t* written = nullptr;
  std::mbstate_t state = {};
  Conversion<char16_t>().out(state, units.data(), end, read, text.data(), text.data() + text.size(),
                             written);
  if (read != end || bytes.size() % 2 != 0) throw Error("the UTF-16 text is truncated or damaged");
  return {text.data(), written};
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
  const bool is_marked = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  const std::string utf8 = is_marked ? FromUtf16(bytes) : std::string(bytes);
  if (utf8.find('\0') != std::string::npos) {
    throw Error("it holds zero bytes, so it is not UTF-8, or UTF-16 with a byte-order mark");
  }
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
