// This process: its start, its terminal, its crashes and its interrupts.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace coopt::platform {

// For main(). Makes the arguments UTF-8, and a closed pipe or a file size limit an error instead of
// a fatal signal.
void BeginProgram(int& argc, char**& argv);

// Empty if it is not known.
std::filesystem::path ProgramPath();

// What starts this process again, as it was started. After BeginProgram.
std::vector<std::string> OwnCommand();

// A stream to our standard output. What others write there from now on goes to standard error.
std::FILE* TakeStandardOutput();

// More than those of whoever gave it its environment, as by setuid.
bool HasRaisedPrivileges();
// Whether it was started "as administrator". Vulkan's loader then ignores its variables.
bool IsElevated();

bool StandardOutputIsTerminal();
// If so, it takes ANSI's escape codes from now on.
bool StandardErrorIsTerminal();

// It may be called during a crash.
void WriteStandardError(std::string_view text) noexcept;

// The handler runs on the thread that crashes. If it returns, the crash goes on.
void HandleCrashes(void (*handler)());

// From now on Ctrl-C and its like are only noted.
void CatchInterrupts();
// The number of the signal that was noted, or 0.
int CaughtInterrupt();
void ForgetInterrupt();

}  // namespace coopt::platform
