#include "support.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GUARD_BYTES = 1 << 20, POISONED_END_BYTES = 32 << 20, MOST_RULES = 16, RULES_SIZE = 512 };

const char *text_setting(const char *name, const char *otherwise) {
    const char *text = getenv(name);
    return text && *text ? text : otherwise;
}

long number_setting(const char *name, long otherwise) {
    const char *text = text_setting(name, NULL);
    if (!text)
        return otherwise;
    char *end;
    long number = strtol(text, &end, 10);
    if (*end) {
        fprintf(stderr, "fake CUDA: %s is not a whole number\n", name);
        abort();
    }
    return number;
}

static const char *_Atomic last_injected;

const char *take_injected_call(void) {
    return atomic_exchange(&last_injected, NULL);
}

/* The counts of calls start again when the rules change. */
static long count_call(const char *rules, int rule) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char counted[RULES_SIZE];
    static long calls[MOST_RULES];
    pthread_mutex_lock(&lock);
    if (strncmp(counted, rules, sizeof counted - 1) != 0) {
        snprintf(counted, sizeof counted, "%s", rules);
        memset(calls, 0, sizeof calls);
    }
    long call = ++calls[rule];
    pthread_mutex_unlock(&lock);
    return call;
}

int injected_error(const char *function) {
    const char *rules = text_setting("FAKE_CUDA_FAIL", "");
    const char *rule = rules;
    int result = 0;
    for (int i = 0; *rule; i++) {
        size_t name_length = strcspn(rule, ":");
        char *end = NULL;
        long nth = rule[name_length] ? strtol(rule + name_length + 1, &end, 10) : 0;
        bool onwards = nth > 0 && *end == '+';
        if (i == MOST_RULES || nth <= 0 || end[onwards] != ':') {
            fputs("fake CUDA: FAKE_CUDA_FAIL takes FUNCTION:N[+]:CODE,...\n", stderr);
            abort();
        }
        int code = (int)strtol(end + onwards + 1, &end, 10);
        char pattern[RULES_SIZE];
        snprintf(pattern, sizeof pattern, "%.*s", (int)name_length, rule);
        long call = fnmatch(pattern, function, 0) == 0 ? count_call(rules, i) : 0;
        if (call == nth || (onwards && call > nth)) {
            result = code;
            last_injected = function;
        }
        rule = end + (*end == ',');
    }
    return result;
}

void *checked(void *memory) {
    if (!memory || memory == MAP_FAILED) {
        perror("fake CUDA");
        abort();
    }
    return memory;
}

size_t round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

bool guarded_create(guarded *memory, size_t bytes, size_t alignment) {
    size_t open_bytes = round_up(bytes, (size_t)getpagesize());
    size_t mapped_bytes = open_bytes + 2 * GUARD_BYTES;
    char *mapping =
        mmap(NULL, mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    char *open = mapping + GUARD_BYTES;
    if (mprotect(open, open_bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, mapped_bytes);
        return false;
    }
    size_t end_bytes = open_bytes > 2 * POISONED_END_BYTES ? POISONED_END_BYTES : open_bytes / 2;
    memset(open, POISON, end_bytes);
    memset(open + open_bytes - end_bytes, POISON, end_bytes);
    *memory =
        (guarded){open + open_bytes - round_up(bytes, alignment), bytes, mapping, mapped_bytes};
    return true;
}

void guarded_destroy(guarded *memory) {
    if (memory->mapping)
        munmap(memory->mapping, memory->mapped_bytes);
    *memory = (guarded){0};
}

static bool is_poison(const char *from, const char *to) {
    return from == to ||
           ((unsigned char)*from == POISON && memcmp(from, from + 1, to - from - 1) == 0);
}

bool guarded_is_intact(const guarded *memory) {
    return is_poison(memory->mapping + GUARD_BYTES, memory->start) &&
           is_poison(memory->start + memory->bytes,
                     memory->mapping + memory->mapped_bytes - GUARD_BYTES);
}

void *queue_push(queue *list, size_t item_bytes) {
    if (list->count == list->room) {
        list->room = 2 * list->room + 4;
        list->items = checked(realloc(list->items, list->room * item_bytes));
    }
    return (char *)list->items + list->count++ * item_bytes;
}

void queue_drop(queue *list, int count, size_t item_bytes) {
    list->count -= count;
    if (count > 0)
        memmove(list->items, (char *)list->items + count * item_bytes, list->count * item_bytes);
}
