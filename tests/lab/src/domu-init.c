/*
 * domu-init: /init of the Xen guest "tiny". It announces itself on the console, then spins
 * for 30 ms of every 100 ms, for ever.
 */
#include <stdio.h>

#include "common.h"

int main(void) {
    puts("DOMU-READY");
    fflush(stdout);
    for (int64_t start = now();; start += 100 * MS) {
        spin_until(start + 30 * MS);
        sleep_until(start + 100 * MS);
    }
}
