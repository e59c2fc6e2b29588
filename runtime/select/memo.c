#include "memo.h"

#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

/* Past this, some 6 MB, the memo starts afresh. */
enum { MOST_ENTRIES = 1 << 15 };

/* A file that changed within so many seconds may change again and keep its time. */
enum { COARSEST_FILE_TIME = 2 };

/* After so many lookups of single keys, it pays to read them all. */
enum { SINGLE_LOOKUPS = 4 };

typedef struct {
    uint64_t key;
    union {
        gt_choice choice; /* of a rung */
        struct {          /* of a ladder */
            int count;
            int64_t at[GT_MOST_SIZES];
        } sizes;
    };
} entry;

void gt_memo_init(gt_memo *memo, const gt_device *device, const gt_paths *paths) {
    *memo = (gt_memo){.device = device, .paths = paths};
    pthread_mutex_init(&memo->lock, NULL);
}

static void free_entries(gt_memo *memo) {
    tdestroy(memo->entries, free);
    memo->entries = NULL;
    memo->count = 0;
}

void gt_memo_clear(gt_memo *memo) {
    pthread_mutex_lock(&memo->lock);
    free_entries(memo);
    memo->stamp = 0;
    pthread_mutex_unlock(&memo->lock);
}

void gt_memo_destroy(gt_memo *memo) {
    free_entries(memo);
    pthread_mutex_destroy(&memo->lock);
}

static int by_key(const void *a, const void *b) {
    uint64_t first = ((const entry *)a)->key;
    uint64_t second = ((const entry *)b)->key;
    return (first > second) - (first < second);
}

static entry *find(const gt_memo *memo, uint64_t key) {
    entry **found = (entry **)tfind(&(entry){.key = key}, &memo->entries, by_key);
    return found ? *found : NULL;
}

/* A new entry is all zeros. NULL without memory. */
static entry *find_or_add(gt_memo *memo, uint64_t key) {
    entry *found = find(memo, key);
    if (found)
        return found;
    if (memo->count == MOST_ENTRIES)
        free_entries(memo);
    entry *added = calloc(1, sizeof *added);
    if (added)
        added->key = key;
    if (!added || !tsearch(added, &memo->entries, by_key)) {
        free(added);
        return NULL;
    }
    memo->count++;
    return added;
}

/* The file is not opened, since closing it would drop the locks of SQLite on other threads. */
static uint64_t stamp_file(uint64_t stamp, const char *path) {
    struct stat file = {0};
    if (*path && stat(path, &file) == 0 && llabs(time(NULL) - file.st_mtime) <= COARSEST_FILE_TIME)
        return 0;
    int64_t facts[] = {(int64_t)file.st_ino, file.st_size, file.st_ctime, file.st_ctim.tv_nsec};
    return stamp ? gt_hash(stamp, facts, sizeof facts) : 0;
}

uint64_t gt_memo_stamp(const gt_memo *memo) {
    return stamp_file(stamp_file(1, memo->paths->db), memo->paths->site_db);
}

bool gt_memo_rung_choice(gt_memo *memo, uint64_t stamp, const gt_problem *rung, gt_choice *choice) {
    uint64_t key = gt_hash(stamp ^ (uintptr_t)rung->op, rung->field, sizeof rung->field);
    pthread_mutex_lock(&memo->lock);
    const entry *known = find(memo, key);
    if (known)
        *choice = known->choice;
    pthread_mutex_unlock(&memo->lock);
    if (known)
        return true;

    bool read_all;
    if (!gt_select_untuned(memo->device, memo->paths, rung, choice, &read_all))
        return false;
    pthread_mutex_lock(&memo->lock);
    entry *added = stamp && read_all ? find_or_add(memo, key) : NULL;
    if (added)
        added->choice = *choice;
    pthread_mutex_unlock(&memo->lock);
    return true;
}

static uint64_t *word_for(gt_key_set *set, const char *key, uint64_t *bit) {
    uint64_t hash = gt_hash_text(0, key);
    *bit = UINT64_C(1) << hash % 64;
    return &set->words[hash / 64 % GT_COUNT(set->words)];
}

static bool note_tuned(const gt_record *winner, void *set) {
    uint64_t bit;
    uint64_t *word = word_for(set, winner->text[GT_PROBLEM], &bit);
    *word |= bit;
    return true;
}

static void read_tuned(gt_memo *memo, uint64_t stamp) {
    gt_key_set tuned = {0};
    bool read = gt_visit_winners(memo->device, memo->paths, note_tuned, &tuned);
    pthread_mutex_lock(&memo->lock);
    if (memo->stamp == stamp) {
        memo->tuned = tuned;
        memo->knows_tuned = read;
        memo->lookups = 0;
    }
    pthread_mutex_unlock(&memo->lock);
}

static bool may_be_tuned(gt_memo *memo, uint64_t stamp, const gt_problem *problem) {
    char key[GT_KEY_SIZE];
    gt_problem_key(problem, key);
    uint64_t bit;
    const uint64_t *word = word_for(&memo->tuned, key, &bit);
    pthread_mutex_lock(&memo->lock);
    if (memo->stamp != stamp) {
        memo->stamp = stamp;
        memo->lookups = 0;
        memo->knows_tuned = false;
    }
    bool may = !memo->knows_tuned || *word & bit;
    bool reads_all = !memo->knows_tuned && ++memo->lookups == SINGLE_LOOKUPS;
    pthread_mutex_unlock(&memo->lock);
    if (reads_all)
        read_tuned(memo, stamp);
    return may;
}

bool gt_memo_choose(gt_memo *memo, const gt_problem *problem, gt_choice *choice) {
    gt_problem rung;
    if (!gt_rung_of(problem, &memo->device->info.caps, &rung))
        return false;
    uint64_t stamp = gt_memo_stamp(memo);
    gt_paths paths = *memo->paths;
    if (stamp && !may_be_tuned(memo, stamp, problem))
        paths.db[0] = paths.site_db[0] = '\0';
    return gt_select_winner(memo->device, &paths, problem, choice) ||
           gt_memo_rung_choice(memo, stamp, &rung, choice);
}

static int add_size(entry *ladder, int64_t size) {
    int place = 0;
    while (place < ladder->sizes.count && ladder->sizes.at[place] != size)
        place++;
    if (place == ladder->sizes.count && place < GT_MOST_SIZES)
        ladder->sizes.at[ladder->sizes.count++] = size;
    return ladder->sizes.count;
}

int gt_memo_count_sizes(gt_memo *memo, const gt_problem *problem, const gt_ladder *ladder) {
    uint64_t key = gt_ladder_hash(problem, ladder);
    pthread_mutex_lock(&memo->lock);
    entry *known = find_or_add(memo, key);
    int count = known ? add_size(known, problem->field[ladder->field]) : 1;
    pthread_mutex_unlock(&memo->lock);
    return count;
}
