/* libgputune: run tuned GPU kernels. C99 and C++. docs/library.md is the guide.
 *
 * Every call that can fail returns a status and leaves a message for gputune_last_error().
 * Contexts, plans and configurations may be shared between threads. Handles may be destroyed in any
 * order, and destroying NULL does nothing. Options are a NULL-terminated array of "name=value"
 * strings, or NULL for none. */
#ifndef GPUTUNE_H
#define GPUTUNE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef enum gputune_status {
    GPUTUNE_OK = 0,
    GPUTUNE_INVALID = 1,     /* an argument is wrong */
    GPUTUNE_UNSUPPORTED = 2, /* a valid request that this device or situation cannot serve */
    GPUTUNE_NO_DEVICE = 3,
    GPUTUNE_NO_MEMORY = 4, /* on the host or on the device */
    GPUTUNE_COMPILE_FAILED = 5,
    GPUTUNE_NOT_COMPILED = 6, /* with "compile=no", no kernel was ready */
    GPUTUNE_DEVICE_FAILED = 7
} gputune_status;

/* Scalars have the problem's type, but are float for f16 and bf16. Complex is (real, imaginary). */
typedef enum gputune_dtype {
    GPUTUNE_F32 = 0,
    GPUTUNE_F64 = 1,
    GPUTUNE_I32 = 2,
    GPUTUNE_F16 = 3,
    GPUTUNE_BF16 = 4,
    GPUTUNE_C64 = 5,
    GPUTUNE_C128 = 6
} gputune_dtype;
typedef enum gputune_layout { GPUTUNE_ROW_MAJOR = 0, GPUTUNE_COL_MAJOR = 1 } gputune_layout;
typedef enum gputune_transpose {
    GPUTUNE_NO_TRANS = 0,
    GPUTUNE_TRANS = 1,
    GPUTUNE_CONJ_TRANS = 2
} gputune_transpose;

typedef struct gputune_context gputune_context;
typedef struct gputune_problem gputune_problem;
typedef struct gputune_plan gputune_plan;
typedef struct gputune_config gputune_config;

/* Device memory. This layout is final. */
typedef struct gputune_buffer {
    void *handle;         /* a CUDA device pointer or a cl_mem */
    int64_t offset_bytes; /* where the operand starts */
    int64_t size_bytes;   /* of the whole buffer, which is then checked; 0 if unknown */
} gputune_buffer;

const char *gputune_version(void);

/* One line on this thread's latest failure. */
const char *gputune_last_error(void);

/* ---- Contexts ----
 *
 * Options: "db=FILE", "site_db=FILE" and "cache=FOLDER". An empty value turns that one off.
 * "shipped=no" leaves out the profiles that are built into the library.
 * For calls on host arrays: "side=host" or "side=device" in place of the stored break-even sizes,
 * and "pinned=no" to pin no memory. */

/* `device` is an index as `gputune devices` lists them, "cuda:N", "opencl:N" or a part of a name.
 * NULL means $GPUTUNE_DEVICE, or else "0". CUDA devices use their primary context. */
gputune_status gputune_open(gputune_context **context, const char *device,
                            const char *const *options);

/* Works in the caller's CUcontext (NULL for the current one), which must outlive what is made. */
gputune_status gputune_open_cuda(gputune_context **context, void *cuda_context,
                                 const char *const *options);

/* Works on the device and in the context of the caller's in-order cl_command_queue. */
gputune_status gputune_open_opencl(gputune_context **context, void *queue,
                                   const char *const *options);

void gputune_close(gputune_context *context);

/* `name` is "name", "backend", "driver" or "compiler". The text lives as long as the context. */
gputune_status gputune_context_text(const gputune_context *context, const char *name,
                                    const char **text);

/* Gives the CUcontext or cl_context, and the stream or queue that runs use by default. */
gputune_status gputune_context_handles(const gputune_context *context, void **native_context,
                                       void **stream);

/* ---- Problems: an op and its named fields ---- */

gputune_status gputune_problem_create(gputune_problem **problem, const char *op);

/* A switch is 0 or 1. A choice is its place, from 0, in the list that `gputune tune --help` gives,
 * so this header's constants serve for "dtype", "border", "inverse" and matmul's "layout". */
gputune_status gputune_problem_set(gputune_problem *problem, const char *name, int64_t value);

/* Takes what the command line takes: ("dtype", "f64"), ("size", "64x32x16"). */
gputune_status gputune_problem_set_text(gputune_problem *problem, const char *name,
                                        const char *text);

/* These two check the whole problem first, and give defaults and results too. */
gputune_status gputune_problem_get(const gputune_problem *problem, const char *name,
                                   int64_t *value);
gputune_status gputune_problem_operand_bytes(const gputune_problem *problem, int operand,
                                             int64_t *bytes);

void gputune_problem_destroy(gputune_problem *problem);

/* ---- Plans: choose and compile once, run many times ----
 *
 * Options: "variant=NAME"; with it, "params=block_m=64 block_n=..." for one exact configuration;
 * "compile=no" to use only kernels already loaded or cached; "max_workspace=BYTES". */

gputune_status gputune_plan_create(gputune_plan **plan, gputune_context *context,
                                   const gputune_problem *problem, const char *const *options);

/* Enqueues the work and returns. `operands` are in the op's order: A, B, C for matmul and X, W, Y
 * for conv2d, then any bias; input and output for haar. `scalars` points to alpha and beta in the
 * problem's type, or is NULL for 1 and 0. `stream` is a CUstream (a cudaStream_t), an in-order
 * cl_command_queue, or NULL for the context's. */
gputune_status gputune_plan_run(gputune_plan *plan, const gputune_buffer *operands, int count,
                                const void *scalars, void *stream);

/* The same, with a 16-byte aligned workspace of the caller's (or NULL), which lets runs overlap or
 * be captured in a CUDA graph. Under OpenCL, `event` (or NULL) receives a cl_event to release. */
gputune_status gputune_plan_run_with(gputune_plan *plan, const gputune_buffer *operands, int count,
                                     const void *scalars, void *stream,
                                     const gputune_buffer *workspace, void **event);

gputune_status gputune_plan_workspace_bytes(const gputune_plan *plan, int64_t *bytes);

/* What the plan runs. The configuration belongs to the plan. */
gputune_status gputune_plan_config(const gputune_plan *plan, const gputune_config **config);

/* A graph that captured the plan must be destroyed first. */
void gputune_plan_destroy(gputune_plan *plan);

/* ---- One call, over a bounded cache of plans ----
 *
 * The forms for device buffers enqueue and return; they refuse a stream that is being captured.
 * The _host forms take plain arrays and return when the result is there. With `plan_options`, the
 * device computes whatever the context's "side", on a plan that is not kept. */

gputune_status gputune_compute(gputune_context *context, const gputune_problem *problem,
                               const gputune_buffer *operands, int count, const void *scalars,
                               void *stream);
gputune_status gputune_compute_host(gputune_context *context, const gputune_problem *problem,
                                    void *const *operands, int count, const void *scalars,
                                    const char *const *plan_options);

/* C = alpha op(A) op(B) + beta C, as in the BLAS. `alpha` and `beta` point to values of `dtype`. */
gputune_status gputune_gemm(gputune_context *context, gputune_dtype dtype, gputune_layout layout,
                            gputune_transpose trans_a, gputune_transpose trans_b, int64_t m,
                            int64_t n, int64_t k, const void *alpha, gputune_buffer a, int64_t lda,
                            gputune_buffer b, int64_t ldb, const void *beta, gputune_buffer c,
                            int64_t ldc, void *stream);
gputune_status gputune_gemm_host(gputune_context *context, gputune_dtype dtype,
                                 gputune_layout layout, gputune_transpose trans_a,
                                 gputune_transpose trans_b, int64_t m, int64_t n, int64_t k,
                                 const void *alpha, const void *a, int64_t lda, const void *b,
                                 int64_t ldb, const void *beta, void *c, int64_t ldc);

/* With a border, Y is as large as X. With none, Y is filter_height - 1 rows and filter_width - 1
 * columns smaller. The others are numpy.pad's "constant", "edge", "reflect" and "symmetric", and
 * are also the values of a "conv2d" problem's "border". */
typedef enum gputune_border {
    GPUTUNE_BORDER_NONE = -1,
    GPUTUNE_BORDER_ZERO = 0,
    GPUTUNE_BORDER_EDGE = 1,
    GPUTUNE_BORDER_REFLECT = 2,
    GPUTUNE_BORDER_SYMMETRIC = 3
} gputune_border;

/* Y = the cross-correlation of one image X with one dense filter W. Pitches count elements. For
 * strides, channels and the rest, make a "conv2d" problem, whose operands are X, W and Y. */
gputune_status gputune_conv2d(gputune_context *context, gputune_dtype dtype, gputune_border border,
                              int64_t height, int64_t width, int64_t filter_height,
                              int64_t filter_width, gputune_buffer x, int64_t x_pitch,
                              gputune_buffer w, gputune_buffer y, int64_t y_pitch, void *stream);
gputune_status gputune_conv2d_host(gputune_context *context, gputune_dtype dtype,
                                   gputune_border border, int64_t height, int64_t width,
                                   int64_t filter_height, int64_t filter_width, const void *x,
                                   int64_t x_pitch, const void *w, void *y, int64_t y_pitch);

/* ---- Haar wavelets ----
 *
 * The one-call forms are orthonormal and packed, on dense rows; a height of 1 makes them 1-D. In
 * both directions `height` and `width` are the signal's. A "haar" problem has the other options. */

enum { GPUTUNE_ALL_LEVELS = -1 };
typedef enum gputune_direction { GPUTUNE_FORWARD = 0, GPUTUNE_INVERSE = 1 } gputune_direction;

gputune_status gputune_haar(gputune_context *context, gputune_dtype dtype,
                            gputune_direction direction, int64_t height, int64_t width, int levels,
                            gputune_buffer input, gputune_buffer output, void *stream);
gputune_status gputune_haar_host(gputune_context *context, gputune_dtype dtype,
                                 gputune_direction direction, int64_t height, int64_t width,
                                 int levels, const void *input, void *output);

/* The shape of their coefficients, which is larger than the signal's after an odd length. */
gputune_status gputune_haar_shape(int64_t height, int64_t width, int levels,
                                  int64_t *coefficient_height, int64_t *coefficient_width);

/* Element (r, c) of a band is in row `row + r * step` and column `column + c * step` of the
 * coefficients. This layout is final. */
typedef struct gputune_band {
    int64_t row, column, height, width, step;
} gputune_band;

/* Level 1 is the finest. `name` is a key of pywt.wavedecn: "ad", "da" or "dd", or "d" in 1-D, and
 * "aa" or "a" for the averages, which only the deepest level has. */
gputune_status gputune_haar_band(const gputune_problem *problem, int level, const char *name,
                                 gputune_band *band);

/* ---- Configurations, for programs that launch kernels their own way ---- */

typedef enum gputune_argument_kind {
    GPUTUNE_ARG_INT32 = 0,   /* the value itself */
    GPUTUNE_ARG_INT64 = 1,   /* the value itself */
    GPUTUNE_ARG_ELEMENT = 2, /* the value, converted to the type of scalars */
    GPUTUNE_ARG_SCALAR = 3,  /* scalar number `value` of the run */
    GPUTUNE_ARG_OPERAND = 4, /* operand number `value`: a pointer, or a cl_mem and a byte offset */
    GPUTUNE_ARG_WORKSPACE = 5, /* the workspace from byte `value` on, passed like an operand */
    GPUTUNE_ARG_TENSOR_MAP = 6 /* a CUtensorMap, as map number `value` describes it */
} gputune_argument_kind;

typedef enum gputune_condition {
    GPUTUNE_ALWAYS = 0,
    GPUTUNE_IF_ALPHA = 1,   /* only when alpha is not 0 */
    GPUTUNE_IF_NO_ALPHA = 2 /* only when alpha is 0 */
} gputune_condition;

/* What a plan would run, with a plan's options. It compiles nothing. */
gputune_status gputune_lookup(gputune_config **config, gputune_context *context,
                              const gputune_problem *problem, const char *const *options);

/* `name` is "variant", "params", "problem" (the key) or "origin": "tuned", "neighbour", "shipped",
 * "heuristic" or "given". Text lives as long as the configuration. */
gputune_status gputune_config_text(const gputune_config *config, const char *name,
                                   const char **text);

/* `name` is a parameter's, "launches", "workspace_bytes" or "alignment" (of operands, in bytes). */
gputune_status gputune_config_get(const gputune_config *config, const char *name, int64_t *value);

/* `name` is "entry", "source", which includes no header, or "options" for its compiler, parted by
 * spaces. */
gputune_status gputune_launch_text(const gputune_config *config, int launch, const char *name,
                                   const char **text);

/* `name` is "groups", "group_items", "shared_bytes" (dynamic under CUDA, declared in the source
 * under OpenCL), "condition" or "arguments". */
gputune_status gputune_launch_get(const gputune_config *config, int launch, const char *name,
                                  int64_t *value);
gputune_status gputune_launch_argument(const gputune_config *config, int launch, int argument,
                                       gputune_argument_kind *kind, int64_t *value);

/* A map is tiled, has three dimensions, and moves boxes of "box_lines" lines of 128 bytes with the
 * 128-byte swizzle. `name` is that, "start_kind" and "start" (its memory, as for an argument),
 * "element_bytes", "tf32", "extent_0" to "extent_2", or "stride_1" or "stride_2" (in bytes). */
gputune_status gputune_tensor_map_get(const gputune_config *config, int map, const char *name,
                                      int64_t *value);

void gputune_config_destroy(gputune_config *config);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
