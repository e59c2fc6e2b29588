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

static void name_file(char path[static GT_PATH_SIZE], const char *folder, const gt_device *device,
                      uint64_t program_hash) {
    uint64_t hash = gt_hash_text(program_hash, device->info.name);
    hash = gt_hash_text(hash, device->info.driver);
    snprintf(path, GT_PATH_SIZE, "%s/%016" PRIx64 ".%s", folder, hash, device->backend->name);
}

bool gt_cache_read(const char *folder, const gt_device *device, uint64_t program_hash,
                   gt_binary *binary) {
    char path[GT_PATH_SIZE];
    name_file(path, folder, device, program_hash);
    size_t size = 0;
    char *bytes = *folder ? gt_read_file(path, LARGEST_BINARY, &size) : NULL;
    header head;
    if (bytes && size > sizeof head) {
        memcpy(&head, bytes, sizeof head);
        size -= sizeof head;
        memmove(bytes, bytes + sizeof head, size);
        if (!memcmp(head.magic, magic, sizeof magic) &&
            (!*device->compiler || head.compiler == gt_hash_text(0, device->compiler)) &&
            head.checksum == gt_hash(program_hash, bytes, size)) {
            *binary = (gt_binary){bytes, size};
            return true;
        }
    }
    free(bytes);
    return false;
}

bool gt_cache_write(const char *folder, const gt_device *device, uint64_t program_hash,
                    const gt_binary *binary) {
    char path[GT_PATH_SIZE];
    name_file(path, folder, device, program_hash);
    header head = {.compiler = gt_hash_text(0, device->compiler),
                   .checksum = gt_hash(program_hash, binary->bytes, binary->size)};
    memcpy(head.magic, magic, sizeof magic);
    return *folder && gt_make_parents(path) &&
           gt_replace_file(path, &head, sizeof head, binary->bytes, binary->size);
}
