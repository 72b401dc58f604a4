#include "src/formats/npy.hpp"

#include <algorithm>
#include <sstream>
#include <string>

#include "src/io/error.hpp"
#include "src/io/file_kind.hpp"

namespace coopt::formats {
namespace {

using io::Error;
using ir::Scalar;

// The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
std::string Entry(std::string_view header, const std::string& key, char open, char close) {
  const std::size_t named = header.find("'" + key + "':");
  const std::size_t begin =
      named == std::string::npos ? named : header.find_first_not_of(' ', named + key.size() + 3);
  const std::size_t end = begin == std::string::npos ? begin : header.find(close, begin + 1);
  if (end == std::string::npos || header[begin] != open) {
    throw Error("the .npy header has no plain '" + key + "'");
  }
  return std::string(header.substr(begin + 1, end - begin - 1));
}

Scalar ElementType(const std::string& descr) {
  if (descr.size() == 3 && descr[2] >= '1' && descr[2] <= '8') {
    const char kind = descr[1] == 'b' ? 'u' : descr[1];
    if (const auto type = ir::ScalarNamed(kind + std::to_string(8 * (descr[2] - '0')))) {
      return *type;
    }
  }
  throw Error("the .npy element type '" + descr + "' is no integer or float of up to 64 bits");
}

}  // namespace

bool IsNpy(std::string_view file) { return file.starts_with("\x93NUMPY"); }

bool IsColumnMajorNpy(std::string_view file) {
  return IsNpy(file) && file.substr(0, file.find('}')).find("'fortran_order': True") != file.npos;
}

TypedBytes ParseNpy(std::string_view file) {
  if (!IsNpy(file)) throw Error("it does not start as a .npy file does");
  if (file.size() < 12) throw Error("the .npy file is cut short");
  if (file[6] < 1 || file[6] > 3) throw Error("the .npy version is not 1, 2 or 3");
  const Scalar length_type = file[6] == 1 ? Scalar::kU16 : Scalar::kU32;
  const std::size_t start = 8 + SizeOf(length_type);
  const std::uint64_t length =
      ReadBits(length_type, reinterpret_cast<const std::uint8_t*>(file.data()) + 8);
  if (length > file.size() - start) throw Error("the .npy file is cut short");
  const std::string_view header = file.substr(start, length);
  const std::string_view data = file.substr(start + length);

  const std::string descr = Entry(header, "descr", '\'', '\'');
  TypedBytes array = {ElementType(descr), {data.begin(), data.end()}};
  const std::uint32_t size = SizeOf(array.type);
  std::string shape = Entry(header, "shape", '(', ')');
  std::ranges::replace(shape, ',', ' ');
  std::istringstream sides(shape);
  double expected = size;
  for (double side = 0; sides >> side;) expected *= side;
  if (expected != static_cast<double>(data.size()) || data.size() % size != 0) {
    throw Error("the .npy file's " + std::to_string(data.size()) + " bytes do not match its shape");
  }
  if (descr[0] == '>') {
    for (auto at = array.bytes.begin(); at != array.bytes.end(); at += size) {
      std::reverse(at, at + size);
    }
  }
  return array;
}

std::string FormatNpy(const TypedBytes& array) {
  const bool is_foreign =
      array.type == Scalar::kBF16 || array.type == Scalar::kE4M3 || array.type == Scalar::kE5M2;
  const Scalar type = is_foreign ? Scalar::kF32 : array.type;
  const std::size_t count = array.bytes.size() / SizeOf(array.type);
  const char* kind = IsFloat(type) ? "f" : IsSigned(type) ? "i" : "u";
  std::string file = std::string(io::kOwnNpyStart) + "{'descr': '<" + kind +
                     std::to_string(SizeOf(type)) + "', 'fortran_order': False, 'shape': (" +
                     std::to_string(count) + ",), }";
  file.resize(io::kOwnNpyHeaderBytes, ' ');
  file.back() = '\n';
  for (std::size_t i = 0; i < count; ++i) {
    std::uint64_t bits = ReadBits(array.type, &array.bytes[i * SizeOf(array.type)]);
    if (is_foreign) bits = Encode(type, Decode(array.type, bits));
    for (std::uint32_t byte = 0; byte < SizeOf(type); ++byte)
      file += static_cast<char>(bits >> 8 * byte);
  }
  return file;
}

}  // namespace coopt::formats
