#include "src/runner/measure/outputs.hpp"

#include <cmath>
#include <map>
#include <sstream>

#include "src/formats/contents.hpp"
#include "src/ir/number_text.hpp"

namespace coopt::runner {
namespace {

using reflect::Field;

bool Tolerates(const Tolerance& tolerance, double expected, double actual) {
  if (std::isnan(expected) && std::isnan(actual)) return true;
  return std::isfinite(expected) && std::isfinite(actual) &&
         std::abs(actual - expected) <=
             tolerance.absolute + tolerance.relative * std::abs(expected);
}

std::string Show(Scalar type, std::uint64_t bits) {
  std::ostringstream text;
  text << ir::FormatNumber(type, bits);
  if (IsFloat(type)) text << " (0x" << std::hex << bits << ")";
  return text.str();
}

std::string NameElement(const Field& field, std::uint64_t offset) {
  std::string name = field.name.empty() ? Name(field.type) : field.name;
  if (field.count == 1 || field.stride == 0) return name;
  return name + "[" + std::to_string((offset - field.offset) / field.stride) + "]";
}

void CompareBuffer(const BufferLabel& label, const Bytes& expected, const Bytes& actual,
                   const std::optional<Tolerance>& tolerance, Differences& differences) {
  std::map<std::uint64_t, Difference> first;
  std::vector<bool> judged(expected.size());
  // Last come the bytes that no field covers.
  std::vector<Field> fields = label.fields;
  fields.push_back({.name = "byte", .type = Scalar::kU8, .count = 0, .stride = 1});
  for (const Field& field : fields) {
    const Scalar type = field.type;
    formats::ForEachOffset(field, expected.size(), [&](std::uint64_t offset) {
      if (judged[offset]) return;
      for (std::uint32_t i = 0; i < SizeOf(type); ++i) judged[offset + i] = true;
      const std::uint64_t wanted = ReadBits(type, &expected[offset]);
      const std::uint64_t found = ReadBits(type, &actual[offset]);
      if (wanted == found) return;
      if (tolerance && IsFloat(type) &&
          Tolerates(*tolerance, Decode(type, wanted), Decode(type, found))) {
        ++differences.tolerated;
        return;
      }
      ++differences.count;
      if (std::isnan(Decode(type, found))) ++differences.nans;
      if (std::isinf(Decode(type, found))) ++differences.infinities;
      if (first.size() == Differences::kShown) {
        if (offset > first.rbegin()->first) return;
        first.erase(std::prev(first.end()));
      }
      first[offset] = {label.name, offset, NameElement(field, offset), Show(type, wanted),
                       Show(type, found)};
    });
  }
  for (auto& [offset, difference] : first) {
    if (differences.first.size() < Differences::kShown) differences.first.push_back(difference);
  }
}

}  // namespace

Differences FindDifferences(const std::vector<BufferLabel>& labels,
                            const std::vector<Bytes>& expected, const std::vector<Bytes>& actual,
                            const std::optional<Tolerance>& tolerance) {
  Differences differences;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (expected[i] == actual[i]) continue;
    CompareBuffer(labels[i], expected[i], actual[i], tolerance, differences);
  }
  return differences;
}

}  // namespace coopt::runner
