#include "src/runner/report/page.hpp"

#include "src/io/text.hpp"

namespace coopt::runner {

std::string PageStart(const std::string& title, const char* style) {
  return R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>)" +
         Escape(title) + R"(</title>
<style>
:root { color-scheme: light dark; --text: #1c2128; --page: #fff; --quiet: #59636e; --rule: #d5dae0;
  --band: #f3f5f7; --ours: #0b63c4; --stock: #b8590a; --good: #17753a; --bad: #c0202c; }
@media (prefers-color-scheme: dark) { :root { --text: #e4e9ee; --page: #11151a; --quiet: #98a2ad;
  --rule: #39414b; --band: #1a2027; --ours: #62adff; --stock: #f0a04b; --good: #56c777; --bad: #ff7b7b; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--text); background: var(--page);
  max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin-bottom: 0; } h2 { margin-top: 2rem; } small, .quiet, .inconclusive { color: var(--quiet); }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .35rem .6rem; border-bottom: 1px solid var(--rule);
  vertical-align: top; }
small { display: block; } .faster { color: var(--good); font-weight: 600; }
.slower, .failed { color: var(--bad); font-weight: 600; })" +
         style + "</style></head><body>\n";
}

std::string Escape(const std::string& raw) {
  std::string text;
  for (const char c : io::TerminalSafe(raw)) {
    const bool special = c == '<' || c == '>' || c == '&' || c == '"' || c == '\'';
    text += special ? "&#" + std::to_string(c) + ";" : std::string(1, c);
  }
  return text;
}

}  // namespace coopt::runner
