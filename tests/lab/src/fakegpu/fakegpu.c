// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * fakegpu: a DRM driver for tests. It runs the kernel's real GPU scheduler with an hrtimer
 * as the hardware, so the gpu_scheduler and dma_fence events are real and job lengths known.
 *
 * A device has two rings, gfx and sdma0. Each accepts two jobs at a time and executes them one
 * after the other. /proc/fakegpu_truth lists the finished jobs. With devices=2 there is also
 * fakegpu.1, with /proc/fakegpu.1_truth. The module cannot be unloaded.
 * It builds against Debian's 6.1, 6.12 and 7.3 headers; the scheduler's API changes often.
 */
#include "fakegpu.h"

#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_ioctl.h>
#include <drm/gpu_scheduler.h>
#include <linux/file.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/sync_file.h>
#include <linux/version.h>

#define LINUX_6_12 (LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0))
#define LINUX_7 (LINUX_VERSION_CODE >= KERNEL_VERSION(7, 0, 0))
#define MAX_DEVICES 2
#define JOBS_IN_FLIGHT 2
#define TRUTH_ROWS 32768

/* One row of /proc/fakegpu_truth. Times are CLOCK_MONOTONIC. */
struct truth {
    u32 ring, pid, asked_us;
    u64 id;
    u64 submit_ns; /* given to the scheduler */
    u64 run_ns;    /* given to the hardware, perhaps behind another job */
    u64 start_ns;  /* began to execute */
    u64 end_ns;
    char comm[TASK_COMM_LEN];
};

/* One open file. Its jobs keep it alive. */
struct client {
    struct gpu* gpu;
    struct kref ref;
    u64 id;
    struct mutex submit_lock;
    struct drm_sched_entity entity[FAKEGPU_RINGS];
    atomic64_t busy_ns[FAKEGPU_RINGS];
};

struct job {
    struct drm_sched_job base;
    struct dma_fence* hw_fence;
    struct list_head link;
    struct client* client;
    struct truth truth;
};

struct ring {
    struct drm_gpu_scheduler sched;
    struct hrtimer timer;
    spinlock_t queue_lock;
    struct list_head queue; /* the first job is executing */
    spinlock_t fence_lock;
    u64 fence_context, fence_seqno;
};

struct gpu {
    struct ring rings[FAKEGPU_RINGS];
    spinlock_t truth_lock;
    int truth_rows;
    struct truth truth_log[TRUTH_ROWS];
};

static unsigned int devices = 1;
module_param(devices, uint, 0444);

static const char* const ring_names[FAKEGPU_RINGS] = {"gfx", "sdma0"};
static struct gpu gpus[MAX_DEVICES];
static u64 first_fence_context; /* the rings have theirs in order, device by device */
static atomic64_t last_client_id;

/* Ground truth */

static void truth_append(struct gpu* gpu, const struct truth* row) {
    unsigned long flags;

    spin_lock_irqsave(&gpu->truth_lock, flags);
    if (gpu->truth_rows < TRUTH_ROWS) {
        gpu->truth_log[gpu->truth_rows] = *row;
        smp_store_release(&gpu->truth_rows, gpu->truth_rows + 1); /* truth_show takes no lock */
    } else {
        pr_err_once("fakegpu: the truth log is full\n");
    }
    spin_unlock_irqrestore(&gpu->truth_lock, flags);
}

static int truth_show(struct seq_file* out, void* unused) {
    struct gpu* gpu = out->private;
    const struct truth* row;
    const struct truth* end = gpu->truth_log + smp_load_acquire(&gpu->truth_rows);

    seq_puts(out, "ring,id,pid,asked_us,submit_ns,run_ns,start_ns,end_ns,comm\n");
    for (row = gpu->truth_log; row < end; row++) {
        seq_printf(out, "%s,%llu,%u,%u,%llu,%llu,%llu,%llu,%s\n", ring_names[row->ring], row->id,
                   row->pid, row->asked_us, row->submit_ns, row->run_ns, row->start_ns, row->end_ns,
                   row->comm);
    }
    return 0;
}

/* The "hardware" */

static const char* hw_fence_driver(struct dma_fence* fence) {
    return "fakegpu";
}

static const char* hw_fence_timeline(struct dma_fence* fence) {
    return ring_names[(fence->context - first_fence_context) % FAKEGPU_RINGS];
}

static const struct dma_fence_ops hw_fence_ops = {
    .get_driver_name = hw_fence_driver,
    .get_timeline_name = hw_fence_timeline,
};

/*
 * Setting a timer leaves the emulator, and a busy host can then hold the CPU up for many
 * milliseconds. So this is never done between a time in the log and the event that goes with it.
 */
static void ring_interrupt_at(struct ring* ring, u64 time_ns) {
    hrtimer_start(&ring->timer, ns_to_ktime(time_ns), HRTIMER_MODE_ABS);
}

/* The completion interrupt. */
static enum hrtimer_restart ring_job_done(struct hrtimer* timer) {
    struct ring* ring = container_of(timer, struct ring, timer);
    struct dma_fence* fence;
    unsigned long flags;
    struct job* job;
    struct job* next;

    spin_lock_irqsave(&ring->queue_lock, flags);
    job = list_first_entry(&ring->queue, struct job, link);
    list_del(&job->link);
    job->truth.end_ns = ktime_get_ns();
    next = list_first_entry_or_null(&ring->queue, struct job, link);
    if (next) {
        next->truth.start_ns = job->truth.end_ns;
    }
    spin_unlock_irqrestore(&ring->queue_lock, flags);

    atomic64_add((s64)(job->truth.end_ns - job->truth.start_ns),
                 &job->client->busy_ns[job->truth.ring]);
    truth_append(job->client->gpu, &job->truth);

    /* Signalling lets the scheduler free the job, so hold the fence meanwhile. */
    fence = dma_fence_get(job->hw_fence);
    dma_fence_signal(fence);
    dma_fence_put(fence);
    if (next) {
        ring_interrupt_at(ring, next->truth.start_ns + (u64)next->truth.asked_us * NSEC_PER_USEC);
    }
    return HRTIMER_NORESTART;
}

/* Scheduler callbacks */

static void client_free(struct kref* ref) {
    kfree(container_of(ref, struct client, ref));
}

static struct dma_fence* job_run(struct drm_sched_job* base) {
    struct job* job = container_of(base, struct job, base);
    struct ring* ring = &job->client->gpu->rings[job->truth.ring];
    struct dma_fence* fence;
    unsigned long flags;

    job->truth.run_ns = ktime_get_ns();
    dma_fence_init(job->hw_fence, &hw_fence_ops, &ring->fence_lock, ring->fence_context,
                   ++ring->fence_seqno);
    fence = dma_fence_get(job->hw_fence);

    spin_lock_irqsave(&ring->queue_lock, flags);
    list_add_tail(&job->link, &ring->queue);
    if (list_is_singular(&ring->queue)) {
        ring_interrupt_at(ring, ktime_get_ns() + (u64)job->truth.asked_us * NSEC_PER_USEC);
        job->truth.start_ns = ktime_get_ns();
    }
    spin_unlock_irqrestore(&ring->queue_lock, flags);
    return fence;
}

static enum drm_gpu_sched_stat job_timed_out(struct drm_sched_job* base) {
#if LINUX_7
    return DRM_GPU_SCHED_STAT_NO_HANG;
#else
    return DRM_GPU_SCHED_STAT_NOMINAL;
#endif
}

static void job_free(struct drm_sched_job* base) {
    struct job* job = container_of(base, struct job, base);

    drm_sched_job_cleanup(base);
    if (job->truth.run_ns) {
        dma_fence_put(job->hw_fence);
    } else {
        kfree(job->hw_fence); /* the job never ran */
    }
    kref_put(&job->client->ref, client_free);
    kfree(job);
}

static const struct drm_sched_backend_ops sched_ops = {
    .run_job = job_run,
    .timedout_job = job_timed_out,
    .free_job = job_free,
};

/* The device file */

/* Returns the job, or an error pointer. */
static struct job* job_create(struct client* client, const struct fakegpu_submit* request) {
    struct drm_sched_entity* entity = &client->entity[request->ring];
    struct job* job = kzalloc(sizeof(*job), GFP_KERNEL);
    int err = -ENOMEM;

    if (!job) {
        return ERR_PTR(err);
    }
    job->hw_fence = kzalloc(sizeof(*job->hw_fence), GFP_KERNEL);
    if (job->hw_fence) {
#if LINUX_6_12
        err = drm_sched_job_init(&job->base, entity, 1, client, client->id);
#else
        err = drm_sched_job_init(&job->base, entity, client);
#endif
    }
    if (err) {
        kfree(job->hw_fence);
        kfree(job);
        return ERR_PTR(err);
    }

    kref_get(&client->ref);
    job->client = client;
    job->truth.ring = request->ring;
    job->truth.asked_us = request->usec;
    job->truth.pid = current->tgid;
    get_task_comm(job->truth.comm, current->group_leader);
    return job;
}

static int submit_ioctl(struct drm_device* dev, void* data, struct drm_file* file) {
    struct client* client = file->driver_priv;
    struct fakegpu_submit* request = data;
    struct sync_file* finished;
    struct job* job;
    int fd;

    if (request->ring >= FAKEGPU_RINGS || request->usec > FAKEGPU_MAX_USEC) {
        return -EINVAL;
    }
    fd = get_unused_fd_flags(O_CLOEXEC);
    if (fd < 0) {
        return fd;
    }
    job = job_create(client, request);
    if (IS_ERR(job)) {
        put_unused_fd(fd);
        return (int)PTR_ERR(job);
    }

    mutex_lock(&client->submit_lock);
    drm_sched_job_arm(&job->base);
    finished = sync_file_create(&job->base.s_fence->finished);
#if LINUX_7
    job->truth.id = job->base.s_fence->finished.seqno;
#else
    job->truth.id = job->base.id;
#endif
    job->truth.submit_ns = ktime_get_ns();
    drm_sched_entity_push_job(&job->base); /* the scheduler owns the job from here on */
    mutex_unlock(&client->submit_lock);

    if (!finished) {
        put_unused_fd(fd);
        return -ENOMEM;
    }
    fd_install(fd, finished->file);
    request->out_fd = fd;
    return 0;
}

static int client_open(struct drm_device* dev, struct drm_file* file) {
    struct client* client = kzalloc(sizeof(*client), GFP_KERNEL);
    int i;

    if (!client) {
        return -ENOMEM;
    }
    client->gpu = dev->dev_private;
    kref_init(&client->ref);
    mutex_init(&client->submit_lock);
    client->id = atomic64_inc_return(&last_client_id);
    for (i = 0; i < FAKEGPU_RINGS; i++) {
        struct drm_gpu_scheduler* sched = &client->gpu->rings[i].sched;

        drm_sched_entity_init(&client->entity[i], DRM_SCHED_PRIORITY_NORMAL, &sched, 1, NULL);
    }
    file->driver_priv = client;
    return 0;
}

static void client_close(struct drm_device* dev, struct drm_file* file) {
    struct client* client = file->driver_priv;
    int i;

    for (i = 0; i < FAKEGPU_RINGS; i++) {
        drm_sched_entity_destroy(&client->entity[i]);
    }
    kref_put(&client->ref, client_free);
}

static void client_fdinfo(struct seq_file* out, struct file* filp) {
    struct drm_file* file = filp->private_data;
    struct client* client = file->driver_priv;
    int i;

    seq_printf(out, "drm-driver:\tfakegpu\ndrm-client-id:\t%llu\n", client->id);
    for (i = 0; i < FAKEGPU_RINGS; i++) {
        seq_printf(out, "drm-engine-%s:\t%lld ns\n", ring_names[i],
                   atomic64_read(&client->busy_ns[i]));
    }
}

static const struct file_operations fakegpu_fops = {
    .owner = THIS_MODULE,
    .open = drm_open,
    .release = drm_release,
    .unlocked_ioctl = drm_ioctl,
    .show_fdinfo = client_fdinfo,
#if LINUX_6_12
    .fop_flags = FOP_UNSIGNED_OFFSET,
#endif
};

static const struct drm_ioctl_desc fakegpu_ioctls[] = {
    DRM_IOCTL_DEF_DRV(FAKEGPU_SUBMIT, submit_ioctl, DRM_RENDER_ALLOW),
};

static const struct drm_driver fakegpu_driver = {
    .driver_features = DRIVER_RENDER,
    .open = client_open,
    .postclose = client_close,
    .ioctls = fakegpu_ioctls,
    .num_ioctls = ARRAY_SIZE(fakegpu_ioctls),
    .fops = &fakegpu_fops,
    .name = "fakegpu",
    .desc = "timer-driven test GPU",
#if !LINUX_7
    .date = "0",
#endif
    .major = 1,
};

static int __init ring_init(struct ring* ring, const char* name, struct device* dev) {
    struct drm_sched_init_args args = {
        .ops = &sched_ops,
        .credit_limit = JOBS_IN_FLIGHT,
        .timeout = MAX_SCHEDULE_TIMEOUT,
        .name = name,
        .dev = dev,
#if LINUX_6_12
        .num_rqs = DRM_SCHED_PRIORITY_COUNT,
#endif
    };

    spin_lock_init(&ring->queue_lock);
    spin_lock_init(&ring->fence_lock);
    INIT_LIST_HEAD(&ring->queue);
#if LINUX_7
    hrtimer_setup(&ring->timer, ring_job_done, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
#else
    hrtimer_init(&ring->timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
    ring->timer.function = ring_job_done;
#endif
    return drm_sched_init(&ring->sched, &args);
}

static int __init gpu_init(int index) {
    struct gpu* gpu = &gpus[index];
    struct platform_device* platform;
    struct drm_device* drm;
    char truth_name[32];
    int i;
    int err;

    platform = platform_device_register_simple("fakegpu", index ? index : -1, NULL, 0);
    if (IS_ERR(platform)) {
        return (int)PTR_ERR(platform);
    }
    spin_lock_init(&gpu->truth_lock);
    for (i = 0; i < FAKEGPU_RINGS; i++) {
        gpu->rings[i].fence_context = first_fence_context + (u64)index * FAKEGPU_RINGS + i;
        err = ring_init(&gpu->rings[i], ring_names[i], &platform->dev);
        if (err) {
            return err;
        }
    }
    drm = drm_dev_alloc(&fakegpu_driver, &platform->dev);
    if (IS_ERR(drm)) {
        return (int)PTR_ERR(drm);
    }
    drm->dev_private = gpu;
    snprintf(truth_name, sizeof(truth_name), "%s_truth", dev_name(&platform->dev));
    proc_create_single_data(truth_name, 0444, NULL, truth_show, gpu);
    return drm_dev_register(drm, 0);
}

/* Nothing is undone on failure: the guest is thrown away. */
static int __init fakegpu_init(void) {
    int err = devices <= MAX_DEVICES ? 0 : -EINVAL;
    int i;

    first_fence_context = dma_fence_context_alloc(MAX_DEVICES * FAKEGPU_RINGS);
    for (i = 0; i < devices && !err; i++) {
        err = gpu_init(i);
    }
    return err;
}
module_init(fakegpu_init);

MODULE_LICENSE("Dual MIT/GPL");
MODULE_DESCRIPTION("drm_sched on an hrtimer, for tests");
