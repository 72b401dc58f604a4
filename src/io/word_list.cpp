#include "src/io/word_list.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "src/io/binary.hpp"
#include "src/io/error.hpp"

namespace coopt::io {
namespace {

// The words and braces of C, without its comments and directives. They point into the text.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  // Empty at the end.
  std::string_view Next() {
    while (!rest_.empty()) {
      if (rest_.starts_with("//") || rest_.starts_with('#')) {
        Take(rest_.find('\n'));
      } else if (rest_.starts_with("/*")) {
        Take(rest_.find("*/", 2));
        Take(2);
      } else if (std::string_view(" \t\n,").find(rest_[0]) != std::string_view::npos) {
        Take(1);
      } else {
        return Take(std::max<std::size_t>(1, rest_.find_first_of(" \t\n,{}/")));
      }
    }
    return {};
  }

 private:
  std::string_view Take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

// How a list spells its numbers.
struct Notation {
  std::size_t bytes;
  int bare_base;  // Of a number with no 0x.

  bool Append(std::string_view token, std::string& out) const {
    if (token.ends_with('u') || token.ends_with('U')) token.remove_suffix(1);
    const std::size_t x = token.find_first_of("xX");
    const bool has_prefix = x == 0 || (x == 1 && token[0] == '0');
    if (has_prefix) token.remove_prefix(x + 1);
    const int base = has_prefix ? 16 : bare_base;
    // A bare number of another width was cut short, or belongs to another notation.
    if (!has_prefix && base == 16 && token.size() != 2 * bytes) return false;
    std::uint32_t value = 0;
    const char* last = token.data() + token.size();
    const auto [end, error] =
        std::from_chars(token.data(), token.data() + token.size(), value, base);
    if (error != std::errc() || end != last || (bytes == 1 && value > 0xFF)) return false;
    for (std::size_t i = 0; i < bytes; ++i) out += static_cast<char>(value >> 8 * i);
    return true;
  }
};

// The one in which the next tokens are the magic number.
std::optional<Notation> NotationOfMagic(const Tokens& start) {
  for (const Notation notation : {Notation{4, 10}, {4, 16}, {1, 10}, {1, 16}}) {
    Tokens tokens = start;
    std::string magic;
    while (magic.size() < 4 && notation.Append(tokens.Next(), magic)) continue;
    if (magic.size() == 4 && StartsAsBinary(magic)) return notation;
  }
  return std::nullopt;
}

// Moves past the brace of the next array that holds a module.
std::optional<Notation> FindArray(Tokens& tokens) {
  for (std::string_view token = tokens.Next(); !token.empty(); token = tokens.Next()) {
    if (token == "OpCapability") break;  // Assembly, which may quote anything.
    if (token != "{") continue;
    if (const std::optional<Notation> notation = NotationOfMagic(tokens)) return notation;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> BytesOfWordList(std::string_view text) {
  Tokens tokens(text);
  std::optional<Notation> notation = NotationOfMagic(tokens);
  const bool is_array = !notation;
  if (is_array) notation = FindArray(tokens);
  if (!notation) return std::nullopt;

  std::string bytes;
  const std::string_view closing = is_array ? "}" : "";
  for (std::string_view token = tokens.Next(); token != closing; token = tokens.Next()) {
    if (token.empty()) throw Error("the array is truncated: it has no closing brace");
    if (notation->Append(token, bytes)) continue;
    const auto line = std::ranges::count(text.substr(0, token.data() - text.data()), '\n') + 1;
    throw Error("line " + std::to_string(line) + ": '" + std::string(token.substr(0, 40)) +
                "' is no " + (notation->bytes == 1 ? "byte" : "32-bit word") +
                " like those before");
  }
  if (FindArray(tokens)) throw Error("the file holds several modules; give each a file of its own");
  return bytes;
}

}  // namespace coopt::io
