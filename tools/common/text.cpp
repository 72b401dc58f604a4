#include "tools/common/text.hpp"

#include <array>
#include <cstddef>
#include <optional>

namespace coopt::io {
namespace {

constexpr char32_t kByteOrderMark = 0xFEFF;

bool IsCharacter(char32_t code) { return code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF); }

struct Character {
  std::optional<char32_t> code;  // Empty for a byte that starts no valid sequence.
  std::string_view bytes;
};

Character FirstCharacter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, text.substr(0, 1)};
  const Character invalid = {std::nullopt, text.substr(0, 1)};
  const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC0 || lead >= 0xF8 || text.size() < size) return invalid;
  char32_t code = lead & (0x7F >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xC0) != 0x80) return invalid;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 5> kSmallest = {0, 0, 0x80, 0x800, 0x10000};
  if (code < kSmallest[size] || !IsCharacter(code)) return invalid;
  return {code, text.substr(0, size)};
}

void AppendUtf8(char32_t code, std::string& text) {
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<char32_t, 4> kLead = {0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLead[tail] | code >> (6 * tail));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

struct WideEncoding {
  std::size_t width;
  bool big_endian;

  char32_t Unit(std::string_view bytes, std::size_t at) const {
    char32_t unit = 0;
    for (std::size_t i = 0; i < width; ++i) {
      unit = unit << 8 | static_cast<unsigned char>(bytes[at + (big_endian ? i : width - 1 - i)]);
    }
    return unit;
  }

  // Without a mark, two ASCII characters at the start give the encoding away.
  bool Starts(std::string_view bytes) const {
    if (bytes.size() >= width && Unit(bytes, 0) == kByteOrderMark) return true;
    const auto is_ascii = [&](std::size_t at) {
      return Unit(bytes, at) >= '\t' && Unit(bytes, at) <= '~';
    };
    return bytes.size() >= 2 * width && is_ascii(0) && is_ascii(width);
  }

  std::string Decode(std::string_view bytes) const {
    const std::string name = "UTF-" + std::to_string(8 * width);
    if (bytes.size() % width != 0) throw Error("the " + name + " text is truncated");
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += width) {
      char32_t code = Unit(bytes, at);
      if (width == 2 && code >> 10 == 0xD800 >> 10 && at + width < bytes.size() &&
          Unit(bytes, at + width) >> 10 == 0xDC00 >> 10) {
        at += width;
        code = 0x10000 + ((code & 0x3FF) << 10 | (Unit(bytes, at) & 0x3FF));
      }
      if (!IsCharacter(code)) throw Error("invalid " + name + " at byte " + std::to_string(at));
      AppendUtf8(code, text);
    }
    return text;
  }
};

std::string ToUtf8(std::string_view bytes) {
  for (const WideEncoding encoding : {WideEncoding{4, false}, {4, true}, {2, false}, {2, true}}) {
    if (encoding.Starts(bytes)) return encoding.Decode(bytes);
  }
  return std::string(bytes);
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
