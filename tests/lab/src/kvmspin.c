/*
 * kvmspin ROUNDS [PHASE_MS]: a KVM virtual machine with one vCPU. Run it after lab-kvm.
 *
 * A round is four phases of PHASE_MS (default 100) of wall time each: guest_kernel (spin in
 * guest ring 0), guest_user (ring 3), host_user (spin in this process) and sleep.
 * Prints one CSV row for each phase; the rows follow each other without gaps:
 *
 *   phase,start_ns,end_ns   CLOCK_MONOTONIC
 *   cpu_ns                  time on a CPU, guest time included
 *   wait_ns                 time runnable but off the CPU, from /proc/self/schedstat
 *   guest_ns                guest_time from /proc/self/stat: tick-sampled, in steps of 10 ms
 */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/kvm.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "common.h"

#define MEMORY_SIZE 0x10000
#define KERNEL_ENTRY 0x1000
#define USER_ENTRY 0x2000

/* The "out" makes one exit to user space in every guest_kernel phase. */
static const uint8_t kernel_code[] = {0xe6, 0x10, 0xeb, 0xfe}; /* out %al, $0x10; jmp . */
static const uint8_t user_code[] = {0xeb, 0xfe};               /* jmp . */

static int vcpu;
static volatile struct kvm_run* run;

struct counters {
    int64_t time, cpu, wait, guest;
};

/* Returns a numeric field, counted from 1, of a one-line file. A "(comm)" is field 2. */
static int64_t read_field(const char* path, int wanted) {
    char line[1024] = "";
    int fd = CHECK(open(path, O_RDONLY));

    CHECK(read(fd, line, sizeof(line) - 1));
    close(fd);

    char* comm_end = strrchr(line, ')');
    char* cursor = comm_end ? comm_end : line;
    for (int field = comm_end ? 2 : 1; field < wanted; field++) {
        cursor = strchr(cursor + 1, ' ');
        if (!cursor) {
            errx(1, "%s has no field %d", path, wanted);
        }
    }
    return strtoll(cursor, NULL, 10);
}

static struct counters read_counters(void) {
    struct counters c;

    c.guest = read_field("/proc/self/stat", 43) * (SECOND / sysconf(_SC_CLK_TCK));
    /* Read again if preempted meanwhile, so that the three agree. */
    do {
        c.wait = read_field("/proc/self/schedstat", 2);
        c.cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        c.time = now();
    } while (c.wait != read_field("/proc/self/schedstat", 2));
    return c;
}

/* Prints the row for the phase that began at *start, and begins the next. */
static void end_phase(const char* phase, struct counters* start) {
    struct counters end = read_counters();

    printf("%s,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 "\n", phase, start->time,
           end.time, end.cpu - start->cpu, end.wait - start->wait, end.guest - start->guest);
    *start = end;
}

static void* map(size_t size, int flags, int fd) {
    void* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | flags, fd, 0);

    if (memory == MAP_FAILED) {
        err(1, "mmap");
    }
    return memory;
}

static void create_vm(void) {
    int kvm = open("/dev/kvm", O_RDWR);
    if (kvm < 0) {
        err(1, "/dev/kvm (run lab-kvm first)");
    }
    int vm = CHECK(ioctl(kvm, KVM_CREATE_VM, 0));

    uint8_t* memory = map(MEMORY_SIZE, MAP_ANONYMOUS, -1);
    memcpy(memory + KERNEL_ENTRY, kernel_code, sizeof(kernel_code));
    memcpy(memory + USER_ENTRY, user_code, sizeof(user_code));
    struct kvm_userspace_memory_region region = {
        .memory_size = MEMORY_SIZE,
        .userspace_addr = (uintptr_t)memory,
    };
    CHECK(ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region));

    vcpu = CHECK(ioctl(vm, KVM_CREATE_VCPU, 0));
    run = map(CHECK(ioctl(kvm, KVM_GET_VCPU_MMAP_SIZE, 0)), 0, vcpu);
}

/* Puts the vCPU in flat 32-bit protected mode, at the code for ring 0 or 3. */
static void enter_ring(int ring) {
    struct kvm_segment code = {
        .limit = UINT32_MAX,
        .selector = 8 | ring,
        .type = 11, /* execute, read, accessed */
        .dpl = ring,
        .present = 1,
        .db = 1,
        .s = 1,
        .g = 1,
    };
    struct kvm_segment data = code;
    data.selector = 16 | ring;
    data.type = 3; /* read, write, accessed */

    struct kvm_sregs sregs;
    CHECK(ioctl(vcpu, KVM_GET_SREGS, &sregs));
    sregs.cs = code;
    sregs.ds = sregs.es = sregs.fs = sregs.gs = sregs.ss = data;
    sregs.cr0 |= 1; /* protection enable */
    CHECK(ioctl(vcpu, KVM_SET_SREGS, &sregs));

    struct kvm_regs regs = {.rip = ring ? USER_ENTRY : KERNEL_ENTRY, .rflags = 2};
    CHECK(ioctl(vcpu, KVM_SET_REGS, &regs));
}

static void on_alarm(int signal) {
    (void)signal;
    run->immediate_exit = 1; /* in case it arrives between two KVM_RUNs */
}

static void spin_in_guest(int ring, int64_t length) {
    struct itimerval timer = {.it_value = {length / SECOND, length % SECOND / 1000}};

    enter_ring(ring);
    run->immediate_exit = 0;
    CHECK(setitimer(ITIMER_REAL, &timer, NULL));
    while (ioctl(vcpu, KVM_RUN, 0) == 0) {
        if (run->exit_reason != KVM_EXIT_IO) {
            errx(1, "unexpected exit reason %u", run->exit_reason);
        }
    }
    if (errno != EINTR) {
        err(1, "KVM_RUN");
    }
}

int main(int argc, char** argv) {
    if (argc < 2 || argc > 3) {
        errx(2, "usage: kvmspin ROUNDS [PHASE_MS]");
    }
    int rounds = (int)parse_number(argv[1], "ROUNDS", 1, 1000000);
    int64_t length = (argc == 3 ? parse_number(argv[2], "PHASE_MS", 1, 60000) : 100) * MS;

    create_vm();
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL));
    puts("phase,start_ns,end_ns,cpu_ns,wait_ns,guest_ns");

    struct counters start = read_counters();
    for (int round = 0; round < rounds; round++) {
        spin_in_guest(0, length);
        end_phase("guest_kernel", &start);
        spin_in_guest(3, length);
        end_phase("guest_user", &start);
        spin_until(now() + length);
        end_phase("host_user", &start);
        sleep_until(now() + length);
        end_phase("sleep", &start);
    }
    return 0;
}
