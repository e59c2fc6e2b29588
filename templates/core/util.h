/* Integer arithmetic, hashing and text helpers. None depends on the locale. */
#ifndef GT_UTIL_H
#define GT_UTIL_H

#include "status.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

#define GT_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Compiles a host function, and all it calls, also for AVX2 with FMA; the loader picks one. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 &&          \
    !defined(__SANITIZE_THREAD__)
#define GT_WIDEST_VECTORS __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#else
#define GT_WIDEST_VECTORS __attribute__((flatten))
#endif

static inline int64_t gt_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t gt_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t gt_ceil_div(int64_t a, int64_t b) {
    return a / b + (a % b > 0);
}

static inline int64_t gt_round_up(int64_t a, int64_t multiple) {
    return gt_ceil_div(a, multiple) * multiple;
}

/* Sums and products of sizes stick at INT64_MAX, so that one check at the end finds an overflow. */
static inline int64_t gt_mul(int64_t a, int64_t b) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline int64_t gt_add(int64_t a, int64_t b) {
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

/* The next number of a SplitMix64 sequence. */
static inline uint64_t gt_random(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

/* Continues `hash` (0 to begin with) over more bytes. Not cryptographic. */
uint64_t gt_hash(uint64_t hash, const void *bytes, size_t size);
uint64_t gt_hash_text(uint64_t hash, const char *text);

/* Appends to the string in `text`, cutting at `size`. */
void gt_append(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Reads a whole decimal number and nothing else. */
bool gt_parse_int(const char *text, int64_t *value);

/* Reads up to `most` numbers joined by `separator`. Returns how many, or 0 for other text. */
int gt_parse_ints(const char *text, char separator, int64_t *values, int most);

/* The name in "name|alias|alias". Returns `text`. */
const char *gt_main_spelling(const char *spellings, char text[static 32]);

/* Finds `value` among `choices` (NULL at the end). `name` is for the message. */
gt_status gt_read_choice(const char *name, const char *value, const char *const *choices,
                         int *index);

/* Splits "name=value". */
gt_status gt_split_option(const char *option, char name[static 32], const char **value);

/* Splits the next "name=value" off a space-separated list, in place. False at the end; `*value` is
 * NULL for a word without '='. */
bool gt_next_pair(char **list, const char **name, const char **value);

#endif
