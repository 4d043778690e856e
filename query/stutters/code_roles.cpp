#include "query/stutters/code_roles.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ringside {
namespace {

struct Libraries {
    Role role;
    std::string_view starts;  // Of their files' names, separated by spaces.
};

// The first that fits counts.
constexpr std::array kKnownLibraries{
    Libraries{Role::runtime,
              "libc.so libc-2 libm.so libm-2 libpthread ld-linux ld-musl libstdc++ libc++ libgcc_s "
              "[vdso] ntdll. kernel32. kernelbase. ucrtbase. msvcrt. vcruntime python libpython"},
    Libraries{Role::shader_compiler,
              "libnvidia-gpucomp libnvidia-glvkspirv libshaderc libglslang libSPIRV libdxcompiler "
              "libvkd3d-shader d3dcompiler_ dxcompiler."},
    Libraries{Role::compiler, "libLLVM"},
    Libraries{Role::graphics_driver,
              "libgallium libvulkan_ libGL.so libGLX libGLdispatch libGLES libEGL libOpenGL "
              "libglapi libdrm libnvidia-gl libnvidia-egl libnvidia-rtcore amdvlk"},
};

// Copies of these are linked into programs too.
constexpr auto kHelperStarts = std::to_array<std::string_view>(
    {"memcpy", "memmove", "memset", "memcmp", "__mem", "operator new", "operator delete"});

// Mesa's, where it has symbols.
constexpr auto kShaderCompilerStarts = std::to_array<std::string_view>(
    {"_mesa_CompileShader", "_mesa_LinkProgram", "_mesa_glsl_", "nir_", "aco::", "brw_compile_"});

bool starts_with_any(std::string_view name, const auto& starts) {
    return std::ranges::any_of(starts,
                               [name](std::string_view start) { return name.starts_with(start); });
}

Role role_of_file(std::string_view name) {
    for (const Libraries& libraries : kKnownLibraries) {
        if (starts_with_any(name, split(libraries.starts, ' '))) {
            return libraries.role;
        }
    }
    return name.ends_with("_dri.so") ? Role::graphics_driver : Role::program;
}

// Each file system has functions of its own, which end alike.
Reason file_call_in(std::span<const Call> stack) {
    for (const Call& call : stack) {
        const std::string_view name = call.role == Role::kernel ? call.function : "";
        if (name.ends_with("_file_write_iter") || name == "generic_perform_write") {
            return Reason::write;
        }
        if (name.ends_with("_file_read_iter") || name == "filemap_read") {
            return Reason::read;
        }
        if (name.ends_with("_sync_file") || name == "vfs_fsync_range") {
            return Reason::fsync;
        }
    }
    return Reason::none;
}

bool faults_in_new_memory(std::span<const Call> stack) {
    const auto has = [stack](std::string_view part) {
        return std::ranges::any_of(stack, [part](const Call& call) {
            return call.role == Role::kernel && call.function.contains(part);
        });
    };
    return has("_page_fault") && !has("filemap_") && !has("do_swap_page");
}

}  // namespace

Call call_into(const CodeId& code) {
    if (code.kind == CodeKind::file) {
        const std::string_view name = std::string_view{code.path}.substr(code.path.rfind('/') + 1);
        return {"", name, role_of_file(name)};
    }
    if (code.kind == CodeKind::kernel) {
        return {"", "the kernel", Role::kernel};
    }
    return {"", code.kind == CodeKind::process ? "generated code" : "a guest", Role::unknown};
}

Call call_to(std::string_view function, Call code) {
    code.function = function;
    if (code.role == Role::unknown && !function.empty()) {
        code.role = Role::program;  // Its runtime has named it.
        code.library = function.starts_with("py::") ? "Python code" : code.library;
    } else if (code.role == Role::program &&
               (function.ends_with("@plt") || starts_with_any(function, kHelperStarts))) {
        code.role = Role::runtime;
    } else if (code.role == Role::graphics_driver &&
               starts_with_any(function, kShaderCompilerStarts)) {
        code.role = Role::shader_compiler;
    }
    return code;
}

Reason reason_in(std::span<const Call> stack) {
    const auto has = [stack](Role role) {
        return std::ranges::count(stack, role, &Call::role) != 0;
    };
    if (const Reason reason = file_call_in(stack); reason != Reason::none) {
        return reason;
    }
    if (has(Role::shader_compiler) || (has(Role::compiler) && has(Role::graphics_driver))) {
        return Reason::shader_compile;
    }
    if (has(Role::graphics_driver)) {
        return Reason::graphics_driver;
    }
    return faults_in_new_memory(stack) ? Reason::new_memory : Reason::none;
}

}  // namespace ringside
