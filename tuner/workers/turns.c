#include "turns.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* In /tmp whatever TMPDIR says, and readable by all: the other tuner may be another user's. */
static int open_lock(const char *identity, const char *kind) {
    char path[128];
    snprintf(path, sizeof path, "/tmp/.gputune-%s.%s", identity, kind);
    int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int file = open(path, flags | O_CREAT | O_EXCL, 0444);
    if (file < 0)
        return open(path, flags);
    fchmod(file, 0444);
    return file;
}

void gt_turns_open(gt_turns *turns, const char *device_identity) {
    turns->gate = open_lock(device_identity, "gate");
    turns->turn = open_lock(device_identity, "turn");
}

void gt_turns_close(gt_turns *turns) {
    if (turns->gate >= 0)
        close(turns->gate);
    if (turns->turn >= 0)
        close(turns->turn);
}

static bool try_lock(int file) {
    return flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

bool gt_turns_try(gt_turns *turns) {
    if (!try_lock(turns->gate) || !try_lock(turns->turn))
        return false;
    flock(turns->gate, LOCK_UN);
    return true;
}

void gt_turns_give_up(gt_turns *turns) {
    flock(turns->turn, LOCK_UN);
    flock(turns->gate, LOCK_UN);
}
