/* Stacks that take turns in one thread. */
#ifndef FAKE_FIBER_H
#define FAKE_FIBER_H

typedef struct fiber fiber;

/* A fiber lasts as long as the process, and runs `body` again each time it is started. */
fiber *fiber_create(void (*body)(void));

/* These return when the fiber yields or its body ends. Starting abandons an unfinished run. */
void fiber_start(fiber *which);
void fiber_resume(fiber *which);

void fiber_yield(fiber *self);

#endif
