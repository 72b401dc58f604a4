// Text that comes from files and modules, and so may hold any bytes.
#pragma once

#include <string>
#include <string_view>

#include "src/io/error.hpp"

namespace coopt::io {

// A text file as UTF-8 with LF line ends and no byte-order mark. With a mark, it may be UTF-16 of
// either byte order. Throws Error if that is broken, or for other wide text.
std::string DecodeText(std::string_view bytes);

// Replaces each byte that is not part of a UTF-8 character with U+FFFD, as JSON requires.
std::string ValidUtf8(std::string_view text);

// Spells out control characters, direction overrides and invalid UTF-8 as \xNN, so that the text
// stays on one line and cannot command the terminal.
std::string TerminalSafe(std::string_view text);

// The same, but keeps line ends and tabs.
std::string TerminalSafeLines(std::string_view text);

// The last part of a source's path, which may come from any system and be in any encoding.
inline std::string FileNameIn(const std::string& path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

}  // namespace coopt::io
