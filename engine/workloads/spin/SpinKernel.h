#pragma once

#include "engine/program/KernelDefinition.h"

namespace warpline {

const KernelDefinition& spinKernel();

} // namespace warpline
