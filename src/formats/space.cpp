#include "src/formats/space.hpp"

#include <sstream>

#include "src/formats/json_document.hpp"
#include "src/io/error.hpp"
#include "src/io/text.hpp"
#include "src/ir/number_text.hpp"

namespace coopt::formats {
namespace {

Space::Placed PlacedAt(const JsonNode& node, const std::string& text) {
  return {text, node.origin + ": " + node.path};
}

// A bare number will do for an expression.
Space::Placed ReadExpression(const JsonNode& node) {
  return PlacedAt(node, node.kind == JsonNode::Kind::kNumber ? node.text : node.String());
}

std::int64_t AxisValue(const std::string& text, const std::string& place) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  const auto bits = ir::ParseNumber(ir::Scalar::kI64, text);
  if (!bits) throw io::Error(place + ": '" + text + "' is no integer");
  return static_cast<std::int64_t>(*bits);
}

Space::Axis Checked(Space::Axis axis) {
  if (axis.values.empty() || axis.values.size() > kMostValuesOfAxis)
    throw io::Error(axis.name.place + ": give 1 to " + std::to_string(kMostValuesOfAxis) +
                    " values");
  return axis;
}

Space::Axis ReadAxis(const JsonNode& node) {
  Space::Axis axis = {PlacedAt(node, node.key)};
  for (const JsonNode& item : node.Items())
    axis.values.push_back(AxisValue(item.text, PlacedAt(item, "").place));
  return Checked(axis);
}

}  // namespace

Space ParseSpace(std::string_view bytes, const std::string& origin) {
  const JsonNode root = ParseJson(bytes, origin);
  if (root.Get("version").Integer(0, 0xFFFFFFFF) != 1)
    root.Get("version").Fail("this program reads only version 1");
  root.AllowKeys({"version", "constants", "vary", "derive", "let", "require", "groups",
                  "data_steers_control"});
  const std::vector<JsonNode> none;
  const auto members = [&](const char* key) -> const auto& {
    return root.Find(key) ? root.Get(key).Members() : none;
  };
  const auto items = [&](const char* key) -> const auto& {
    return root.Find(key) ? root.Get(key).Items() : none;
  };
  Space space = {origin};
  for (const JsonNode& each : members("constants"))
    space.constants.emplace_back(PlacedAt(each, each.key), each.Integer(0, 0xFFFFFFFF));
  for (const JsonNode& each : root.Get("vary").Members()) space.vary.push_back(ReadAxis(each));
  if (space.vary.empty()) root.Get("vary").Fail("name a constant, or subgroup_size");
  for (const JsonNode& each : members("derive"))
    space.derive.push_back({each.key, ReadExpression(each)});
  for (const JsonNode& each : members("let")) space.let.push_back({each.key, ReadExpression(each)});
  for (const JsonNode& each : items("require")) space.require.push_back(ReadExpression(each));
  for (const JsonNode& each : items("groups")) space.groups.push_back(ReadExpression(each));
  if (root.Find("groups") && space.groups.size() != 3)
    root.Get("groups").Fail("give three expressions, for x, y and z");
  if (const JsonNode* node = root.Find("data_steers_control"))
    space.data_steers_control = node->Boolean();
  return space;
}

Space::Axis ParseAxis(const std::string& text, const std::string& place) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) throw io::Error(place + ": expected NAME=VALUE,VALUE...");
  Space::Axis axis = {{io::Trim(text.substr(0, equals)), place}};
  std::istringstream list(text.substr(equals + 1));
  for (std::string value; std::getline(list, value, ',');)
    axis.values.push_back(AxisValue(io::Trim(value), place));
  return Checked(axis);
}

}  // namespace coopt::formats
