#include "src/formats/contents.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>

#include "src/formats/npy.hpp"
#include "src/formats/recording_files.hpp"
#include "src/io/file.hpp"
#include "src/ir/number_text.hpp"

namespace coopt::formats {
namespace {

using reflect::Field;

std::uint64_t EncodeChecked(Scalar type, double value) {
  if (!CanHold(type, value)) {
    throw Error(ir::FormatNumber(Scalar::kF64, Encode(Scalar::kF64, value)) + " does not fit " +
                Name(type));
  }
  return Encode(type, value);
}

// Narrow integers are data and take any value. Wide ones may be indices or trip counts.
std::array<double, 2> SuitableRange(Scalar type) {
  if (IsFloat(type)) return {-1, 1};
  if (type == Scalar::kBool) return {0, 1};
  if (SizeOf(type) >= 4) return {0, 255};
  return {Decode(type, Encode(type, -1e9)), Decode(type, Encode(type, 1e9))};
}

void FillRandom(const RandomContents& random, std::uint64_t seed, Contents& contents) {
  std::mt19937_64 engine(seed);  // The standard's distributions differ between libraries.
  for (const Field& field : contents.fields) {
    if (field.pointee) continue;
    const std::array<double, 2> range = random.range.value_or(SuitableRange(field.type));
    for (const double end : range) EncodeChecked(field.type, end);
    const bool is_float = IsFloat(field.type);
    const double width = range[1] - range[0] + (is_float ? 0 : 1);
    ForEachOffset(field, contents.bytes.size(), [&](std::uint64_t offset) {
      const double value = range[0] + width * static_cast<double>(engine() >> 11) * 0x1p-53;
      WriteBits(field.type, Encode(field.type, is_float ? value : std::floor(value)),
                &contents.bytes[offset]);
    });
  }
}

// A kernel may skip a tile whose mask is all -inf, so single values are not enough. At each scale,
// from the largest down, one aligned run in eight gets one of the values.
void AddSpecialValues(const RandomContents& random, std::uint64_t seed, Contents& contents) {
  constexpr std::uint64_t kOneIn = 8;
  const std::uint64_t row = random.row;
  std::mt19937_64 engine(~seed);
  for (const std::uint64_t run : row != 0 ? std::vector{64 * row, 16 * row, row, std::uint64_t{1}}
                                          : std::vector<std::uint64_t>{65536, 4096, 256, 16, 1}) {
    for (const Field& field : contents.fields) {
      if (field.pointee || !IsFloat(field.type)) continue;
      std::uint64_t index = 0, bits = 0;
      bool is_special = false;
      ForEachOffset(field, contents.bytes.size(), [&](std::uint64_t offset) {
        if (index++ % run == 0) {
          is_special = engine() % kOneIn == 0;
          bits = EncodeChecked(field.type, random.special[engine() % random.special.size()]);
        }
        if (is_special) WriteBits(field.type, bits, &contents.bytes[offset]);
      });
    }
  }
}

void FillConstant(double value, Contents& contents) {
  for (const Field& field : contents.fields) {
    if (field.pointee) continue;
    const std::uint64_t bits = EncodeChecked(field.type, value);
    ForEachOffset(field, contents.bytes.size(), [&](std::uint64_t offset) {
      WriteBits(field.type, bits, &contents.bytes[offset]);
    });
  }
}

Bytes Convert(const TypedBytes& array, Scalar type) {
  if (array.type == type) return array.bytes;
  const std::size_t count = array.bytes.size() / SizeOf(array.type);
  Bytes bytes(count * SizeOf(type));
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t bits = ReadBits(array.type, &array.bytes[i * SizeOf(array.type)]);
    // A double does not hold every integer of 64 bits.
    const auto exact = IsFloat(type) || IsFloat(array.type) || SizeOf(array.type) < sizeof bits
                           ? std::nullopt
                           : ir::ParseNumber(type, ir::FormatNumber(array.type, bits));
    WriteBits(type, exact ? *exact : EncodeChecked(type, Decode(array.type, bits)),
              &bytes[i * SizeOf(type)]);
  }
  return bytes;
}

Bytes ReadData(const std::filesystem::path& path, std::optional<std::uint64_t> size,
               std::optional<Scalar> named, std::optional<Scalar> declared) {
  // A file of just the buffer's size is its bytes, whatever they look like and however many.
  std::error_code unknown;
  if (path.extension() != ".npy" && std::filesystem::file_size(path, unknown) == size) {
    Bytes bytes(*size);
    std::ifstream in(path, std::ios::binary);
    if (!in.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
      throw Error("cannot read " + path.string());
    RequireIntact(path, bytes);
    return bytes;
  }
  const std::string file = io::ReadFile(path.string());
  RequireIntact(path, {reinterpret_cast<const std::uint8_t*>(file.data()), file.size()});
  if (path.extension() != ".npy" && !IsNpy(file)) return {file.begin(), file.end()};
  try {
    const TypedBytes array = ParseNpy(file);
    // Integers may be packed data or the bits of a type that NumPy lacks, so they stay as they are.
    const bool both_floats = declared && IsFloat(*declared) && IsFloat(array.type);
    return Convert(array, named.value_or(both_floats ? *declared : array.type));
  } catch (const Error& error) {
    throw Error(path.string() + ": " + error.what());
  }
}

}  // namespace

reflect::Layout ArrayOf(Scalar type) {
  return {{{.type = type, .count = 0, .stride = SizeOf(type)}}};
}

Contents MakeContents(const BufferDescription& buffer, const reflect::Layout& declared,
                      std::uint64_t default_bytes, std::uint64_t seed) {
  Contents contents = {.fields = declared.fields};
  if (buffer.type || contents.fields.empty()) {
    contents.fields = ArrayOf(buffer.type.value_or(Scalar::kU32)).fields;
  }
  const std::optional<Scalar> type = CommonType(contents.fields);
  if (buffer.count && !type) throw Error("it mixes types, so give bytes in place of count");
  std::optional<std::uint64_t> size = buffer.count ? *buffer.count * SizeOf(*type) : buffer.bytes;
  if (buffer.kept) size = buffer.kept->size;

  const auto* file = std::get_if<FileContents>(&buffer.contents);
  const auto* listed = std::get_if<ListedContents>(&buffer.contents);
  if (file != nullptr || listed != nullptr) {
    contents.bytes =
        file != nullptr ? ReadData(file->path, size, buffer.type, type) : PackValues(*listed);
    if (size && contents.bytes.size() > *size) {
      throw Error("its data has " + std::to_string(contents.bytes.size()) +
                  " bytes, more than its size of " + std::to_string(*size));
    }
    if (!size && contents.bytes.empty()) throw Error("its data is empty");
    contents.bytes.resize(
        size.value_or(std::max<std::uint64_t>(contents.bytes.size(), declared.size)));
    return contents;
  }
  contents.bytes.resize(size.value_or(default_bytes));
  if (const auto* random = std::get_if<RandomContents>(&buffer.contents)) {
    FillRandom(*random, seed, contents);
    if (!random->special.empty()) AddSpecialValues(*random, seed, contents);
  } else {
    FillConstant(std::get<ConstantContents>(buffer.contents).value, contents);
  }
  return contents;
}

std::vector<Value> PlaceValues(std::vector<Value> values) {
  std::uint64_t end = 0;
  for (Value& value : values) {
    const std::uint64_t size = SizeOf(value.type);
    value.offset = value.offset.value_or((end + size - 1) / size * size);
    end = *value.offset + size;
  }
  return values;
}

Bytes PackValues(const std::vector<Value>& values) {
  Bytes bytes;
  for (const Value& value : PlaceValues(values)) {
    bytes.resize(std::max<std::uint64_t>(bytes.size(), *value.offset + SizeOf(value.type)));
    WriteBits(value.type, value.bits, &bytes[*value.offset]);
  }
  return bytes;
}

std::optional<Scalar> CommonType(std::span<const Field> fields) {
  const auto differs = [&](const Field& field) {
    return field.type != fields[0].type || field.pointee;
  };
  if (fields.empty() || std::ranges::any_of(fields, differs)) return std::nullopt;
  return fields[0].type;
}

}  // namespace coopt::formats
