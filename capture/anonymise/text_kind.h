// The kinds of text that a stream holds. Each has its own way of being anonymised.
#pragma once

#include <cstdint>

namespace ringside {

enum class TextKind : std::uint8_t {
    hardware,    // What a driver or the kernel calls a device, an event or a state. It stays.
    advice,      // ringside's own words. They stay, but for logins in the paths that they quote.
    thread,      // The name of a thread or a program.
    container,   // Its name, or its short id.
    guest,       // The name of a virtual machine.
    cgroup,      // Its path.
    domain,      // Any word by which an option can name one.
    code,        // The path of a program or a library.
    build_id,    // Of such a file.
    function,    // The name of a symbol.
    file,        // The path of a file that a thread has used.
    label,       // Of a mark, a zone, a step or a plot.
    command,     // A word of the workload's command line.
    fence_line,  // The timeline of a fence, which some drivers name after its process.
    count
};

}  // namespace ringside
