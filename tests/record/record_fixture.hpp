#pragma once

#include <nlohmann/json.hpp>

#include "tests/runner/bench_fixture.hpp"

namespace coopt::test {

class RecordTest : public BenchTest {
 protected:
  using json = nlohmann::json;

  std::string Record(int status, const std::string& scenes, const std::string& flags = "") const {
    return Run(status, "record -o rec " + flags + " -- " + program_ + scenes);
  }

  std::string RecordScript(int status, const std::string& script) const {
    io::WriteFile(folder_ / "script", script);
    return Run(status, "record -o rec -- /bin/sh script");
  }

  static std::map<std::string, json> ByLabel(const json& document) {
    std::map<std::string, json> kernels;
    for (const json& kernel : document.at("kernels")) kernels[kernel["label"]] = kernel;
    return kernels;
  }
  std::map<std::string, json> Index() const { return ByLabel(json::parse(Get("rec/index.json"))); }
  json WorkloadOf(const json& kernel) const {
    return json::parse(Get("rec/" + kernel["launches"].at(0).at("workload").get<std::string>()));
  }

  std::map<std::string, json> Replay(int status = 0) const {
    Compare(status, "rec --json");
    return ByLabel(json::parse(Get(".out")));
  }

  std::uintmax_t DataBytes() const {
    std::uintmax_t bytes = 0;
    for (const auto& file : std::filesystem::directory_iterator(folder_ / "rec/data"))
      bytes += file.file_size();
    return bytes;
  }

  const std::string program_ = "'" COOPT_RECORD_PROGRAM "' ";
  const std::string sample_ = " -- '" COOPT_BIN_DIR "/coopt-sample' --wasteful 1";
};

}  // namespace coopt::test
