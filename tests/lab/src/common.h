/* Clock, error and argument helpers for the guest tools. Times are nanoseconds. */
#ifndef LAB_COMMON_H
#define LAB_COMMON_H

#include <err.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define MS INT64_C(1000000)
#define SECOND (1000 * MS)

/* Yields the result of a system call, or exits if that is -1. */
#define CHECK(call) check((call), #call)

static inline int check(int result, const char* what) {
    if (result == -1) {
        err(1, "%s", what);
    }
    return result;
}

static inline long parse_number(const char* text, const char* name, long min, long max) {
    char* end;
    long value = strtol(text, &end, 10);

    if (end == text || *end || value < min || value > max) {
        errx(2, "%s must be a number from %ld to %ld", name, min, max);
    }
    return value;
}

static inline int64_t clock_ns(clockid_t clock) {
    struct timespec t;

    clock_gettime(clock, &t);
    return t.tv_sec * SECOND + t.tv_nsec;
}

static inline int64_t now(void) {
    return clock_ns(CLOCK_MONOTONIC);
}

static inline void sleep_until(int64_t deadline) {
    struct timespec t = {deadline / SECOND, deadline % SECOND};

    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &t, NULL) == EINTR) {
    }
}

/* The inner loop keeps the time in user mode where reading the clock is a system call. */
static inline void spin_until(int64_t deadline) {
    while (now() < deadline) {
        for (volatile int i = 0; i < 10000; i++) {
        }
    }
}

#endif
