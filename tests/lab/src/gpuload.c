/*
 * gpuload RING FRAMES USEC [JOBS]: GPU work of known length, one frame every 16 ms.
 *
 * RING gfx or sdma0 (after lab-fakegpu): each frame submits JOBS jobs (default 1) of USEC
 * microseconds and waits for the last. Prints nothing; the truth is /proc/fakegpu_truth. With
 * GPULOAD_LINGER set, the client stays open for 600 ms after its last job. With GPULOAD_SECOND
 * set, it uses the second device.
 *
 * RING vgem (after modprobe vgem): each frame holds one bare fence for USEC microseconds, with
 * no scheduler involved. Prints frame,attach_ns,signal_ns (CLOCK_MONOTONIC, before each ioctl).
 */
#include <drm.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common.h"
#include "fakegpu/fakegpu.h"

#define FRAME_NS (16 * MS)

/* libdrm-dev has no header for vgem's ioctls. */
struct vgem_attach {
    __u32 handle, flags, out_fence, pad;
};
struct vgem_signal {
    __u32 fence, flags;
};
#define VGEM_WRITE_FENCE 1
#define IOCTL_VGEM_ATTACH DRM_IOWR(DRM_COMMAND_BASE + 1, struct vgem_attach)
#define IOCTL_VGEM_SIGNAL DRM_IOW(DRM_COMMAND_BASE + 2, struct vgem_signal)

static int open_driver(const char* driver, int skipped) {
    for (int card = 0; card < 8; card++) {
        char path[32];
        char name[32] = "";
        struct drm_version version = {.name = name, .name_len = sizeof(name) - 1};

        snprintf(path, sizeof(path), "/dev/dri/card%d", card);
        int fd = open(path, O_RDWR);
        if (fd < 0) {
            continue;
        }
        if (ioctl(fd, DRM_IOCTL_VERSION, &version) == 0 && !strcmp(name, driver) &&
            skipped-- == 0) {
            return fd;
        }
        close(fd);
    }
    errx(1, "no %s device; load it with lab-fakegpu or modprobe vgem", driver);
}

static void load_fakegpu(unsigned ring, int frames, unsigned usec, int jobs) {
    int device = open_driver("fakegpu", getenv("GPULOAD_SECOND") ? 1 : 0);
    int64_t first = now() + FRAME_NS;

    for (int frame = 0; frame < frames; frame++) {
        struct pollfd last = {.fd = -1, .events = POLLIN};

        sleep_until(first + frame * FRAME_NS);
        for (int i = 0; i < jobs; i++) {
            struct fakegpu_submit job = {.ring = ring, .usec = usec};

            CHECK(ioctl(device, DRM_IOCTL_FAKEGPU_SUBMIT, &job));
            if (last.fd >= 0) {
                close(last.fd);
            }
            last.fd = job.out_fd;
        }
        CHECK(poll(&last, 1, -1));
        close(last.fd);
    }
    if (getenv("GPULOAD_LINGER")) {
        sleep_until(now() + 600 * MS);
    }
}

static void load_vgem(int frames, unsigned usec) {
    int device = open_driver("vgem", 0);
    struct drm_mode_create_dumb buffer = {.width = 64, .height = 64, .bpp = 32};

    CHECK(ioctl(device, DRM_IOCTL_MODE_CREATE_DUMB, &buffer));
    puts("frame,attach_ns,signal_ns");
    int64_t first = now() + FRAME_NS;
    for (int frame = 0; frame < frames; frame++) {
        struct vgem_attach attach = {.handle = buffer.handle, .flags = VGEM_WRITE_FENCE};

        sleep_until(first + frame * FRAME_NS);
        int64_t attached = now();
        CHECK(ioctl(device, IOCTL_VGEM_ATTACH, &attach));

        struct vgem_signal signal = {.fence = attach.out_fence};
        sleep_until(attached + usec * INT64_C(1000));
        int64_t signalled = now();
        CHECK(ioctl(device, IOCTL_VGEM_SIGNAL, &signal));
        printf("%d,%" PRId64 ",%" PRId64 "\n", frame, attached, signalled);
    }
}

int main(int argc, char** argv) {
    if (argc < 4 || argc > 5) {
        errx(2, "usage: gpuload gfx|sdma0|vgem FRAMES USEC [JOBS]");
    }
    const char* ring = argv[1];
    int frames = (int)parse_number(argv[2], "FRAMES", 1, 1000000);
    unsigned usec = parse_number(argv[3], "USEC", 0, FAKEGPU_MAX_USEC);
    int jobs = argc == 5 ? (int)parse_number(argv[4], "JOBS", 1, 1000) : 1;

    if (!strcmp(ring, "gfx")) {
        load_fakegpu(FAKEGPU_GFX, frames, usec, jobs);
    } else if (!strcmp(ring, "sdma0")) {
        load_fakegpu(FAKEGPU_SDMA0, frames, usec, jobs);
    } else if (!strcmp(ring, "vgem") && jobs == 1) {
        load_vgem(frames, usec);
    } else {
        errx(2, "RING must be gfx, sdma0 or vgem, and vgem takes no JOBS");
    }
    return 0;
}
