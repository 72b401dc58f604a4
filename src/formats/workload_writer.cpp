#include <cmath>

#include "src/formats/json_writer.hpp"
#include "src/formats/workload.hpp"
#include "src/ir/number_text.hpp"

namespace coopt::formats {
namespace {

Json AnyNumberJson(double value) {
  return std::isfinite(value) ? Json(value)
                              : Json(ir::FormatNumber(Scalar::kF64, Encode(Scalar::kF64, value)));
}

// "inf" and "0x10" are no JSON numbers, and "-0" would lose its sign. They stay strings.
Json Literal(const std::string& text) {
  const Json number = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return (number.is_number() || number.is_boolean()) && text != "-0" ? number : Json(text);
}

Json ToJson(const std::vector<Value>& values) {
  Json list = Json::array();
  for (const Value& value : values) {
    Json& item = list.emplace_back(Json::object());
    if (!value.name.empty()) item["name"] = value.name;
    if (value.offset) item["offset"] = *value.offset;
    if (value.address.empty()) {
      item["type"] = Name(value.type);
      item["value"] = Literal(ir::FormatNumber(value.type, value.bits));
    } else {
      item["address"] = value.address;
      if (value.plus != 0) item["plus"] = value.plus;
    }
  }
  return list;
}

Json ToJson(const BufferDescription& buffer) {
  Json json = Json::object();
  if (!buffer.name.empty()) json["name"] = buffer.name;
  for (const reflect::Slot& slot : buffer.slots) {
    const auto part = buffer.parts.find(slot);
    Json& owner = part != buffer.parts.end() ? json["parts"].emplace_back() : json;
    if (slot.set != 0) owner["set"] = slot.set;
    Json& binding = owner["binding"];
    if (binding.is_number()) binding = Json::array({binding});
    (binding.is_null() ? binding : binding.emplace_back()) = slot.binding;
    if (slot.element != 0) owner["element"] = slot.element;
    if (part == buffer.parts.end()) continue;
    owner.update({{"offset", part->second.offset}, {"bytes", part->second.size}});
  }
  if (buffer.offset != 0) json["offset"] = buffer.offset;
  if (buffer.type) json["type"] = Name(*buffer.type);
  if (buffer.count) json["count"] = *buffer.count;
  if (buffer.bytes) json["bytes"] = *buffer.bytes;
  if (buffer.extent) json["extent"] = *buffer.extent;
  if (const auto* random = std::get_if<RandomContents>(&buffer.contents)) {
    const auto& range = random->range;
    Json how = range ? Json{{"min", (*range)[0]}, {"max", (*range)[1]}} : Json::object();
    for (const double value : random->special) how["special"].push_back(AnyNumberJson(value));
    if (random->row != 0) how["row"] = random->row;
    json["random"] = how.empty() ? Json(true) : how;
  } else if (const auto* constant = std::get_if<ConstantContents>(&buffer.contents)) {
    json["constant"] = AnyNumberJson(constant->value);
  } else if (const auto* file = std::get_if<FileContents>(&buffer.contents)) {
    json["file"] = file->path.string();
  } else {
    json["values"] = ToJson(std::get<ListedContents>(buffer.contents));
  }
  if (buffer.kept) json["kept"] = {{"offset", buffer.kept->offset}, {"bytes", buffer.kept->size}};
  if (buffer.addresses) json["addresses"] = ToJson(*buffer.addresses);
  if (buffer.after) json["after"] = buffer.after->Text();
  if (!buffer.changed.empty()) json["changed"] = buffer.changed.string();
  return json;
}

// For editing by hand: what holds no object stands on one line.
std::string Outline(const Json& json, const std::string& indent) {
  const auto is_nested = [](const Json& item) {
    return item.is_object() || (item.is_array() && !item.empty() && item[0].is_object());
  };
  if (!json.is_structured()) return Dump(json, -1);
  const bool spread = indent.empty() || std::any_of(json.begin(), json.end(), is_nested);
  const std::string inner = indent + "  ";
  std::string text;
  for (const auto& item : json.items()) {
    if (!text.empty()) text += spread ? "," : ", ";
    if (spread) text += "\n" + inner;
    if (json.is_object()) text += Dump(item.key(), -1) + ": ";
    text += Outline(item.value(), inner);
  }
  if (spread) text += "\n" + indent;
  return json.is_object() ? "{" + text + "}" : "[" + text + "]";
}

}  // namespace

std::string FormatWorkload(const Workload& workload) {
  Json json = {{"version", 1}};
  if (!workload.entry_point.empty()) json["entry_point"] = workload.entry_point;
  json["groups"] = workload.groups;
  json["subgroup_size"] = workload.subgroup_size;
  if (workload.open_subgroup_size) json["open_subgroup_size"] = true;
  if (!workload.robustness.empty()) json["robustness"] = workload.robustness;
  if (!workload.dispatch_base) json["dispatch_base"] = false;
  if (workload.flags) json["flags"] = *workload.flags;
  json["spec"] = Json::object();
  for (const auto& [id, setting] : workload.spec) {
    const Json value = Literal(setting.text);
    json["spec"][std::to_string(id)] =
        setting.name.empty() ? value : Json{{"name", setting.name}, {"value", value}};
  }
  json["push"] = ToJson(workload.push);
  json["buffers"] = Json::array();
  for (const BufferDescription& buffer : workload.buffers)
    json["buffers"].push_back(ToJson(buffer));
  json["seed"] = workload.seed;
  json["operations"] = workload.operations;
  if (const auto& tolerance = workload.tolerance) {
    json["tolerance"] = {{"absolute", tolerance->absolute}, {"relative", tolerance->relative}};
  }
  return Outline(json, "") + "\n";
}

}  // namespace coopt::formats
