// Has the file name of SPIRV-Tools and a few of its symbols, as another release would. The layer
// calls these, and so does SPIRV-Tools itself.
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void spvBinaryParse() { std::abort(); }
extern "C" void spvContextCreate() { std::abort(); }
// NOLINTEND(readability-identifier-naming)
