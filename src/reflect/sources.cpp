#include "src/reflect/sources.hpp"

#include <sstream>

#include "src/ir/binary.hpp"

namespace coopt::reflect {
namespace {

std::map<std::uint32_t, std::string> Numbered(const std::string& text) {
  std::map<std::uint32_t, std::string> lines;
  std::istringstream in(text);
  std::uint32_t number = 1;
  for (std::string line; std::getline(in, line);) {
    if (line.ends_with('\r')) line.pop_back();
    std::string directive;
    std::uint32_t next = 0;
    if (std::istringstream(line) >> directive >> next && directive == "#line") {
      number = next;
    } else {
      lines[number++] = line;
    }
  }
  return lines;
}

}  // namespace

Sources SourcesOf(std::span<const std::uint32_t> words) {
  const std::unique_ptr<ir::Module> module = ir::Read(words, SPV_ENV_UNIVERSAL_1_6);
  const auto text_of = [&](ir::Id string) { return module->Def(string).Text(ir::kText); };
  std::map<std::string, std::string> texts;
  std::string file;
  for (const ir::Instruction* each : module->names) {
    if (each->Is(spv::Op::OpSource) && each->operands.size() > ir::kSourceText)
      texts[file = text_of((*each)[ir::kSourceFile])] = each->Text(ir::kSourceText);
    if (each->Is(spv::Op::OpSourceContinued)) texts[file] += each->Text(ir::kText);
  }
  for (const ir::Instruction* each : module->globals) {
    if (module->IsDebug(*each, ir::DebugOp::kSource) &&
        each->operands.size() > ir::kDebugSourceText)
      texts[file = text_of((*each)[ir::kDebugSourceFile])] = text_of((*each)[ir::kDebugSourceText]);
    if (module->IsDebug(*each, ir::DebugOp::kSourceContinued))
      texts[file] += text_of((*each)[ir::kDebugContinuedText]);
  }
  Sources sources;
  for (const auto& [name, text] : texts) sources[name] = Numbered(text);
  return sources;
}

}  // namespace coopt::reflect
