/* Clearing away a test's scratch folder. */
#ifndef GT_TEST_FOLDERS_H
#define GT_TEST_FOLDERS_H

#include <ftw.h>
#include <stdio.h>

static inline int remove_entry(const char *path, const struct stat *about, int kind,
                               struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static inline int remove_tree(const char *folder) {
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

#endif
