// JSON with comments that remembers where each value stood, so that errors can point there.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace coopt::formats {

// Every accessor throws Error, with the file, line and path, if the value is of another kind.
struct JsonNode {
  enum class Kind { kObject, kArray, kString, kNumber, kBoolean, kNull };

  Kind kind = Kind::kNull;
  std::string key;   // In its parent, if that is an object.
  std::string text;  // A string's contents, or a number or boolean as written.
  std::vector<JsonNode> children;
  std::string origin;  // "work.json:7"
  std::string path;    // "buffers[1].count"

  [[noreturn]] void Fail(const std::string& problem) const;

  // Requires an object with no keys but these.
  void AllowKeys(std::initializer_list<std::string_view> keys) const;
  const JsonNode* Find(std::string_view name) const;
  const JsonNode& Get(std::string_view name) const;
  const std::vector<JsonNode>& Members() const;
  const std::vector<JsonNode>& Items() const;
  const std::string& String() const;
  bool Boolean() const;
  double Number() const;
  std::uint64_t Integer(std::uint64_t least, std::uint64_t most) const;
};

JsonNode ParseJson(std::string_view bytes, const std::string& file);

}  // namespace coopt::formats
