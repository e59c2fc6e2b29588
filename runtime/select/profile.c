#include "profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Added to the distance of a problem with other options. */
#define OTHER_OPTIONS 0.25

typedef char line_text[GT_KEY_SIZE];

/* Copies the next line that is not a comment, or nothing of one too long. False at the end. */
static bool next_line(const char **text, line_text line) {
    while (**text) {
        const char *start = *text;
        size_t length = strcspn(start, "\r\n");
        *text += length + strspn(start + length, "\r\n");
        if (length == 0 || *start == '#')
            continue;
        length = length < sizeof(line_text) ? length : 0;
        memcpy(line, start, length);
        line[length] = '\0';
        return true;
    }
    return false;
}

static bool next_word(char **rest, const char **word) {
    const char *value;
    return gt_next_pair(rest, word, &value) && !value;
}

static bool next_number(char **rest, const char *name, int64_t *number) {
    const char *found;
    const char *value;
    return gt_next_pair(rest, &found, &value) && !strcmp(found, name) && value &&
           gt_parse_int(value, number);
}

/* 0 for the device's own model, more for its relatives, and infinity for any other. */
static double read_device(const char *text, const gt_device *device, gt_profile *profile) {
    const gt_caps *caps = &device->info.caps;
    line_text line;
    char *rest = line;
    const char *word;
    int64_t arch;
    int64_t units;
    if (!next_line(&text, line) || !next_word(&rest, &word) || strcmp(word, "device") != 0 ||
        !next_word(&rest, &word) || strcmp(word, device->backend->name) != 0 ||
        !next_number(&rest, "arch", &arch) || !next_number(&rest, "units", &units) || units < 1 ||
        units > INT32_MAX || arch != caps->arch)
        return INFINITY;
    *profile = (gt_profile){text, (int)units};
    if (!strcmp(rest, device->info.name))
        return 0;
    return arch == 0 ? INFINITY : 1.0 + abs(profile->compute_units - caps->compute_units);
}

bool gt_profile_find(const char *const *profiles, const gt_device *device, gt_profile *profile) {
    double least = INFINITY;
    for (; *profiles; profiles++) {
        gt_profile other = {0};
        double difference = read_device(*profiles, device, &other);
        if (difference < least) {
            least = difference;
            *profile = other;
        }
    }
    return isfinite(least);
}

/* Reads the indented lines at the start of `text`. Without a valid winner there are none. */
static void read_times(const char *text, gt_neighbour *neighbour, const gt_config *guess) {
    line_text line;
    while (next_line(&text, line) && *line == ' ') {
        char *rest = line;
        const char *time;
        const char *variant;
        int64_t nanoseconds;
        if (next_word(&rest, &time) && gt_parse_int(time, &nanoseconds) &&
            next_word(&rest, &variant))
            gt_neighbour_add(neighbour, variant, rest, (double)nanoseconds / 1e3, guess);
        if (neighbour->count == 0)
            return;
    }
}

/* What was measured on the problem itself, if the device has the profile's compute units. */
static gt_neighbour own_times(const gt_profile *profile, const gt_problem *problem,
                              const gt_caps *caps) {
    gt_neighbour own = {.problem = *problem, .caps = *caps};
    char key[GT_KEY_SIZE];
    line_text line;
    gt_problem_key(problem, key);
    for (const char *text = profile->rows;
         profile->compute_units == caps->compute_units && next_line(&text, line);)
        if (!strcmp(line, key)) {
            read_times(text, &own, NULL);
            break;
        }
    return own;
}

bool gt_profile_winner(const gt_profile *profile, const gt_problem *problem, const gt_caps *caps,
                       gt_config *winner) {
    gt_neighbour own = own_times(profile, problem, caps);
    *winner = own.timed[0].config;
    return own.count > 0;
}

double gt_profile_time(const gt_profile *profile, const gt_problem *problem, const gt_caps *caps,
                       const gt_config *config) {
    gt_neighbour own = own_times(profile, problem, caps);
    for (int i = 0; i < own.count; i++)
        if (gt_config_equal(&own.timed[i].config, config))
            return own.timed[i].time_us;
    return 0;
}

/* A hash of what each variant's first guess compiles to, with the options of one problem and, but
 * for those that the op has a default for, the sizes of another. */
static uint64_t kernels_of(const gt_problem *options, const gt_problem *sizes,
                           const gt_caps *caps) {
    const gt_op *op = options->op;
    gt_problem problem = *options;
    for (int i = 0; i < op->field_count; i++)
        if (op->fields[i].kind == GT_SIZE)
            problem.field[i] = sizes->field[i];
        else if (op->fields[i].kind == GT_STRIDE || op->fields[i].kind == GT_EPILOGUE)
            problem.field[i] = op->fields[i].initial;
    if (op->default_size)
        op->default_size(&problem, caps, 2);
    if (gt_problem_resolve(&problem) != GT_OK)
        return 0;
    uint64_t hash = 1;
    for (int v = 0; v < op->variant_count; v++) {
        gt_config config = {.variant = op->variants[v]};
        gt_recipe recipe;
        if (!gt_config_guess(&problem, caps, 0, &config) ||
            gt_config_build(&config, &problem, caps, &recipe))
            continue;
        hash = gt_hash(hash, &v, sizeof v);
        for (int p = 0; p < recipe.program_count; p++)
            for (int i = 0; i < recipe.programs[p].define_count; i++)
                hash = gt_hash(hash, &recipe.programs[p].defines[i].value, sizeof(int64_t));
    }
    return hash;
}

/* A grid cannot hold every set of options. It need not where two come to the same kernels, as
 * column-major and row-major products do. */
static double distance_to(const gt_neighbours *list, uint64_t kernels, gt_problem *stored) {
    const gt_problem *problem = list->problem;
    if (stored->op != problem->op || gt_problem_dtype(stored) != gt_problem_dtype(problem) ||
        gt_problem_resolve(stored) != GT_OK || stored->flops <= 0)
        return INFINITY;
    double distance = gt_shape_distance(problem, stored);
    if (isfinite(gt_problem_distance(problem, stored)))
        return distance;
    distance += OTHER_OPTIONS;
    return kernels && gt_neighbours_have_room(list, distance) &&
                   kernels_of(stored, problem, list->caps) == kernels
               ? distance
               : INFINITY;
}

void gt_profile_offer(const gt_profile *profile, gt_neighbours *list) {
    uint64_t kernels = kernels_of(list->problem, list->problem, list->caps);
    line_text line;
    for (const char *text = profile->rows; next_line(&text, line);) {
        gt_problem stored;
        if (*line == ' ' || gt_problem_from_key(&stored, line) != GT_OK)
            continue;
        double distance = distance_to(list, kernels, &stored);
        if (!gt_neighbours_have_room(list, distance))
            continue;
        gt_neighbour neighbour = {
            .problem = stored, .caps = *list->caps, .distance = distance, .shipped = true};
        neighbour.caps.compute_units = profile->compute_units;
        read_times(text, &neighbour, list->guess);
        gt_neighbours_offer(list, &neighbour);
    }
}

void gt_profile_write_device(FILE *out, const gt_device *device) {
    fprintf(out, "# Measured by gputune %s with driver %s and %s.\n", GT_VERSION,
            device->info.driver, device->compiler);
    fprintf(out, "device %s arch=%d units=%d %s\n", device->backend->name, device->info.caps.arch,
            device->info.caps.compute_units, device->info.name);
}

void gt_profile_write_problem(FILE *out, const gt_neighbour *measured) {
    char key[GT_KEY_SIZE];
    gt_problem_key(&measured->problem, key);
    fprintf(out, "%s\n", key);
    for (const gt_timed *timed = measured->timed; timed < measured->timed + measured->count;
         timed++) {
        char params[GT_PARAMS_SIZE];
        gt_config_text(&timed->config, params);
        fprintf(out, " %lld %s %s\n", llround(1e3 * timed->time_us), timed->config.variant->name,
                params);
    }
}
