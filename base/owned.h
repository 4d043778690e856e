// An owner for an object that a C library allocates and frees.
#pragma once

#include <memory>

namespace ringside {

template <auto release>
struct ReleaseWith {
    void operator()(auto* object) const { release(object); }
};

// For example Owned<DIR, closedir>.
template <class Object, auto release>
using Owned = std::unique_ptr<Object, ReleaseWith<release>>;

}  // namespace ringside
