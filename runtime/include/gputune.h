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
    GPUTUNE_DEVICE_FAILED = 7,
    GPUTUNE_IO_FAILED = 8, /* tuning could not write a file or start a worker */
    GPUTUNE_CANCELLED = 9  /* by the callback of gputune_tune */
} gputune_status;

/* Scalars have the problem's type, but are float for f16 and bf16. Complex is (real, imaginary). */
typedef enum gputune_dtype {
    GPUTUNE_F32 = 0,
    GPUTUNE_F64 = 1,
    GPUTUNE_I32 = 2,
    GPUTUNE_F16 = 3,
    GPUTUNE_BF16 = 4,
    GPUTUNE_C64 = 5,
    GPUTUNE_C128 = 6,
    /* Only an operand has one of these, as matmul's "a_dtype" and "b_dtype" choose. */
    GPUTUNE_E4M3 = 7,
    GPUTUNE_E5M2 = 8,
    GPUTUNE_I8 = 9,
    GPUTUNE_U8 = 10,
    GPUTUNE_BYTES = 255 /* an operand of your own kernel that has none of those types */
} gputune_dtype;
typedef enum gputune_layout { GPUTUNE_ROW_MAJOR = 0, GPUTUNE_COL_MAJOR = 1 } gputune_layout;
typedef enum gputune_transpose {
    GPUTUNE_NO_TRANS = 0,
    GPUTUNE_TRANS = 1,
    GPUTUNE_CONJ_TRANS = 2
} gputune_transpose;

typedef struct gputune_devices gputune_devices;
typedef struct gputune_context gputune_context;
typedef struct gputune_problem gputune_problem;
typedef struct gputune_plan gputune_plan;
typedef struct gputune_config gputune_config;
typedef struct gputune_recording gputune_recording;

/* Device memory. This layout is final. */
typedef struct gputune_buffer {
    void *handle;         /* a CUDA device pointer or a cl_mem */
    int64_t offset_bytes; /* where the operand starts */
    int64_t size_bytes;   /* of the whole buffer, which is then checked; 0 if unknown */
} gputune_buffer;

/* Enough room for any text that a call copies to the caller. */
enum { GPUTUNE_TEXT_SIZE = 1024 };

const char *gputune_version(void);

/* One line on this thread's latest failure. */
const char *gputune_last_error(void);

/* Sets that line, for a layer above the library that fails in the same way. */
void gputune_set_last_error(const char *message);

/* ---- Devices, as `gputune devices --json` lists them ---- */

/* With no device it succeeds, and the count is 0. Text lives as long as the list. */
gputune_status gputune_devices_list(gputune_devices **devices, int *count);

/* `name` is "id" (for gputune_open), "name", "backend", "type" ("cpu" or "gpu"), "driver" or
 * "compiler" ("" if there is none). */
gputune_status gputune_device_text(const gputune_devices *devices, int device, const char *name,
                                   const char **text);

/* `name` is "arch" (90 for sm_90; 0 under OpenCL), "units", "group_items", "shared_bytes",
 * "memory_bytes", "largest_buffer_bytes" or "f64". */
gputune_status gputune_device_get(const gputune_devices *devices, int device, const char *name,
                                  int64_t *value);

/* Why the backend, "cuda" or "opencl", has no device; "" if it has one. */
gputune_status gputune_devices_absent(const gputune_devices *devices, const char *backend,
                                      const char **reason);

void gputune_devices_destroy(gputune_devices *devices);

/* ---- Contexts ----
 *
 * Options: "db=FILE", "site_db=FILE" and "cache=FOLDER". An empty value turns that one off.
 * "shipped=no" leaves out the profiles that are built into the library.
 * "objective=energy" puts the winners of tuning for energy before those by time.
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

/* `name` is as for gputune_device_text, or one of the options "db", "site_db", "cache",
 * "shipped" and "objective". The "id" of an adopted OpenCL queue is "". The text lives as long as
 * the context. */
gputune_status gputune_context_text(const gputune_context *context, const char *name,
                                    const char **text);

/* Gives the CUcontext or cl_context, and the stream or queue that runs use by default. */
gputune_status gputune_context_handles(const gputune_context *context, void **native_context,
                                       void **stream);

/* Makes the one-call forms choose anew, with the winners and break-even sizes stored since. Plans,
 * captured graphs, and calls under way on other threads keep their kernels. */
gputune_status gputune_refresh(gputune_context *context);

/* ---- Device memory, for programs without a vendor's header ----
 *
 * `stream` is as for gputune_plan_run. */

/* The memory is not cleared. It belongs to the context, which frees what is left when it ends. */
gputune_status gputune_buffer_allocate(gputune_context *context, int64_t bytes,
                                       gputune_buffer *buffer);

/* Work that is already enqueued on the memory is safe. A null buffer is ignored. */
gputune_status gputune_buffer_free(gputune_context *context, gputune_buffer buffer);

/* These copy after the stream's earlier work, and return when they are done. They take any buffer
 * of the device. */
gputune_status gputune_buffer_write(gputune_context *context, gputune_buffer to, const void *from,
                                    int64_t bytes, void *stream);
gputune_status gputune_buffer_read(gputune_context *context, void *to, gputune_buffer from,
                                   int64_t bytes, void *stream);

/* Returns when the stream's work has ended, and reports a failure of that work. */
gputune_status gputune_wait(gputune_context *context, void *stream);

/* ---- Ops and their fields ----
 *
 * Ops, fields and variants are numbered from 0, in an order that may change between releases. Text
 * lives as long as the library. */

gputune_status gputune_op_count(int *count);
gputune_status gputune_op_name(int op, const char **name);

/* `name` is "fields", "scalars" or "variants": how many it has. */
gputune_status gputune_op_get(const char *op, const char *name, int64_t *value);
gputune_status gputune_variant_name(const char *op, int variant, const char **name);

/* `name` is "name", "help" or "kind": "size", "stride" (dense unless set), "switch", "choice",
 * "number", or "result" (which can only be read). */
gputune_status gputune_field_text(const char *op, int field, const char *name, const char **text);

/* `name` is "least", "most", "required", "has_default" or "default". */
gputune_status gputune_field_get(const char *op, int field, const char *name, int64_t *value);

/* Copies the name of a choice's value, which is from "least" to "most". */
gputune_status gputune_field_choice(const char *op, int field, int64_t value, char *text,
                                    int64_t size);

/* ---- Problems: an op and its named fields ---- */

gputune_status gputune_problem_create(gputune_problem **problem, const char *op);

/* A key, such as "matmul m=64 n=32 k=16 dtype=f16", names a problem in databases and reports. It
 * has no strides, so a problem that is made from one is dense. */
gputune_status gputune_problem_from_key(gputune_problem **problem, const char *key);
gputune_status gputune_problem_key(const gputune_problem *problem, char *key, int64_t size);

/* A kernel of your own, as a T1 file describes it: see docs/own-kernels.md. The second takes the
 * JSON itself, whose paths start from `folder` (NULL for the working one). The problem has the
 * file's size until "size" is set. The kernel stays in memory as an op, for the process's life. */
gputune_status gputune_problem_from_t1_file(gputune_problem **problem, const char *path);
gputune_status gputune_problem_from_t1(gputune_problem **problem, const char *text,
                                       const char *folder);

/* That JSON with the kernel and its headers in it, for another process to load; "" for a built-in
 * op. It lives as long as the library. */
gputune_status gputune_problem_t1(const gputune_problem *problem, const char **text);

/* A switch is 0 or 1. A choice is its place, from 0, in the list that `gputune tune --help` gives,
 * so this header's constants serve for "dtype", "border", "inverse" and matmul's "layout". */
gputune_status gputune_problem_set(gputune_problem *problem, const char *name, int64_t value);

/* Takes what the command line takes: ("dtype", "f64"), ("size", "64x32x16"). */
gputune_status gputune_problem_set_text(gputune_problem *problem, const char *name,
                                        const char *text);

/* These check the whole problem first, and give defaults and results too. */
gputune_status gputune_problem_get(const gputune_problem *problem, const char *name,
                                   int64_t *value);
gputune_status gputune_problem_operand_count(const gputune_problem *problem, int *count);
gputune_status gputune_problem_operand_bytes(const gputune_problem *problem, int operand,
                                             int64_t *bytes);
gputune_status gputune_operand_name(const gputune_problem *problem, int operand, const char **name);

/* `name` is "dtype", "element_bytes", "read", "written", or "extent_0" to "extent_3" or "stride_0"
 * to "stride_3": the operand as it lies in memory, in elements, with the innermost axis last. */
gputune_status gputune_operand_get(const gputune_problem *problem, int operand, const char *name,
                                   int64_t *value);

/* A run's scalars lie in this order, as the members of a structure would. */
gputune_status gputune_problem_scalar(const gputune_problem *problem, int scalar, const char **name,
                                      gputune_dtype *dtype);

void gputune_problem_destroy(gputune_problem *problem);

/* ---- Plans: choose and compile once, run many times ----
 *
 * Options: "variant=NAME"; with it, "params=block_m=64 block_n=..." for one exact configuration;
 * "compile=no" to use only kernels already loaded or cached; "max_workspace=BYTES";
 * "workspace=caller" if every run brings its own; "operands=aligned" if all are on 16 bytes. */

gputune_status gputune_plan_create(gputune_plan **plan, gputune_context *context,
                                   const gputune_problem *problem, const char *const *options);

/* Enqueues the work and returns. `operands` are in the op's order: A, B, C for matmul and X, W, Y
 * for conv2d, then any bias, then any residual; input and output for haar. `scalars` points to
 * alpha and beta in the problem's type, or is NULL for 1 and 0. `stream` is a CUstream (a
 * cudaStream_t), an in-order cl_command_queue, or NULL for the context's. */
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
 * The forms for device buffers enqueue and return; all but gputune_compute_with refuse a stream
 * that is being captured. The _host forms take plain arrays and return when the result is there.
 * With `plan_options`, the device computes whatever the context's "side", on a plan that is not
 * kept. */

gputune_status gputune_compute(gputune_context *context, const gputune_problem *problem,
                               const gputune_buffer *operands, int count, const void *scalars,
                               void *stream);
gputune_status gputune_compute_host(gputune_context *context, const gputune_problem *problem,
                                    void *const *operands, int count, const void *scalars,
                                    const char *const *plan_options);

/* The same as gputune_compute, with a 16-byte aligned workspace of the caller's (or NULL for the
 * context's). It takes the best kernels that fit in that, so under CUDA `size_bytes` must be set.
 * It may be captured in a graph, which the context and the workspace must then outlive. */
gputune_status gputune_compute_with(gputune_context *context, const gputune_problem *problem,
                                    const gputune_buffer *operands, int count, const void *scalars,
                                    void *stream, const gputune_buffer *workspace);

/* How much workspace the best kernels need. It compiles them, if need be. */
gputune_status gputune_compute_workspace_bytes(gputune_context *context,
                                               const gputune_problem *problem, int64_t *bytes);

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

/* Packs n x k weights for a "matmul" with "b_dtype" i4, on the host: from a byte for each code, 0
 * to 15, to n x k / 2 bytes. k is a multiple of 32. `packed` may be `codes`. */
gputune_status gputune_pack_i4(const uint8_t *codes, int64_t n, int64_t k, uint8_t *packed);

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

/* ---- Denoising ----
 *
 * The default method, on a dense height x width x channels picture in f32 or f64. `sigma` receives
 * the noise that was found: one value for 1 or 2 channels, and three for 3 or 4. The host form also
 * takes NULL there, and goes in tiles if the device has too little memory. A "denoise" problem has
 * the other options. */

gputune_status gputune_denoise(gputune_context *context, gputune_dtype dtype, int64_t height,
                               int64_t width, int channels, gputune_buffer input,
                               gputune_buffer output, gputune_buffer sigma, void *stream);
gputune_status gputune_denoise_host(gputune_context *context, gputune_dtype dtype, int64_t height,
                                    int64_t width, int channels, const void *input, void *output,
                                    void *sigma);

/* ---- Recording: which problems a context runs on its device, and how often ---- */

/* Starting sets every count to 0. Stopping keeps the counts. */
gputune_status gputune_record_start(gputune_context *context);
gputune_status gputune_record_stop(gputune_context *context);

/* Copies the counts so far. `count` receives how many problems there are. */
gputune_status gputune_recording_read(gputune_recording **recording, gputune_context *context,
                                      int *count);

/* The key lives as long as the recording. */
gputune_status gputune_recording_problem(const gputune_recording *recording, int problem,
                                         const char **key, int64_t *runs);

void gputune_recording_destroy(gputune_recording *recording);

/* ---- Configurations, for programs that launch kernels their own way ---- */

typedef enum gputune_argument_kind {
    GPUTUNE_ARG_INT32 = 0,   /* the value itself */
    GPUTUNE_ARG_INT64 = 1,   /* the value itself */
    GPUTUNE_ARG_ELEMENT = 2, /* the value, converted to the type of scalars */
    GPUTUNE_ARG_SCALAR = 3,  /* scalar number `value` of the run */
    GPUTUNE_ARG_OPERAND = 4, /* operand number `value`: a pointer, or a cl_mem and a byte offset */
    GPUTUNE_ARG_WORKSPACE = 5,  /* the workspace from byte `value` on, passed like an operand */
    GPUTUNE_ARG_TENSOR_MAP = 6, /* a CUtensorMap, as map number `value` describes it */
    /* Only your own kernels have these. Their operands come without offsets. */
    GPUTUNE_ARG_INT8 = 7,
    GPUTUNE_ARG_INT16 = 8,
    GPUTUNE_ARG_LOCAL = 9 /* `value` bytes of OpenCL's local memory */
} gputune_argument_kind;

typedef enum gputune_condition {
    GPUTUNE_ALWAYS = 0,
    GPUTUNE_IF_ALPHA = 1,   /* only when alpha is not 0 */
    GPUTUNE_IF_NO_ALPHA = 2 /* only when alpha is 0 */
} gputune_condition;

/* What a plan would run, with a plan's options. It compiles nothing. */
gputune_status gputune_lookup(gputune_config **config, gputune_context *context,
                              const gputune_problem *problem, const char *const *options);

/* `name` is "variant", "params", "problem" (the key) or "origin": "tuned", "unsearched",
 * "neighbour", "shipped", "heuristic" or "given". For your own kernel, "defines" gives its
 * parameters as lines of #define. Text lives as long as the configuration. */
gputune_status gputune_config_text(const gputune_config *config, const char *name,
                                   const char **text);

/* `name` is a parameter's, "launches", "workspace_bytes" or "alignment" (of operands, in bytes). */
gputune_status gputune_config_get(const gputune_config *config, const char *name, int64_t *value);

/* A parameter's value as the kernel's macro has it, so also a float or a string. */
gputune_status gputune_config_param(const gputune_config *config, const char *name,
                                    const char **text);

/* What tuning measured for this configuration on its problem and the context's model of device,
 * as the databases and profiles have it now; 0 if they have nothing. */
gputune_status gputune_stored_time(gputune_context *context, const gputune_config *config,
                                   double *microseconds);

/* `name` is "entry", "source", which includes no header, or "options" for its compiler, separated
 * by spaces. */
gputune_status gputune_launch_text(const gputune_config *config, int launch, const char *name,
                                   const char **text);

/* `name` is "groups", "group_items", "shared_bytes" (dynamic under CUDA, declared in the source
 * under OpenCL), "condition" or "arguments". By dimension, the first two are "grid_x" to "grid_z"
 * and "group_x" to "group_z". */
gputune_status gputune_launch_get(const gputune_config *config, int launch, const char *name,
                                  int64_t *value);
gputune_status gputune_launch_argument(const gputune_config *config, int launch, int argument,
                                       gputune_argument_kind *kind, int64_t *value);

/* A map is tiled, has three dimensions, and moves tiles of "box_lines" lines of 128 bytes with the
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
