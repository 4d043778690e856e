/* Loads for the arm64 machine. It does what the name that it is run by says, for so many ms, so
 * that each load is a domain with a name of its own. With `stopped`, it first waits for SIGCONT. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "../src/common.h"

#define PLANTED __attribute__((noinline))

/* About 1 ms on that machine, where an instruction takes 1 ns. */
enum { kRoundsOfOneMs = 200000 };

static volatile uint64_t sink;

PLANTED static void planted_function(void) {
    for (uint64_t i = 0; i < kRoundsOfOneMs; i++) {
        sink += i;
    }
}

static void work_and_sleep(void) {
    planted_function();
    sleep_until(now() + MS);
}

/* QEMU can hold an overflow back until the next exception or return, so the call is a long one. */
static void read_random_bytes(void) {
    static char bytes[4 << 20];
    const int fd = CHECK(open("/dev/urandom", O_RDONLY));

    CHECK((int)read(fd, bytes, sizeof bytes));
    close(fd);
}

PLANTED static int compare(const void* left, const void* right) {
    return *(const int*)left - *(const int*)right;
}

/* Its stacks pass through the C library and back. */
PLANTED static void sort_numbers(void) {
    int numbers[200];

    for (int i = 0; i < 200; i++) {
        numbers[i] = i * 7919 % 1009;
    }
    qsort(numbers, 200, sizeof *numbers, compare);
    sink += (uint64_t)numbers[0];
}

PLANTED static void nest_calls(void) {
    sort_numbers();
    planted_function();
    sink++; /* So that the last call is not a jump. */
}

int main(int argc, char** argv) {
    static const struct {
        const char* name;
        void (*step)(void);
    } kLoads[] = {{"spinner", planted_function},
                  {"rival", planted_function},
                  {"sleeper", work_and_sleep},
                  {"reader", read_random_bytes},
                  {"nested", nest_calls}};
    const char* slash = strrchr(argv[0], '/');
    const char* name = slash ? slash + 1 : argv[0];

    for (size_t i = 0; argc >= 2 && i < sizeof kLoads / sizeof *kLoads; i++) {
        if (strcmp(name, kLoads[i].name) != 0) {
            continue;
        }
        const int64_t length = parse_number(argv[1], "MS", 1, 600000) * MS;

        if (argc > 2 && strcmp(argv[2], "stopped") == 0) {
            CHECK(kill(getpid(), SIGSTOP));
        }
        for (const int64_t end = now() + length; now() < end;) {
            kLoads[i].step();
        }
        return 0;
    }
    errx(2, "usage: spinner|rival|sleeper|reader|nested MS [stopped]");
}
