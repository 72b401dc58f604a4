#include "src/formats/json_document.hpp"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "src/io/error.hpp"
#include "src/io/text.hpp"

namespace coopt::formats {
namespace {

using Kind = JsonNode::Kind;

class TreeBuilder : public nlohmann::json::json_sax_t {
 public:
  TreeBuilder(const std::string& text, const std::string& file)
      : text_(text), file_(file), stream_(text) {}

  JsonNode Build() {
    nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json, /*strict=*/true,
                              /*ignore_comments=*/true);
    return std::move(root_);
  }

  bool null() override { return Add(Kind::kNull, "null"); }
  bool boolean(bool value) override { return Add(Kind::kBoolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) override {
    return Add(Kind::kNumber, std::to_string(value));
  }
  bool number_unsigned(std::uint64_t value) override {
    return Add(Kind::kNumber, std::to_string(value));
  }
  bool number_float(double, const std::string& text) override { return Add(Kind::kNumber, text); }
  bool string(std::string& text) override { return Add(Kind::kString, text); }
  bool binary(nlohmann::json::binary_t&) override { return false; }
  bool start_object(std::size_t) override { return Add(Kind::kObject, ""); }
  bool start_array(std::size_t) override { return Add(Kind::kArray, ""); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    open_.pop_back();
    return true;
  }
  bool key(std::string& name) override {
    key_ = name;
    return true;
  }
  bool parse_error(std::size_t, const std::string&,
                   const nlohmann::json::exception& error) override {
    std::string cause = error.what();  // "[json.exception...] parse error at line 1, column 2: ..."
    const std::size_t colon = cause.find(": ");
    cause.erase(0, (colon != std::string::npos ? colon : cause.find("] ")) + 2);
    throw io::Error(Origin() + ": not valid JSON: " + cause);
  }

 private:
  struct OpenNode {
    JsonNode* node;
    std::set<std::string> keys;
  };

  std::string Origin() {
    // The last character read belongs to the token or is the one after it, perhaps a line end.
    const auto read =
        static_cast<std::size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    for (; counted_ + 1 < read; ++counted_) line_ += text_[counted_] == '\n' ? 1 : 0;
    return file_ + ":" + std::to_string(line_);
  }

  bool Add(Kind kind, const std::string& text) {
    constexpr std::size_t kMaxDepth = 16;
    JsonNode node = {.kind = kind, .text = text, .origin = Origin()};
    JsonNode* parent = open_.empty() ? nullptr : open_.back().node;
    if (parent != nullptr && parent->kind == Kind::kObject) {
      node.key = key_;
      node.path = parent->path + (parent->path.empty() ? "" : ".") + key_;
      if (!open_.back().keys.insert(key_).second) node.Fail("this key appears twice");
    } else if (parent != nullptr) {
      node.path = parent->path + "[" + std::to_string(parent->children.size()) + "]";
    }
    if (open_.size() > kMaxDepth) node.Fail("nested too deeply");
    JsonNode& added = parent != nullptr ? parent->children.emplace_back() : root_;
    added = std::move(node);
    if (kind == Kind::kObject || kind == Kind::kArray) open_.push_back({&added, {}});
    return true;
  }

  const std::string& text_;
  const std::string& file_;
  std::istringstream stream_;
  std::size_t counted_ = 0;
  std::size_t line_ = 1;
  JsonNode root_;
  std::vector<OpenNode> open_;
  std::string key_;
};

[[noreturn]] void Expected(const JsonNode& node, const std::string& what) {
  std::string found = node.text;
  if (node.kind == Kind::kString) found = '"' + found + '"';
  if (node.kind == Kind::kObject) found = "an object";
  if (node.kind == Kind::kArray) found = "a list";
  node.Fail("expected " + what + ", not " + found);
}

}  // namespace

void JsonNode::Fail(const std::string& problem) const {
  throw io::Error(origin + ": " + (path.empty() ? "" : path + ": ") + problem);
}

void JsonNode::AllowKeys(std::initializer_list<std::string_view> keys) const {
  for (const JsonNode& member : Members()) {
    if (std::ranges::count(keys, member.key) != 0) continue;
    std::string list;
    for (const std::string_view name : keys) list.append(list.empty() ? "" : ", ").append(name);
    member.Fail("unknown key; the keys here are " + list);
  }
}

const JsonNode* JsonNode::Find(std::string_view name) const {
  const auto found = std::ranges::find(Members(), name, &JsonNode::key);
  return found == children.end() ? nullptr : &*found;
}

const JsonNode& JsonNode::Get(std::string_view name) const {
  const JsonNode* member = Find(name);
  if (member == nullptr) Fail("the key \"" + std::string(name) + "\" is missing");
  return *member;
}

const std::vector<JsonNode>& JsonNode::Members() const {
  if (kind != Kind::kObject) Expected(*this, "an object");
  return children;
}

const std::vector<JsonNode>& JsonNode::Items() const {
  if (kind != Kind::kArray) Expected(*this, "a list");
  return children;
}

const std::string& JsonNode::String() const {
  if (kind != Kind::kString) Expected(*this, "a string");
  return text;
}

bool JsonNode::Boolean() const {
  if (kind != Kind::kBoolean) Expected(*this, "true or false");
  return text == "true";
}

double JsonNode::Number() const {
  if (kind != Kind::kNumber) Expected(*this, "a number");
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::uint64_t JsonNode::Integer(std::uint64_t least, std::uint64_t most) const {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  bool whole = kind == Kind::kNumber && error == std::errc() && end == text.data() + text.size();
  if (!whole && kind == Kind::kNumber && Number() >= 0 && Number() <= 0x1p53) {  // 1024.0, 4e6
    value = static_cast<std::uint64_t>(Number());
    whole = static_cast<double>(value) == Number();
  }
  if (!whole || value < least || value > most) {
    Expected(*this, "an integer from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return value;
}

JsonNode ParseJson(std::string_view bytes, const std::string& file) {
  std::string text;
  try {
    text = io::DecodeText(bytes);
  } catch (const io::Error& error) {
    throw io::Error(file + ": " + error.what());
  }
  return TreeBuilder(text, file).Build();
}

}  // namespace coopt::formats
