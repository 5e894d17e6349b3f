#pragma once

#include "engine/program/KernelDefinition.h"

namespace warpline {

const KernelDefinition& plainAddKernel();
const KernelDefinition& tunedAddKernel();

} // namespace warpline
