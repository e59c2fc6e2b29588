#include "cache.h"

#include "os.h"
#include "replace_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_BINARY = 256 << 20 };

/* The compiler is here and not in the file's name, so that a machine without one finds the file. */
typedef struct {
    char magic[8];
    uint64_t compiler;
    uint64_t checksum;
} header;

static const char magic[8] = "gputune1";

#define VERDICT_SUFFIX "opencl.verdict"

uint64_t gt_cache_key(const gt_device *device, uint64_t hash) {
    return gt_hash_text(gt_hash_text(hash, device->info.name), device->info.driver);
}

static void name_file(char path[static GT_PATH_SIZE], const char *folder, const gt_device *device,
                      uint64_t hash, const char *suffix) {
    snprintf(path, GT_PATH_SIZE, "%s/%016" PRIx64 ".%s", folder, gt_cache_key(device, hash),
             suffix);
}

static bool read_entry(const char *folder, const gt_device *device, uint64_t hash,
                       const char *suffix, gt_binary *binary) {
    char path[GT_PATH_SIZE];
    name_file(path, folder, device, hash, suffix);
    size_t size = 0;
    char *bytes = *folder ? gt_read_file(path, LARGEST_BINARY, &size) : NULL;
    header head;
    if (bytes && size > sizeof head) {
        memcpy(&head, bytes, sizeof head);
        size -= sizeof head;
        memmove(bytes, bytes + sizeof head, size);
        if (!memcmp(head.magic, magic, sizeof magic) &&
            (!*device->compiler || head.compiler == gt_hash_text(0, device->compiler)) &&
            head.checksum == gt_hash(hash, bytes, size)) {
            *binary = (gt_binary){bytes, size};
            return true;
        }
    }
    free(bytes);
    return false;
}

static bool write_entry(const char *folder, const gt_device *device, uint64_t hash,
                        const char *suffix, const gt_binary *binary) {
    char path[GT_PATH_SIZE];
    name_file(path, folder, device, hash, suffix);
    header head = {.compiler = gt_hash_text(0, device->compiler),
                   .checksum = gt_hash(hash, binary->bytes, binary->size)};
    memcpy(head.magic, magic, sizeof magic);
    return *folder && gt_make_parents(path) &&
           gt_replace_file(path, &head, sizeof head, binary->bytes, binary->size);
}

bool gt_cache_read(const char *folder, const gt_device *device, uint64_t program_hash,
                   gt_binary *binary) {
    return read_entry(folder, device, program_hash, device->backend->name, binary);
}

bool gt_cache_write(const char *folder, const gt_device *device, uint64_t program_hash,
                    const gt_binary *binary) {
    return write_entry(folder, device, program_hash, device->backend->name, binary);
}

bool gt_cache_read_verdict(const char *folder, const gt_device *device, uint64_t kernels_hash,
                           gt_binary *word) {
    return read_entry(folder, device, kernels_hash, VERDICT_SUFFIX, word);
}

bool gt_cache_write_verdict(const char *folder, const gt_device *device, uint64_t kernels_hash,
                            const gt_binary *word) {
    return write_entry(folder, device, kernels_hash, VERDICT_SUFFIX, word);
}
