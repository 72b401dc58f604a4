#include "tools/layer/capture.hpp"

#include "src/io/file.hpp"
#include "src/io/module.hpp"
#include "src/runner/recording.hpp"

namespace coopt::layer {

void Capture(const Request& request, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  const std::string stem = (folder / request.Name()).string();
  io::WriteFile(stem + ".spv", io::AsBytes(request.words));
  if (std::filesystem::exists(stem + ".json")) return;
  runner::Workload workload = runner::WorkloadOf(request.words, request.Identity());
  workload.dispatch_base = request.dispatch_base;
  io::WriteFile(stem + ".json", FormatWorkload(workload));
}

}  // namespace coopt::layer
