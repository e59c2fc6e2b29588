/* Preloaded, so that SQLite's wait for a lock, which adds up its naps, runs out at once. */
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(default)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int usleep(useconds_t microseconds) {
    (void)microseconds;
    return 0;
}

int nanosleep(const struct timespec *length, struct timespec *left) {
    (void)length, (void)left;
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
