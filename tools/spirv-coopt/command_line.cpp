#include "tools/spirv-coopt/command_line.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "src/io/file.hpp"
#include "src/io/text.hpp"

namespace coopt::cli {
namespace {

constexpr std::string_view kConfigFlag = "-Oconfig";

// spirv-opt's passes that cannot do without a value, so that the next word can be nothing else.
constexpr std::string_view kFlagsWithValue[] = {"--convert-to-sampled-image",
                                                "--loop-fission",
                                                "--loop-fusion",
                                                "--loop-peeling-threshold",
                                                "--loop-unroll-partial",
                                                "--modify-maximal-reconvergence",
                                                "--set-spec-const-default-value",
                                                "--struct-packing",
                                                "--switch-descriptorset",
                                                kConfigFlag};

using Strings = std::vector<std::string>;

Strings JoinValues(const Strings& words) {
  Strings joined;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      joined.insert(joined.end(), word, words.end());
      break;
    }
    joined.push_back(*word);
    if (std::ranges::count(kFlagsWithValue, *word) == 0) continue;
    if (++word == words.end()) throw io::Error(joined.back() + " needs a value");
    joined.back() += "=" + *word;
  }
  return joined;
}

// Words between blanks. Quotes keep blanks, and a # that starts a word starts a comment.
Strings SplitConfig(const std::string& text) {
  Strings words;
  bool in_word = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\0') throw io::Error("it is not text");
    if (c == ' ' || c == '\t' || c == '\n') {
      in_word = false;
    } else if (c == '#' && !in_word) {
      at = std::min(text.find('\n', at), text.size());
    } else {
      if (!std::exchange(in_word, true)) words.emplace_back();
      if (c != '"' && c != '\'') {
        words.back() += c;
        continue;
      }
      const std::size_t end = text.find_first_of(std::string{c, '\n'}, at + 1);
      if (end == std::string::npos || text[end] != c) {
        const auto line = std::ranges::count(text.substr(0, at), '\n') + 1;
        throw io::Error("line " + std::to_string(line) + ": a quote is not closed");
      }
      words.back().append(text, at + 1, end - at - 1);
      at = end;
    }
  }
  return words;
}

Strings ReadConfig(const std::string& path) {
  if (path.empty()) throw io::Error("-Oconfig needs a file, as in -Oconfig=passes.txt");
  const std::string bytes = io::ReadFile(path);
  try {
    Strings words = JoinValues(SplitConfig(io::DecodeText(bytes)));
    // spirv-opt would run nothing, and we the default pipeline.
    if (words.empty()) throw io::Error("it holds no flags");
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i].starts_with(kConfigFlag)) throw io::Error("it may not hold -Oconfig itself");
      const bool may_be_value = i != 0 && words[i - 1].starts_with('-');
      if (!words[i].starts_with('-') && !may_be_value) {
        throw io::Error("'" + words[i] + "' is no flag; comments start with #");
      }
    }
    return words;
  } catch (const io::Error& error) {
    throw io::Error(io::InputName(path) + ": " + error.what());
  }
}

}  // namespace

CommandLine ExpandCommandLine(const Strings& words) {
  CommandLine line;
  bool are_flags = true;
  for (const std::string& word : JoinValues(words)) {
    are_flags &= word != "--";
    if (!are_flags || !word.starts_with(std::string(kConfigFlag) + "=")) {
      line.words.push_back(word);
      continue;
    }
    const std::string& path = line.config_files.emplace_back(word, kConfigFlag.size() + 1);
    std::ranges::move(ReadConfig(path), std::back_inserter(line.words));
  }
  return line;
}

}  // namespace coopt::cli
