/* What a compiled kernel and the machine that runs it know of each other. Read as C and as C++. */
#ifndef FAKE_MODULE_H
#define FAKE_MODULE_H

typedef struct {
    unsigned x, y, z;
} fake_index;

typedef struct {
    fake_index thread, block, block_size, grid_size;
    char *shared;
    unsigned shared_address;
} fake_place;

/* One asm statement. `constraints` has a letter for each operand. */
typedef struct {
    const char *text, *constraints;
    int line;
    const struct ptx_program *program; /* parsed at first use */
} fake_site;

/* A module exports one as `fake_link`, and the driver fills it in. */
typedef struct {
    fake_place *const *running;
    void (*execute)(fake_site *site, void *const *operands);
} fake_machine;

/* A module exports one for each kernel, as `fake_kernel_NAME`. */
typedef struct {
    struct {
        int threads, resident; /* 0 where not given */
    } bounds;
    fake_index cluster; /* likewise */
    int parameter_count;
    const unsigned *parameter_bytes;
    void (*call)(void *const *arguments);
} fake_kernel;

/* A cubin is this, then a shared object. */
typedef struct {
    unsigned long magic, object_bytes;
    int arch;
    int is_specific; /* as sm_90a, which runs on nothing later */
    int ptx_version; /* of the NVRTC, as 12010, if this stands for PTX; else 0 */
} fake_cubin;

#define FAKE_CUBIN_MAGIC 0x4255432D454B4146UL

#endif
