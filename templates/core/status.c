#include "status.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[GT_MESSAGE_SIZE];

void gt_set_message(const char *format, ...) {
    char text[GT_MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    /* Messages quote files and compilers: keep them to one line that is safe on a terminal. */
    for (size_t i = 0; i < sizeof text; i++)
        message[i] = text[i] && (unsigned char)text[i] < ' ' ? ' ' : text[i];
}

const char *gt_message(void) {
    return message;
}
