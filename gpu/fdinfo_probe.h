// Each client's engine time and memory, from fdinfo. Without rights, only the user's own are seen.
#pragma once

#include <memory>

#include "gpu/discovery.h"
#include "gpu/drm_holders.h"
#include "gpu/probe.h"

namespace ringside {

// `holders` must outlive it.
[[nodiscard]] std::unique_ptr<GpuProbe> make_fdinfo_probe(const GpuDevice& gpu,
                                                          DrmHolders& holders);

}  // namespace ringside
