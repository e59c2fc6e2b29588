/* Runs each file given, by its absolute path, through the target that its folder is named after.
 * One whose name starts with "bad-" must be refused, and any other accepted. */
#include "fuzz.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        size_t size;
        uint8_t *bytes = gt_read_file(argv[i], SIZE_MAX, &size);
        fprintf(stderr, "%s\n", argv[i]);
        bool is_bad = !strncmp(basename(argv[i]), "bad-", 4);
        REQUIRE(bytes && fuzz_run(basename(dirname(argv[i])), bytes, size) != is_bad);
        free(bytes);
    }
    return 0;
}
