// Fuzzes the readers of workloads and of .npy files. What was read must print, and read back.

#include "src/formats/npy.hpp"
#include "src/formats/workload.hpp"
#include "tests/fuzz/input.hpp"

namespace coopt::fuzz {
namespace {

void Test(std::string_view bytes) {
  std::string printed;
  try {
    if (formats::IsNpy(bytes)) {
      formats::ParseNpy(bytes);
      return;
    }
    printed = formats::FormatWorkload(formats::ParseWorkload(bytes, "workload.json"));
  } catch (const io::Error& error) {
    Require(!std::string(error.what()).empty(), "an error has no message");
    return;
  }
  Require(formats::FormatWorkload(formats::ParseWorkload(printed, "workload.json")) == printed,
          "it reads back as another workload: " + printed);
}

}  // namespace
}  // namespace coopt::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  coopt::fuzz::Test({reinterpret_cast<const char*>(data), size});
  return 0;
}
