/*     time = launches + serial traffic + soft maximum of (time per flop * work, input traffic)
 *
 * A measurement gives the one unknown, the kernel's time per flop. */
#include "cost.h"

#include <math.h>
#include <string.h>

/* The work-items that a GPU's compute unit needs to hide its latencies. */
#define ITEMS_TO_FILL 256.0

/* Where traffic explains a whole time, the arithmetic is still taken to be this part of it. */
#define LEAST_ARITHMETIC 0.3

/* How much faster than was thought a device's launches and memory may be. */
#define FASTER 3.0

/* Enough to make the tiles along one dimension nearly all whole. */
enum { STRETCH = 64 };

gt_speeds gt_typical_speeds(const gt_caps *caps) {
    return (gt_speeds){.launch_us = caps->is_cpu    ? 15
                                    : caps->is_cuda ? 2
                                                    : 4,
                       .bytes_per_us = caps->compute_units * (caps->is_cpu ? 8e3 : 25e3)};
}

int64_t gt_tile_count(const gt_recipe *recipe) {
    if (recipe->launch_count == 0)
        return 1;
    return gt_max(1, recipe->tiles ? recipe->tiles
                                   : gt_launch_groups(&recipe->launches[recipe->main_launch]));
}

static bool is_defined(const gt_recipe *recipe, const char *name) {
    for (int p = 0; p < recipe->program_count; p++)
        for (int i = 0; i < recipe->programs[p].define_count; i++)
            if (!strcasecmp(recipe->programs[p].defines[i].name, name))
                return true;
    return false;
}

unsigned gt_launch_params(const gt_config *config, const gt_recipe *recipe) {
    unsigned mask = 0;
    for (int i = 0; i < config->variant->param_count; i++)
        mask |= (unsigned)!is_defined(recipe, config->variant->params[i].name) << i;
    return mask;
}

static double output_count(const gt_problem *problem) {
    return (double)gt_operand_elements(&problem->operand[problem->output]);
}

/* 0 if the configuration is refused. */
static double outputs_per_tile(const gt_config *config, const gt_problem *problem,
                               const gt_caps *caps) {
    gt_recipe recipe;
    if (gt_config_build(config, problem, caps, &recipe))
        return 0;
    return output_count(problem) / (double)gt_tile_count(&recipe);
}

/* Recipes do not say how large a tile is. But stretching a dimension that is cut into tiles raises
 * the outputs per tile by just what its last tile wasted. A stretch that helped stays, since
 * tiles may run across several dimensions at once. */
double gt_padding(const gt_config *config, unsigned launch_params, const gt_problem *problem,
                  const gt_caps *caps) {
    if (caps->is_cpu)
        return 1;              /* its loops stop at the edge */
    gt_config plain = *config; /* a split of the work may be refused for a larger problem */
    for (int i = 0; i < config->variant->param_count; i++)
        if (launch_params >> i & 1)
            plain.params[i] = config->variant->params[i].values[0];
    double own = outputs_per_tile(&plain, problem, caps);
    double fullest = own;
    gt_problem full = *problem;
    for (int i = 0; own > 0 && i < problem->op->field_count; i++) {
        if (problem->op->fields[i].kind != GT_SIZE ||
            problem->field[i] > problem->op->fields[i].most / STRETCH)
            continue;
        gt_problem stretched = full;
        gt_problem_make_dense(&stretched);
        stretched.field[i] *= STRETCH;
        if (gt_problem_resolve(&stretched) != GT_OK ||
            output_count(&stretched) <= output_count(&full))
            continue;
        double each = outputs_per_tile(&plain, &stretched, caps);
        if (each > fullest) {
            fullest = each;
            full = stretched;
        }
    }
    return own > 0 ? fullest / own : 1;
}

bool gt_cost_of(const gt_config *config, const gt_problem *problem, const gt_caps *caps,
                double padding, gt_cost *cost) {
    gt_recipe recipe;
    if (gt_config_build(config, problem, caps, &recipe) || recipe.launch_count == 0)
        return false;
    const gt_launch *launch = &recipe.launches[recipe.main_launch];
    int64_t tiles = gt_tile_count(&recipe);
    double waves = (double)gt_ceil_div(tiles, caps->compute_units);
    double items = (double)(gt_ceil_div(gt_launch_groups(launch), caps->compute_units) *
                            gt_launch_group_items(launch));
    double waiting = caps->is_cpu || items >= ITEMS_TO_FILL ? 1 : sqrt(ITEMS_TO_FILL / items);
    double output_bytes = output_count(problem) * gt_element_bytes(problem);
    *cost = (gt_cost){.serial_bytes = output_bytes + 2 * (double)recipe.workspace_bytes,
                      .input_bytes = problem->bytes - output_bytes,
                      .work = waves * waiting * padding * problem->flops / (double)tiles};
    for (int i = 0; i < recipe.launch_count; i++)
        cost->launches += recipe.launches[i].condition != GT_IF_NO_ALPHA;
    return true;
}

static double serial_us(const gt_cost *cost, const gt_speeds *speeds) {
    return cost->launches * speeds->launch_us + cost->serial_bytes / speeds->bytes_per_us;
}

static double total_us(const gt_cost *cost, double us_per_flop, const gt_speeds *speeds) {
    return serial_us(cost, speeds) +
           hypot(us_per_flop * cost->work, cost->input_bytes / speeds->bytes_per_us);
}

static double extrapolate(const gt_cost *from, double time_us, const gt_cost *to,
                          const gt_speeds *speeds) {
    double input_us = from->input_bytes / speeds->bytes_per_us;
    double rest = fmax(input_us, time_us - serial_us(from, speeds));
    double us_per_flop =
        fmax(LEAST_ARITHMETIC * time_us, sqrt(rest * rest - input_us * input_us)) / from->work;
    return time_us * total_us(to, us_per_flop, speeds) / total_us(from, us_per_flop, speeds);
}

/* A time that traffic and launches can explain hides the speed: the kernel may as well be slow, on
 * a faster device. The worse of the two readings counts. */
double gt_extrapolate_time(const gt_cost *from, double time_us, const gt_cost *to,
                           const gt_speeds *speeds) {
    gt_speeds faster = {speeds->launch_us / FASTER, speeds->bytes_per_us * FASTER};
    return fmax(extrapolate(from, time_us, to, speeds), extrapolate(from, time_us, to, &faster));
}
