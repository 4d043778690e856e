/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The one ioctl of fakegpu, shared by the module and gpuload. Users need drm.h too. */
#ifndef FAKEGPU_H
#define FAKEGPU_H

#include <linux/types.h>

enum { FAKEGPU_GFX, FAKEGPU_SDMA0, FAKEGPU_RINGS };

enum { FAKEGPU_MAX_USEC = 10000000 };

struct fakegpu_submit {
    __u32 ring;   /* in */
    __u32 usec;   /* in: how long the job occupies the ring */
    __s32 out_fd; /* out: a sync_file, readable once the job has finished */
    __u32 pad;
};

#define DRM_IOCTL_FAKEGPU_SUBMIT DRM_IOWR(DRM_COMMAND_BASE + 0, struct fakegpu_submit)

#endif
