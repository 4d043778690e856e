#include "sources/binaries/demangle.h"

#include <cxxabi.h>

#include <cstdlib>

#include "base/owned.h"

// From libiberty, whose headers clash with glibc's and lie elsewhere on each distribution.
extern "C" char* rust_demangle(const char* mangled, int options);

namespace ringside {

std::string demangle(std::string_view name) {
    const std::string_view suffix = name.ends_with(kPltSuffix) ? kPltSuffix : "";
    const std::string mangled{name.substr(0, name.size() - suffix.size())};
    // Rust comes first, because its legacy names are valid C++ names too.
    Owned<char, free> plain{rust_demangle(mangled.c_str(), 0)};
    if (!plain && mangled.starts_with("_Z")) {
        plain.reset(abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr));
    }
    return plain ? std::string{plain.get()}.append(suffix) : std::string{name};
}

}  // namespace ringside
