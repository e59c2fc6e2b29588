/* An op for a test-only build of the program: a matmul whose quickest configurations are
 * all broken, each in its own way. Not for real GPUs, since some hang or crash. */
#include "matmul.h"

#include "sources.h"

#include <stdio.h>
#include <stdlib.h>

extern const gt_op gt_matmul;

/* NOTHING follows SOUND, whose right result it would inherit: any other fault ends the worker. */
static const char kernel[] =
    "enum { SOUND, NOTHING, ONE_NAN, ONE_WRONG, PAST_THE_END, IGNORES_BETA, HANGS, CRASHES };\n"
    "#if FAULT == 8\n"
    "#error this one does not compile\n"
    "#endif\n"
    "KERNEL(1, 1) faulty(OPERAND_PARAMETERS, OUTPUT_PARAMETERS) {\n"
    "    BIND_OPERANDS(0);\n"
    "    BIND_TARGET(corner, 0);\n"
    "    if (FAULT == IGNORES_BETA) corner.beta = 0;\n"
    "    volatile GLOBAL T *out = c;\n"
    "    for (volatile int i = 0; FAULT == HANGS || (FAULT == SOUND && i < 2000000); i++) {}\n"
    "    for (long i = 0; i < m * n && FAULT != NOTHING; i++) {\n"
    "        T sum = 0;\n"
    "        for (long d = 0; d < k; d++)\n"
    "            sum += A_AT(i / n, d) * B_AT(d, i % n);\n"
    "        store_result(moved(corner, i / n, i % n), &sum, 1);\n"
    "    }\n"
    "    if (FAULT == ONE_NAN) out[5] = __builtin_nanf(\"\");\n"
    "    if (FAULT == ONE_WRONG) out[5] += 0.001f;\n"
    "    if (FAULT == PAST_THE_END) out[(m - 1) * ldc + n] = 0;\n"
    "    if (FAULT == CRASHES) out[m << 55] = 0;\n"
    "}\n";

/* One more fault hangs the compiler: it includes $FAULTY_PIPE, a pipe that nothing writes to. */
enum { COMPILER_HANGS = 9 };
static char include_pipe[4096];

static const gt_param params[] = {GT_PARAM("fault", 0, 1, 2, 3, 4, 5, 6, 7, 8, COMPILER_HANGS)};
static const char *sources[16];
static const char *const hanging_sources[] = {include_pipe, NULL};

/* As if the kernel included product.cl. */
__attribute__((constructor)) static void list_sources(void) {
    int count = 0;
    for (; gt_source_gemm_product[count]; count++)
        sources[count] = gt_source_gemm_product[count];
    sources[count] = kernel;
}

static bool gpu_is_fake(void) {
    return getenv("FAULTY_GPU_IS_FAKE") != NULL;
}

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    (void)problem, (void)caps;
    values[0] = number;
    return number < params[0].count;
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    if (!caps->is_cpu && !gpu_is_fake())
        return "faults are not provoked on real GPUs";
    const char *pipe = getenv("FAULTY_PIPE");
    if (values[0] == COMPILER_HANGS && !pipe)
        return "there is no pipe to include";
    snprintf(include_pipe, sizeof include_pipe, "#include \"%s\"\n", pipe ? pipe : "");
    gt_product product = gt_matmul_product(problem);
    gt_product_add_program(recipe, &product, &product.c,
                           values[0] == COMPILER_HANGS ? hanging_sources : sources);
    gt_define_params(recipe, params, 1, values);
    gt_launch *launch = gt_product_add_launch(recipe, &product, "faulty", 1, 1);
    gt_product_add_operands(launch, &product);
    gt_product_add_output(launch, &product, &product.c);
    return NULL;
}

/* Before main, so in the workers too. */
__attribute__((constructor)) static void replace_matmul(void) {
    static gt_variant faulty = {"faulty", GT_FOR_CPUS, sources, params, 1, suggest, build};
    static const gt_variant *const variants[] = {&faulty};
    static gt_op op;
    if (gpu_is_fake())
        faulty.kind = GT_FOR_GPUS;
    op = gt_matmul;
    op.variants = variants;
    op.variant_count = 1;
    if (gt_op_register(&op) != GT_OK)
        abort();
}
