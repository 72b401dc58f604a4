#pragma once

#include <nlohmann/json.hpp>

#include "tests/runner/fault_fixture.hpp"

namespace coopt::test {

// Has a recording in the format of version 1, in the folder "rec".
class ReplayTest : public FaultyDeviceTest {
 protected:
  using json = nlohmann::json;

  static constexpr int kFirstKernel = 2, kSecondKernel = 3;

  // "hot" loads one tile four times, and has a launch along x and one along y.
  ReplayTest() {
    std::filesystem::create_directory(folder_ / "rec");
    Shader("rec/hot.spv",
           "Tile a, b, c, d; LOAD(a, src, 0); LOAD(b, src, 0); LOAD(c, src, 0); LOAD(d, src, 0);"
           "OUTPUT(a + b + c + d, gl_WorkGroupID.x + 10 * gl_WorkGroupID.y);");
    Shader("rec/tight.spv", "Tile a; LOAD(a, src, 0); OUTPUT(a, gl_WorkGroupID.x);");
    for (const auto& [name, groups] :
         {std::pair{"hot-x", "10, 1"}, {"hot-y", "1, 10"}, {"tight-x", "10, 1"}}) {
      io::WriteFile(folder_ / ("rec/" + std::string(name) + ".json"),
                    R"({"version": 1, "groups": [)" + std::string(groups) + R"(], "buffers": [
                      {"binding": 0, "bytes": 256}, {"binding": 1, "bytes": 65536}]})");
    }
    WriteIndex(9, 1);
  }

  void WriteIndex(double seconds_along_x, double seconds_along_y) const {
    const std::string pipeline = R"(
      "gpu": {"name": "Elsewhere", "vendor_id": 1, "device_id": 2, "driver_version": 3},
      "entry_point": "main", "constants": {}, "subgroup_size": 0, "robustness": [],
      "in_bounds": true, "bindings_alias": false, "dispatch_base": false, )";
    io::WriteFile(folder_ / "rec/index.json", R"({
      "version": 1, "command": ["program"], "devices": 1,
      "other_kernels": {"dispatches": 5, "seconds": 8},
      "kernels": [
        {"name": "tight", "label": "", )" + pipeline +
                                                  R"("launches": [
          {"name": "tight-x", "dispatches": 9000, "seconds": 2, "workload": "tight-x.json"}]},
        {"name": "hot", "label": "attention", )" + pipeline +
                                                  R"("launches": [
          {"name": "hot-x", "dispatches": 1000, "workload": "hot-x.json", "seconds": )" +
                                                  std::to_string(seconds_along_x) + R"(},
          {"name": "hot-y", "dispatches": 1000, "workload": "hot-y.json", "seconds": )" +
                                                  std::to_string(seconds_along_y) + "}]}]}");
  }

  // Hottest first.
  std::vector<std::string> Statuses(const std::string& task) const {
    const json report = json::parse(Get("rec/results/" + task + ".json"));
    std::vector<std::string> statuses;
    for (const json& kernel : report["kernels"]) statuses.push_back(kernel["status"]);
    return statuses;
  }

  const std::string compare_ = "compare rec --device lavapipe --seconds 0 ";
  const std::string tune_ = "tune rec -o a.profile --device lavapipe --seconds 0.05 ";
};

}  // namespace coopt::test
