#include "tools/layer/capture.hpp"

#include "src/runner/literal.hpp"
#include "src/vulkan/reflect.hpp"
#include "tools/common/file.hpp"
#include "tools/common/text.hpp"

namespace coopt::layer {
namespace {

std::string Quote(std::string_view text) {
  constexpr char kDigits[] = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char c : io::ValidUtf8(text)) {
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
      quoted += {'\\', 'u', '0', '0', kDigits[c >> 4], kDigits[c & 15]};
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

// Infinities and NaNs are no JSON numbers, and readers round 64-bit ones and drop a zero's sign.
std::string JsonValue(vulkan::Scalar type, std::uint64_t bits) {
  const std::string text = runner::FormatLiteral(type, bits);
  return vulkan::IsFloat(type) || vulkan::SizeOf(type) == 8 ? Quote(text) : text;
}

std::string WorkloadOf(const Request& request) {
  std::string constants;
  for (const auto& [id, constant] : vulkan::ReflectSpecConstants(request.words)) {
    const auto given = request.constants.find(id);
    if (given == request.constants.end() && !constant.has_one_value) continue;
    const std::uint64_t bits = given != request.constants.end() ? given->second : constant.bits;
    constants += constants.empty() ? "\n" : ",\n";
    constants += "    " + Quote(std::to_string(id)) + ": " + JsonValue(constant.type, bits);
  }
  return "{\n  \"version\": 1,\n  \"entry_point\": " + Quote(request.entry_point) +
         ",\n  \"subgroup_size\": " + std::to_string(request.subgroup_size) + ",\n  \"spec\": {" +
         constants + "\n  }\n}\n";
}

}  // namespace

void Capture(const Request& request, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  const std::string stem = folder / request.Name();
  io::WriteFile(stem + ".spv",
                {reinterpret_cast<const char*>(request.words.data()), request.words.size_bytes()});
  if (!std::filesystem::exists(stem + ".json")) io::WriteFile(stem + ".json", WorkloadOf(request));
}

}  // namespace coopt::layer
