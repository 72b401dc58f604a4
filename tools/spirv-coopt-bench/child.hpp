// Work in a process of its own, which a lost device or a crashing driver may take down.
#pragma once

#include "src/platform/children.hpp"

namespace coopt::bench {

using platform::Announce;
using platform::ChildLimits;
using platform::ChildReport;
using platform::ChildWork;

// As platform::RunApart, but an interrupt throws ExitWith.
ChildReport RunInChild(const ChildWork& work, const ChildLimits& limits = {});

// The same, again and again for 7 s, until the work announces something. A GPU takes some seconds
// to reset, and meanwhile it cannot be opened.
ChildReport RunOnceTheDeviceIsBack(const ChildWork& work, const ChildLimits& limits = {});

}  // namespace coopt::bench
