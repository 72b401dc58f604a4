#include "src/io/file_kind.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "src/io/file.hpp"
#include "src/io/module.hpp"

namespace coopt::io {
namespace {

struct KindInfo {
  const char* name;
  std::array<std::string_view, 2> extensions;
};

// In the order of FileKind. Many things end in .txt or .json, so most are known by contents alone.
constexpr KindInfo kKinds[] = {{"a file of another kind"},
                               {"a module", {".spv", ".spvasm"}},
                               {"a workload"},
                               {"a profile"},
                               {"a list of flags", {".flags"}},
                               {"a listing", {".txt"}},
                               {"a report of spirv-coopt"},
                               {"a report of check"},
                               {"the page of a program"},
                               {"the suite's report", {".json"}},
                               {"the suite's table"},
                               {"the suite's page"},
                               {"a JSON file of another kind"},
                               {"a log"},
                               {"a page of check"},
                               {"a saved output"}};

std::string HeadOf(const std::filesystem::path& path) {
  constexpr std::size_t kHeadBytes = 4096;
  std::string head(kHeadBytes, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(head.data(), std::ssize(head));
  head.resize(file.gcount());
  return head;
}

FileKind KindOf(std::string_view head) {
  using enum FileKind;
  if (head.starts_with("\x03\x02\x23\x07") || head.starts_with("\x07\x23\x02\x03")) return kModule;
  if (head.starts_with(kOwnNpyStart)) return kSavedOutput;
  head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n\xEF\xBB\xBF"), head.size()));
  const auto has = [&](std::string_view mark) { return head.find(mark) != head.npos; };
  if (head.starts_with('{') || head.starts_with('[') ||
      (head.starts_with('/') && has("\"version\""))) {
    if (has(R"("kind": "check")")) return kCheckReport;
    if (has(R"("kind": "suite")")) return kSuiteReport;
    if (has(R"("optimizer": )") && has(R"("modules": )")) return kOptimizerReport;
    return has(R"("groups")") && !has(R"("kind")") ? kWorkload : kOtherJson;
  }
  if (head.starts_with("coopt: ")) return kLog;
  if (has("<title>spirv-coopt: ")) return kProgramPage;
  if (has("<title>spirv-coopt check")) return kCheckPage;
  if (has("<title>spirv-coopt suite")) return kSuitePage;
  if (has("spirv-coopt-profile version")) return kProfile;
  if (head.starts_with("version,device,driver,")) return kSuiteTable;
  if (head.starts_with("--target ") || head.starts_with("--coopt-")) return kFlags;
  if (has(": applied: ") || has(": missed: ") || has("before     after\n") ||
      head.starts_with("function %")) {
    return kOptimizerReport;
  }
  const bool is_assembly = head.starts_with("; SPIR-V") || head.starts_with("OpCapability") ||
                           (head.starts_with(';') && has("OpCapability"));
  return is_assembly ? kModule : kUnknown;
}

}  // namespace

void RequireReplaceable(const std::string& path, FileKind kind) {
  std::error_code ignored;
  if (IsStandardOutput(path) || !std::filesystem::is_regular_file(path, ignored) ||
      std::filesystem::is_empty(path, ignored)) {
    return;
  }
  const FileKind found = KindOf(HeadOf(path));
  const KindInfo& wanted = kKinds[static_cast<int>(kind)];
  const auto is_named_so = [&](std::string_view extension) {
    return !extension.empty() && HasExtension(path, extension);
  };
  // A log is only appended to, and a program may share its own with it.
  if (found == kind || (found == FileKind::kUnknown && kind == FileKind::kLog) ||
      (found == FileKind::kUnknown && std::ranges::any_of(wanted.extensions, is_named_so))) {
    return;
  }
  throw Error(std::string(wanted.name) + " would replace " + path + ", which is " +
              kKinds[static_cast<int>(found)].name + "; remove it or choose another name");
}

void WriteOutput(const std::string& path, FileKind kind, std::string_view bytes) {
  RequireReplaceable(path, kind);
  WriteFile(path, bytes);
}

}  // namespace coopt::io
