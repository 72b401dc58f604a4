#include "tools/spirv-coopt/crash.hpp"

#include <cstdlib>

#include "src/io/file.hpp"
#include "src/platform/self.hpp"
#include "tools/spirv-coopt/console.hpp"

namespace coopt::cli {
namespace {

thread_local const char* current_notice = nullptr;

void OnCrash() {
  if (current_notice == nullptr) return;
  platform::WriteStandardError(current_notice);
  std::_Exit(1);
}

std::string Advice(const Options& options) {
  std::string stock;
  for (const std::string& flag : options.passes) {
    if (!flag.starts_with("--coopt")) stock += " " + flag;
  }
  if (!stock.empty()) return "some of spirv-opt's passes fail on matrices: try without" + stock;
  return options.validate ? "" : "the input may be invalid: try without --skip-validation";
}

}  // namespace

CrashNotice::CrashNotice(const std::string& input, const Options& options) {
  const std::string advice = Advice(options);
  if (advice.empty()) return;
  message_ = Diagnostic(
      "error", io::InputName(input) + ": a pass crashed, which ends the whole run; " + advice);
  current_notice = message_.c_str();
  platform::HandleCrashes(OnCrash);
}

CrashNotice::~CrashNotice() { current_notice = nullptr; }

}  // namespace coopt::cli
