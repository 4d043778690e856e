"""Keeps GPUs busy, with no display and no library but the driver's.

usage: load.py cuda|egl
It prints a line once the load is on, and goes on until it is ended.
"""

import ctypes
import os
import sys
import threading
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Callable

CUDA_BYTES = 256 << 20

# Spins for 20 million cycles of the GPU's clock.
PTX = b"""
.version 6.0
.target sm_50
.address_size 64
.visible .entry spin()
{
    .reg .pred %p;
    .reg .u64 %end, %now;
    mov.u64 %end, %clock64;
    add.u64 %end, %end, 20000000;
AGAIN:
    mov.u64 %now, %clock64;
    setp.lt.u64 %p, %now, %end;
    @%p bra AGAIN;
    ret;
}
"""

VERTEX_SHADER = b"""#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }
"""

FRAGMENT_SHADER = b"""#version 300 es
precision highp float;
out vec4 colour;
void main() {
    vec4 value = gl_FragCoord;
    for (int turn = 0; turn < 1000; ++turn) value = sin(value * 1.7 + value.yzwx);
    colour = value;
}
"""

# Does a little work, and waits for it.
Step = Callable[[], None]


def cuda_call(name: str, *arguments: object) -> None:
    status = getattr(ctypes.CDLL("libcuda.so.1"), name)(*arguments)
    if status != 0:
        raise OSError(f"{name} gives error {status}")


def cuda_devices() -> list[int]:
    count = c_int()
    cuda_call("cuInit", 0)
    cuda_call("cuDeviceGetCount", byref(count))
    return list(range(count.value))


def cuda_step(ordinal: int) -> Step:
    device, context, module, kernel = c_int(), c_void_p(), c_void_p(), c_void_p()
    cuda_call("cuDeviceGet", byref(device), ordinal)
    cuda_call("cuDevicePrimaryCtxRetain", byref(context), device)
    cuda_call("cuCtxSetCurrent", context)
    cuda_call("cuMemAlloc_v2", byref(c_uint64()), c_size_t(CUDA_BYTES))
    cuda_call("cuModuleLoadData", byref(module), PTX)
    cuda_call("cuModuleGetFunction", byref(kernel), module, b"spin")

    def step() -> None:
        cuda_call("cuLaunchKernel", kernel, 128, 1, 1, 128, 1, 1, 0, None, None, None)
        cuda_call("cuCtxSynchronize")

    return step


def gl_call(name: str, *arguments: object) -> int:
    """Calls a function of EGL or OpenGL ES. Of a 32-bit result, only the low half is defined."""
    find = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    find.restype = c_void_p
    address = find(name.encode())
    if not address:
        raise OSError(f"EGL lacks {name}")
    return int(ctypes.CFUNCTYPE(c_size_t)(address)(*arguments))


def integers(*values: int) -> object:
    egl_none = 0x3038
    return (c_int * (len(values) + 1))(*values, egl_none)


def egl_devices() -> list[int]:
    devices, count = (c_size_t * 64)(), c_int()
    gl_call("eglQueryDevicesEXT", len(devices), devices, byref(count))
    drm_file = 0x3233
    real = [device for device in devices[:count.value]
            if gl_call("eglQueryDeviceStringEXT", c_void_p(device), drm_file)]
    return real or list(devices[:count.value])


def make_context(device: int) -> None:
    platform_device, surface_type, pbuffer, renderable, es3 = 0x313F, 0x3033, 1, 0x3040, 0x40
    width, height, client_version = 0x3057, 0x3056, 0x3098
    display = c_void_p(gl_call("eglGetPlatformDisplayEXT", platform_device, c_void_p(device), None))
    config = c_void_p()
    gl_call("eglInitialize", display, None, None)
    gl_call("eglChooseConfig", display, integers(surface_type, pbuffer, renderable, es3),
            byref(config), 1, byref(c_int()))
    surface = c_void_p(
        gl_call("eglCreatePbufferSurface", display, config, integers(width, 512, height, 512)))
    context = c_void_p(
        gl_call("eglCreateContext", display, config, None, integers(client_version, 3)))
    if not c_int(gl_call("eglMakeCurrent", display, surface, surface, context)).value:
        raise OSError("EGL makes no context")


def egl_step(device: int) -> Step:
    make_context(device)
    program = c_int(gl_call("glCreateProgram"))
    for kind, source in ((0x8B31, VERTEX_SHADER), (0x8B30, FRAGMENT_SHADER)):
        shader = c_int(gl_call("glCreateShader", kind))
        gl_call("glShaderSource", shader, 1, byref(c_char_p(source)), None)
        gl_call("glCompileShader", shader)
        gl_call("glAttachShader", program, shader)
    gl_call("glLinkProgram", program)
    gl_call("glUseProgram", program)

    def step() -> None:
        triangles = 4
        gl_call("glDrawArrays", triangles, 0, 3)
        gl_call("glFinish")
        if error := c_int(gl_call("glGetError")).value:
            raise OSError(f"OpenGL gives error {error:#x}")

    return step


def keep_busy(prepare: Callable[[int], Step], device: int, started: threading.Semaphore) -> None:
    try:
        step = prepare(device)
        step()
    finally:
        started.release()
    while True:
        step()


def main() -> None:
    devices, prepare = {"cuda": (cuda_devices, cuda_step),
                        "egl": (egl_devices, egl_step)}[sys.argv[1]]
    started = threading.Semaphore(0)
    threads = [threading.Thread(target=keep_busy, args=(prepare, device, started))
               for device in devices()]
    for thread in threads:
        thread.start()
        started.acquire()
    for thread in threads:
        thread.join(0.1)
    if any(thread.is_alive() for thread in threads):
        print(os.getpid(), flush=True)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(str(error))
