#include "build_log.h"

#include "os.h"

#include <stdlib.h>
#include <string.h>

gt_status gt_fail_with_build_log(char *log) {
    const char *text = log ? log : "";
    gt_log("the compiler said:\n%s", text);
    const char *line = strstr(text, "error");
    if (!line)
        line = text;
    while (line > text && line[-1] != '\n')
        line--;
    gt_set_message("a kernel did not compile: %.*s", (int)strcspn(line, "\n"), line);
    free(log);
    return GT_COMPILE_FAILED;
}
