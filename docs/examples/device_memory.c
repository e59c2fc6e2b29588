/* Lists the devices, and multiplies in the first one's memory with no header but gputune's. */
#include <gputune.h>
#include <stdio.h>

static gputune_status list_devices(void) {
    gputune_devices *devices;
    int count = 0;
    const char *id, *name;
    gputune_status status = gputune_devices_list(&devices, &count);
    for (int i = 0; i < count; i++)
        if (!gputune_device_text(devices, i, "id", &id) &&
            !gputune_device_text(devices, i, "name", &name))
            printf("%s is %s\n", id, name);
    gputune_devices_destroy(devices);
    return status;
}

int main(void) {
    float a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8}, c[4];
    gputune_context *gpu;
    gputune_problem *problem;
    gputune_buffer x[3]; /* A, B and C */
    if (list_devices() || gputune_open(&gpu, NULL, NULL) ||
        gputune_problem_from_key(&problem, "matmul m=2 n=2 k=2") ||
        gputune_buffer_allocate(gpu, sizeof a, &x[0]) ||
        gputune_buffer_allocate(gpu, sizeof b, &x[1]) ||
        gputune_buffer_allocate(gpu, sizeof c, &x[2]) ||
        gputune_buffer_write(gpu, x[0], a, sizeof a, NULL) ||
        gputune_buffer_write(gpu, x[1], b, sizeof b, NULL) ||
        gputune_compute(gpu, problem, x, 3, NULL, NULL) ||
        gputune_buffer_read(gpu, c, x[2], sizeof c, NULL)) {
        fprintf(stderr, "%s\n", gputune_last_error());
        return 1;
    }
    printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);
    gputune_problem_destroy(problem);
    gputune_close(gpu); /* which frees the buffers too */
    return 0;
}
