#include "src/layer/capture.hpp"

#include "src/formats/recording.hpp"
#include "src/io/file.hpp"
#include "src/io/module.hpp"

namespace coopt::layer {

void Capture(const Request& request, const std::filesystem::path& folder) {
  io::CreatePrivateFolder(folder);
  // The name follows from the contents. What has it already is the same, or is the user's.
  const auto write_new = [&](const char* extension, std::string_view bytes) {
    const std::filesystem::path path = folder / (request.Name() + extension);
    if (!exists(symlink_status(path))) io::WritePrivateFile(path, bytes);
  };
  formats::Workload workload = formats::WorkloadOf(request.words, request.Identity());
  workload.dispatch_base = request.dispatch_base;
  workload.robustness = request.robustness;
  workload.flags = request.flags;
  write_new(".spv", io::AsBytes(request.words));
  write_new(".json", FormatWorkload(workload));
}

}  // namespace coopt::layer
