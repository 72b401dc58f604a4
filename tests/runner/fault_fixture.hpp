#pragma once

#include "src/vulkan/loader.hpp"
#include "tests/runner/bench_fixture.hpp"

namespace coopt::test {

// Puts faulty_loader.cpp in front of the device.
class FaultyDeviceTest : public BenchTest {
 protected:
  FaultyDeviceTest() {
    namespace fs = std::filesystem;
    const fs::path data = vulkan::DataDirectory();
    fs::create_directories(folder_ / "data/vulkan");
    fs::create_symlink(data / "shaders", folder_ / "data/shaders");
    fs::create_symlink(data / "vulkan/lavapipe.json", folder_ / "data/vulkan/lavapipe.json");
    fs::create_symlink(COOPT_FAULTY_LOADER, folder_ / "data/vulkan/libvulkan.so.1");
    const fs::path provided = data / "vulkan/libvulkan.so.1";
    loader_ = fs::exists(provided) ? fs::canonical(provided) : "libvulkan.so.1";
  }

  std::string Fault(const std::string& kind, int process = 0, int pipeline = 0) const {
    return "COOPT_DATA_DIR=data FAULT_COUNTER=counter 'FAULT_LOADER=" + loader_ +
           "' FAULT=" + kind + " FAULT_PROCESS=" + std::to_string(process) +
           " FAULT_PIPELINE=" + std::to_string(pipeline);
  }

 private:
  std::string loader_;
};

}  // namespace coopt::test
