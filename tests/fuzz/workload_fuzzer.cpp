// Fuzzes the readers of workloads and of .npy files. What was read must print, and read back.

#include "src/runner/npy.hpp"
#include "src/runner/workload.hpp"
#include "tests/fuzz/input.hpp"

namespace coopt::fuzz {
namespace {

void Test(std::string_view bytes) {
  std::string printed;
  try {
    if (runner::IsNpy(bytes)) {
      runner::ParseNpy(bytes);
      return;
    }
    printed = runner::FormatWorkload(runner::ParseWorkload(bytes, "workload.json"));
  } catch (const runner::Error& error) {
    Require(!std::string(error.what()).empty(), "an error has no message");
    return;
  }
  Require(runner::FormatWorkload(runner::ParseWorkload(printed, "workload.json")) == printed,
          "it reads back as another workload: " + printed);
}

}  // namespace
}  // namespace coopt::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  coopt::fuzz::Test({reinterpret_cast<const char*>(data), size});
  return 0;
}
