#include "src/runner/measure/outputs.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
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

}  // namespace

std::optional<Field> RestOf(Field field, std::uint64_t start) {
  if (field.offset < start) {
    if (field.stride == 0) return std::nullopt;
    const std::uint64_t skipped = (start - field.offset + field.stride - 1) / field.stride;
    if (field.count != 0 && field.count <= skipped) return std::nullopt;
    if (field.count != 0) field.count -= skipped;
    field.offset += skipped * field.stride;
  }
  field.offset -= start;
  return field;
}

void AddDifferences(const BufferLabel& label, std::uint64_t start, const Bytes& expected,
                    const Bytes& actual, const std::optional<Tolerance>& tolerance,
                    Differences& differences) {
  if (expected == actual) return;
  std::map<std::uint64_t, Difference> first;
  Bytes judged(expected.size());
  // Last come the bytes that no field covers.
  std::vector<Field> fields = label.fields;
  fields.push_back({.name = "byte", .type = Scalar::kU8, .count = 0, .stride = 1});
  for (const Field& field : fields) {
    const std::optional<Field> rest = RestOf(field, start);
    if (!rest || std::memchr(judged.data(), 0, judged.size()) == nullptr) continue;
    const Scalar type = field.type;
    const std::uint32_t size = SizeOf(type);
    formats::ForEachOffset(*rest, expected.size(), [&](std::uint64_t offset) {
      if (judged[offset] != 0) return;
      std::fill_n(&judged[offset], size, 1);
      const std::uint64_t wanted = ReadBits(type, &expected[offset]);
      const std::uint64_t found = ReadBits(type, &actual[offset]);
      if (wanted == found) return;
      if (tolerance && IsFloat(type) &&
          Tolerates(*tolerance, Decode(type, wanted), Decode(type, found))) {
        ++differences.tolerated;
        return;
      }
      ++differences.count;
      const double value = Decode(type, found);
      if (std::isnan(value)) ++differences.nans;
      if (std::isinf(value)) ++differences.infinities;
      if (first.size() == Differences::kShown) {
        if (offset > first.rbegin()->first) return;
        first.erase(std::prev(first.end()));
      }
      first[offset] = {label.name, start + offset, NameElement(field, start + offset),
                       Show(type, wanted), Show(type, found)};
    });
  }
  for (auto& [offset, difference] : first) {
    if (differences.first.size() < Differences::kShown) differences.first.push_back(difference);
  }
}

Differences FindDifferences(const std::vector<BufferLabel>& labels,
                            const std::vector<Bytes>& expected, const std::vector<Bytes>& actual,
                            const std::optional<Tolerance>& tolerance) {
  Differences differences;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    AddDifferences(labels[i], 0, expected[i], actual[i], tolerance, differences);
  }
  return differences;
}

}  // namespace coopt::runner
