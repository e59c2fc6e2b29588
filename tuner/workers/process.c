#include "process.h"

#include "os.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WAITED = 64 };

/* The worker gets the socket as its standard input, and a process group of its own, so that Ctrl-C
 * reaches only us. It inherits no blocked or ignored signal. What drivers print in it is shown only
 * with GPUTUNE_LOG=1. */
static int spawn(const char *program, int socket, pid_t *pid) {
    char *argv[] = {"gputune", GT_WORKER_FLAG, NULL};
    sigset_t all;
    sigset_t none;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    if (!gt_is_logging())
        posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawn(pid, program, &files, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

gt_status gt_process_spawn(gt_process *process, const char *program) {
    int sockets[2];
    pid_t pid;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return gt_fail(GT_IO_FAILED, "cannot start a worker: %s", strerror(errno));
    int error = spawn(program, sockets[1], &pid);
    close(sockets[1]);
    if (error) {
        close(sockets[0]);
        return gt_fail(GT_IO_FAILED, "cannot start the worker %s: %s", program, strerror(error));
    }
    *process = (gt_process){pid, sockets[0]};
    return GT_OK;
}

gt_process gt_process_parent(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* A parent that died before that call sends no signal, and may have left a job that hangs. */
    struct pollfd socket = {.fd = STDIN_FILENO};
    if (poll(&socket, 1, 0) > 0 && (socket.revents & POLLHUP))
        _exit(0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* a candidate's crash is routine */
    signal(SIGTTOU, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is an error with a message */
    return (gt_process){getppid(), STDIN_FILENO};
}

void gt_process_kill(gt_process *process, char *how, size_t size) {
    if (!process->pid)
        return;
    int status = 0;
    kill(-process->pid, SIGKILL);
    pid_t ended;
    while ((ended = waitpid(process->pid, &status, 0)) < 0 && errno == EINTR)
        continue;
    close(process->socket);
    *process = (gt_process){0};
    if (how && ended < 0) /* the host collects its children itself, or ignores them */
        snprintf(how, size, "cause unknown");
    else if (how && WIFSIGNALED(status))
        snprintf(how, size, "%s", strsignal(WTERMSIG(status)));
    else if (how)
        snprintf(how, size, "exit status %d", WEXITSTATUS(status));
}

void gt_process_pause(const gt_process *process, bool is_paused) {
    if (process->pid)
        kill(-process->pid, is_paused ? SIGSTOP : SIGCONT);
}

bool gt_process_send(const gt_process *process, const void *message, size_t size) {
    return TEMP_FAILURE_RETRY(send(process->socket, message, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

bool gt_process_receive(const gt_process *process, void *message, size_t size) {
    return TEMP_FAILURE_RETRY(recv(process->socket, message, size, MSG_TRUNC)) == (ssize_t)size;
}

void gt_process_wait(gt_process *const *processes, int count, double seconds, bool *ready) {
    struct pollfd sockets[MOST_WAITED] = {0};
    for (int i = 0; i < count; i++)
        sockets[i] = (struct pollfd){.fd = processes[i]->socket, .events = POLLIN};
    poll(sockets, count, (int)(seconds * 1e3));
    for (int i = 0; i < count; i++)
        ready[i] = sockets[i].revents != 0;
}
