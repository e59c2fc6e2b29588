/* Turns preprocessed CUDA into C++ for the host, line for line. */
#ifndef FAKE_REWRITE_H
#define FAKE_REWRITE_H

#include <stdio.h>

/* What cannot be rewritten becomes a failing static_assert, so the compiler says where it is. */
void rewrite_for_host(const char *source, int target, FILE *out);

#endif
