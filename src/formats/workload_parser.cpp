#include <algorithm>
#include <set>

#include "src/formats/json_document.hpp"
#include "src/formats/workload.hpp"
#include "src/io/spec.hpp"
#include "src/ir/number_text.hpp"

namespace coopt::formats {
namespace {

using Kind = JsonNode::Kind;

constexpr std::uint64_t kMaxWord = 0xffffffff;
constexpr std::uint64_t kMaxBytes = std::uint64_t{1} << 36;
constexpr std::uint64_t kMaxOffset = std::uint64_t{1} << 28;

std::uint32_t ReadWord(const JsonNode& node, std::uint64_t least = 0) {
  return static_cast<std::uint32_t>(node.Integer(least, kMaxWord));
}

std::array<std::uint32_t, 3> ReadTriple(const JsonNode& node) {
  std::array<std::uint32_t, 3> triple = {1, 1, 1};
  if (node.Items().empty() || node.Items().size() > 3) node.Fail("expected one to three integers");
  for (std::size_t i = 0; i < node.Items().size(); ++i) triple[i] = ReadWord(node.Items()[i], 1);
  return triple;
}

double ReadNonNegative(const JsonNode& node) {
  if (node.Number() < 0) node.Fail("must not be negative");
  return node.Number();
}

Scalar ReadType(const JsonNode& node) {
  const auto type = ir::ScalarNamed(node.String());
  if (!type) {
    node.Fail("unknown type \"" + node.text +
              "\"; the types are f16, f32, f64, bf16, e4m3, e5m2, i8 to i64, u8 to u64 and bool");
  }
  return *type;
}

const std::string& LiteralText(const JsonNode& node) {
  if (node.text.empty() || node.kind == Kind::kNull) node.Fail("expected a number");
  return node.text;
}

class WorkloadParser {
 public:
  explicit WorkloadParser(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Workload Parse(const JsonNode& root) {
    const JsonNode& version = root.Get("version");
    if (version.Integer(1, kMaxWord) != 1) version.Fail("this program reads only version 1");
    root.AllowKeys({"version", "entry_point", "groups", "subgroup_size", "spec", "push", "buffers",
                    "seed", "operations", "tolerance", "open_subgroup_size", "robustness",
                    "dispatch_base", "flags"});
    Workload workload;
    if (const auto* node = root.Find("entry_point")) workload.entry_point = node->String();
    if (const auto* node = root.Find("groups")) workload.groups = ReadTriple(*node);
    if (const auto* node = root.Find("subgroup_size")) {
      workload.subgroup_size = ReadWord(*node);
      const std::string problem = io::SubgroupSizeProblem(workload.subgroup_size);
      if (!problem.empty()) node->Fail(problem);
    }
    if (const auto* node = root.Find("open_subgroup_size")) {
      workload.open_subgroup_size = node->Boolean();
    }
    if (const auto* node = root.Find("robustness")) workload.robustness = ReadRobustness(*node);
    if (const auto* node = root.Find("dispatch_base")) workload.dispatch_base = node->Boolean();
    if (const auto* node = root.Find("flags")) workload.flags = ReadPipelineFlags(*node);
    if (const auto* node = root.Find("seed")) workload.seed = node->Integer(0, ~std::uint64_t{0});
    if (const auto* node = root.Find("operations")) workload.operations = ReadNonNegative(*node);
    if (const auto* node = root.Find("tolerance")) workload.tolerance = ReadTolerance(*node);
    if (const auto* node = root.Find("spec")) workload.spec = ReadSpec(*node);
    if (const auto* node = root.Find("push")) workload.push = ReadValues(*node, std::nullopt);
    if (const auto* node = root.Find("buffers")) {
      for (const JsonNode& item : node->Items()) workload.buffers.push_back(ReadBuffer(item));
    }
    for (const JsonNode* address : addresses_) {
      if (!names_.contains(address->text)) {
        address->Fail("no buffer is named \"" + address->text + "\"");
      }
    }
    return workload;
  }

 private:
  static std::set<std::string> ReadRobustness(const JsonNode& list) {
    std::set<std::string> names;
    for (const JsonNode& item : list.Items()) {
      if (item.String() != "robustBufferAccess" && item.text != "robustBufferAccess2" &&
          item.text != "cooperativeMatrixRobustBufferAccess") {
        item.Fail(
            "expected robustBufferAccess, robustBufferAccess2 or "
            "cooperativeMatrixRobustBufferAccess");
      }
      names.insert(item.text);
    }
    // Vulkan has the second only with the first.
    if (names.contains("robustBufferAccess2")) names.insert("robustBufferAccess");
    return names;
  }

  static Tolerance ReadTolerance(const JsonNode& node) {
    node.AllowKeys({"absolute", "relative"});
    Tolerance tolerance;
    if (const auto* part = node.Find("absolute")) tolerance.absolute = ReadNonNegative(*part);
    if (const auto* part = node.Find("relative")) tolerance.relative = ReadNonNegative(*part);
    return tolerance;
  }

  static std::map<std::uint32_t, SpecSetting> ReadSpec(const JsonNode& node) {
    std::map<std::uint32_t, SpecSetting> spec;
    for (const JsonNode& member : node.Members()) {
      const auto id = ir::ParseNumber(Scalar::kU32, member.key);
      if (!id) member.Fail("the key must be a constant's numeric id");
      const bool labelled = member.kind == Kind::kObject;
      if (labelled) member.AllowKeys({"name", "value"});
      const JsonNode& value = labelled ? member.Get("value") : member;
      const SpecSetting setting = {.text = LiteralText(value),
                                   .place = value.origin + ": " + value.path};
      if (!spec.emplace(*id, setting).second) member.Fail("this id appears twice");
    }
    return spec;
  }

  std::vector<Value> ReadValues(const JsonNode& list, std::optional<Scalar> type) {
    std::vector<Value> values;
    for (const JsonNode& item : list.Items()) values.push_back(ReadValue(item, type));
    return values;
  }

  Value ReadValue(const JsonNode& node, std::optional<Scalar> type) {
    Value value;
    const JsonNode* literal = &node;
    if (node.kind == Kind::kObject) {
      node.AllowKeys({"name", "offset", "type", "value", "address", "plus"});
      if (const auto* offset = node.Find("offset")) value.offset = offset->Integer(0, kMaxOffset);
      if (const auto* address = node.Find("address")) {
        if (node.Find("value") || node.Find("type")) node.Fail("an address has no value or type");
        addresses_.push_back(address);
        const JsonNode* plus = node.Find("plus");
        return {.type = Scalar::kU64,
                .offset = value.offset,
                .address = address->String(),
                .plus = plus ? plus->Integer(0, kMaxBytes) : 0};
      }
      if (node.Find("plus")) node.Fail("plus goes with an address");
      if (const auto* named = node.Find("type")) type = ReadType(*named);
      literal = &node.Get("value");
    }
    const std::string& text = LiteralText(*literal);
    value.type = type.value_or(literal->kind == Kind::kBoolean ? Scalar::kBool : Scalar::kU32);
    std::optional<std::uint64_t> bits = ir::ParseNumber(value.type, text);
    if (!bits && !type) bits = ir::ParseWord(text);
    if (!bits) literal->Fail(text + " does not fit " + (type ? Name(*type) : "a 32-bit word"));
    value.bits = *bits;
    return value;
  }

  BufferDescription ReadBuffer(const JsonNode& node) {
    node.AllowKeys({"name", "set", "binding", "element", "type", "count", "bytes", "extent",
                    "random", "constant", "file", "values", "parts", "offset", "addresses", "after",
                    "changed", "kept"});
    BufferDescription buffer = {.place = node.origin + ": " + node.path};
    if (const auto* name = node.Find("name")) {
      buffer.name = name->String();
      if (buffer.name.empty()) name->Fail("must not be empty");
      if (!names_.insert(buffer.name).second) name->Fail("another buffer has this name");
    }
    buffer.slots = ReadSlots(node);
    if (const auto* parts = node.Find("parts")) {
      for (const JsonNode& part : parts->Items()) ReadPart(part, buffer);
    }
    if (buffer.name.empty() && buffer.slots.empty()) node.Fail("needs a binding or a name");
    if (const auto* type = node.Find("type")) buffer.type = ReadType(*type);
    if (const auto* count = node.Find("count")) buffer.count = count->Integer(1, kMaxBytes);
    if (const auto* bytes = node.Find("bytes")) buffer.bytes = bytes->Integer(1, kMaxBytes);
    if (buffer.count && buffer.bytes) node.Fail("give count or bytes, not both");
    if (const auto* extent = node.Find("extent")) buffer.extent = ReadTriple(*extent);
    if (const auto* offset = node.Find("offset"))
      buffer.offset = offset->Integer(0, ~std::uint64_t{0});
    if (const auto* list = node.Find("addresses")) {
      buffer.addresses = ReadValues(*list, std::nullopt);
      for (const JsonNode& item : list->Items()) item.Get("address");
      if (node.Find("values")) list->Fail("beside values, give addresses among them");
    }
    if (const auto* after = node.Find("after")) {
      buffer.after = Digest::Parse(after->String());
      if (!buffer.after) after->Fail("expected a hash, such as xxh3- and 16 hexadecimal digits");
    }
    if (const auto* changed = node.Find("changed")) buffer.changed = folder_ / changed->String();
    if (const auto* kept = node.Find("kept")) {
      kept->AllowKeys({"offset", "bytes"});
      buffer.kept = {kept->Get("offset").Integer(0, kMaxBytes),
                     kept->Get("bytes").Integer(1, kMaxBytes)};
      if (!node.Find("file") || !buffer.bytes) kept->Fail("goes with file and bytes");
      if (buffer.kept->end() > *buffer.bytes) kept->Fail("ends past the buffer");
    }
    ReadContents(node, buffer);
    return buffer;
  }

  void ReadPart(const JsonNode& node, BufferDescription& buffer) {
    node.AllowKeys({"set", "binding", "element", "offset", "bytes"});
    node.Get("binding");
    const JsonNode* offset = node.Find("offset");
    for (const reflect::Slot& slot : ReadSlots(node)) {
      buffer.slots.push_back(slot);
      buffer.parts[slot] = {offset ? offset->Integer(0, kMaxBytes) : 0,
                            node.Get("bytes").Integer(1, kMaxBytes)};
    }
  }

  std::vector<reflect::Slot> ReadSlots(const JsonNode& node) {
    const JsonNode* set = node.Find("set");
    const JsonNode* element = node.Find("element");
    if (!node.Find("binding") && !set && !element) return {};
    const JsonNode& binding = node.Get("binding");
    std::vector<reflect::Slot> slots;
    for (const JsonNode& item :
         binding.kind == Kind::kArray ? std::span(binding.Items()) : std::span(&binding, 1)) {
      slots.push_back({set ? ReadWord(*set) : 0, ReadWord(item), element ? ReadWord(*element) : 0});
      if (!slots_.insert(slots.back()).second)
        item.Fail(Describe(slots.back()) + " is given twice");
    }
    return slots;
  }

  // JSON has no numbers for "inf", "-inf" and "nan".
  static double AnyNumber(const JsonNode& node) {
    if (node.kind != Kind::kString) return node.Number();
    const auto bits = ir::ParseNumber(Scalar::kF64, node.text);
    if (!bits) node.Fail(R"(must be a number, "inf", "-inf" or "nan")");
    return Decode(Scalar::kF64, *bits);
  }

  static RandomContents ReadRandom(const JsonNode& node) {
    node.AllowKeys({"min", "max", "special", "row"});
    RandomContents random;
    const JsonNode* special = node.Find("special");
    if (special == nullptr || node.Find("min") != nullptr || node.Find("max") != nullptr) {
      const double least = node.Get("min").Number(), most = node.Get("max").Number();
      if (least > most) node.Fail("min is greater than max");
      random.range = {least, most};
    }
    if (special != nullptr) {
      for (const JsonNode& value : special->Items()) random.special.push_back(AnyNumber(value));
    }
    if (const JsonNode* row = node.Find("row")) {
      if (random.special.empty()) row->Fail("has no effect without special values");
      random.row = row->Integer(1, std::uint64_t{1} << 32);
    }
    return random;
  }

  void ReadContents(const JsonNode& node, BufferDescription& buffer) {
    int given = 0;
    if (const auto* random = node.Find("random")) {
      ++given;
      if (random->kind != Kind::kBoolean || random->text != "true") {
        buffer.contents = ReadRandom(*random);
      }
    }
    if (const auto* constant = node.Find("constant")) {
      ++given;
      buffer.contents = ConstantContents{AnyNumber(*constant)};
    }
    if (const auto* file = node.Find("file")) {
      ++given;
      buffer.contents = FileContents{folder_ / file->String()};
    }
    if (const auto* values = node.Find("values")) {
      ++given;
      buffer.contents = ReadValues(*values, buffer.type);
    }
    if (given > 1) node.Fail("give only one of random, constant, file and values");
  }

  std::filesystem::path folder_;
  std::set<std::string> names_;
  std::set<reflect::Slot> slots_;
  std::vector<const JsonNode*> addresses_;
};

}  // namespace

std::set<std::string> ReadPipelineFlags(const JsonNode& list) {
  std::set<std::string> flags;
  for (const JsonNode& item : list.Items()) {
    if (std::ranges::count(reflect::kPipelineFlags, item.String()) == 0) {
      std::string known;
      for (const std::string name : reflect::kPipelineFlags)
        known += (known.empty() ? "" : ", ") + name;
      item.Fail("expected one of " + known);
    }
    flags.insert(item.text);
  }
  return flags;
}

Workload ParseWorkload(std::string_view bytes, const std::filesystem::path& origin) {
  return WorkloadParser(origin.parent_path()).Parse(ParseJson(bytes, origin.string()));
}

}  // namespace coopt::formats
