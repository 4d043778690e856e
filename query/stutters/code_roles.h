// What is known of common libraries and of the kernel's functions: whose code a call is in, and
// what a stack is plainly doing.
#pragma once

#include <span>
#include <string_view>

#include "timeline/events/domain_events.h"
#include "timeline/events/frame_events.h"

namespace ringside {

enum class Role : std::uint8_t {
    program,  // Or a library of its choosing.
    runtime,  // It works for any caller, as the C library and an interpreter do.
    kernel,
    graphics_driver,
    shader_compiler,
    compiler,  // Of shaders only where a graphics driver has called it.
    unknown,
};

struct Call {
    std::string_view function;  // Empty if not even its start is known.
    std::string_view library;   // A file's name, or the kind of code that is in none.
    Role role;

    // Code with no symbol goes by its file and its start.
    [[nodiscard]] bool has_symbol() const { return !function.empty() && !function.contains("+0x"); }

    auto operator<=>(const Call&) const = default;
};

// With no function.
[[nodiscard]] Call call_into(const CodeId& code);
[[nodiscard]] Call call_to(std::string_view function, Call code);

// Reason::none for a stack that is doing none of the common things.
[[nodiscard]] Reason reason_in(std::span<const Call> stack);

}  // namespace ringside
