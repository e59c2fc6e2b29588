#include "commands.h"

#include "launches.h"
#include "output_file.h"
#include "plan.h"
#include "reading.h"
#include "results.h"
#include "source_header.h"
#include "workload.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static gt_status describe(const gt_workload *workload, cJSON *document) {
    for (int i = 0; i < workload->task_count; i++) {
        const gt_problem resolved = gt_task_problem(&workload->tasks[i]);
        const gt_problem *problem = &resolved;
        gt_choice choices[GT_MAX_CHOICES];
        int count;
        GT_TRY(gt_plan_choices(&workload->device, &workload->paths, problem,
                               &(gt_plan_options){.variant = workload->variant}, choices, &count));
        GT_TRY(gt_launches_add(document, choices, problem, &workload->device.info.caps));
    }
    return GT_OK;
}

static cJSON *without_texts(const cJSON *document) {
    cJSON *copy = cJSON_Duplicate(document, true);
    for (cJSON *program = cJSON_GetArrayItem(gt_member(copy, "programs"), 0); program;
         program = program->next)
        cJSON_DeleteItemFromObjectCaseSensitive(program, "text");
    return copy;
}

static gt_status join(char path[static GT_PATH_SIZE], const char *folder, const char *file) {
    if (snprintf(path, GT_PATH_SIZE, "%s/%s", folder, file) >= GT_PATH_SIZE)
        return gt_fail(GT_INVALID, "the name of the folder %.60s... is too long", folder);
    return GT_OK;
}

/* The description comes last, so that it never names a file that is not there. */
static gt_status write_folder(const gt_arguments *arguments, const cJSON *document,
                              const char *folder) {
    char description[GT_PATH_SIZE];
    GT_TRY(join(description, folder, "kernels.json"));
    if (!gt_make_parents(description))
        return gt_fail(GT_IO_FAILED, "cannot make the folder %s: %s", folder, strerror(errno));
    GT_TRY(gt_output_check(description));
    GT_FOR_EACH (program, gt_member(document, "programs")) {
        char path[GT_PATH_SIZE];
        const char *text = gt_member_text(program, "text");
        GT_TRY(join(path, folder, gt_member_text(program, "file")));
        GT_TRY(gt_output_write(path, text, strlen(text), "", 0));
    }
    GT_TRY(gt_deliver_json(arguments, without_texts(document), description));
    if (gt_has_flag(arguments, "json"))
        return GT_OK;
    GT_FOR_EACH (plan, gt_member(document, "plans"))
        printf("%s: %s (%s)\n", gt_member_text(plan, "problem"), gt_member_text(plan, "variant"),
               gt_member_text(plan, "source"));
    printf("The kernels are in %s, and their launches in %s\n", folder, description);
    return GT_OK;
}

/* Programs define the same names, so in one file only one of them can count at a time. */
static gt_status print_as_one_file(const cJSON *document) {
    cJSON *bare = without_texts(document);
    char *description = cJSON_Print(bare);
    cJSON_Delete(bare);
    if (!description)
        return gt_out_of_memory();
    for (char *rest = description, *line; (line = strsep(&rest, "\n"));)
        printf("// %s\n", line);
    cJSON_free(description);
    puts("\n#ifndef GPUTUNE_PROGRAM\n#define GPUTUNE_PROGRAM 0\n#endif");
    int index = 0;
    GT_FOR_EACH (program, gt_member(document, "programs"))
        printf("\n#if GPUTUNE_PROGRAM == %d\n%s#endif\n", index++, gt_member_text(program, "text"));
    return GT_OK;
}

static gt_status write_workload(const gt_arguments *arguments, const gt_workload *workload) {
    const char *folder = gt_flag_value(arguments, "output");
    cJSON *document = gt_launches_create(&workload->device.info, NULL);
    gt_status status = describe(workload, document);
    if (status == GT_OK && !folder && gt_has_flag(arguments, "json"))
        return gt_deliver_json(arguments, document, NULL);
    if (status == GT_OK)
        status = folder ? write_folder(arguments, document, folder) : print_as_one_file(document);
    cJSON_Delete(document);
    return status;
}

static gt_status source(const gt_arguments *arguments) {
    return gt_with_workload(arguments,
                            gt_has_flag(arguments, "kernel") ? gt_write_header : write_workload);
}

static const gt_flag flags[] = {
    {"output", "DIR", "the folder to write to; without it, standard output"},
    GT_KERNEL_FLAG,
    GT_VARIANT_FLAG,
    GT_OBJECTIVE_FLAG,
    GT_WORKLOAD_FLAG,
    {0},
};

const gt_command gt_source_command = {
    .name = "source",
    .usage = "--op OP [--size SIZE]... [-o DIR] [FLAGS]",
    .summary = "Write what the library would pick as stand-alone kernels, with their launches.",
    .examples = "  gputune source --op matmul --size 1024 -o kernels\n"
                "  gputune source --kernel kernel.json -o tuned.h\n"
                "  gputune source --op conv2d --size 512x512 --filter 5x5 --json\n",
    .flags = flags,
    .takes_problem = true,
    .strides_count = true,
    .run = source,
};
