// What the HTML reports share. Each is one file with no script and nothing to fetch.
#pragma once

#include <string>

namespace coopt::runner {

// Up to the start of the body, with the common style and then the page's own.
std::string PageStart(const std::string& title, const char* style);

// For text and for attributes.
std::string Escape(const std::string& raw);

}  // namespace coopt::runner
