/* Lets one kernel compile as OpenCL C 1.2 and as CUDA C++, in the type chosen by IS_F32, IS_F64 or
 * IS_I32.
 *
 *   KERNEL(items, resident) name(INPUT(x), OUTPUT(y), long n) {
 *       BIND(x);
 *       BIND(y);
 *
 * `items` is the exact group size, and `resident` the number of groups that should fit on a CUDA
 * multiprocessor. OpenCL passes a buffer and a byte offset for each operand, which BIND joins. */

#ifdef __CUDACC__

typedef unsigned int uint;
typedef unsigned long ulong;
#define KERNEL(items, resident) extern "C" __global__ void __launch_bounds__(items, resident)
#define INLINE static __device__ __forceinline__
#define GLOBAL
#define SHARED
#define SHARED_ARRAY(type, name, count) extern __shared__ __align__(16) type name[]
#define INPUT(name) const T *__restrict__ name
#define OUTPUT(name) T *__restrict__ name
#define BIND(name)
#define ITEM ((int)threadIdx.x)
#define GROUP blockIdx.x
#define GROUPS gridDim.x
#define BARRIER() __syncthreads()
#define ATOMIC_MIN atomicMin

#else

#ifdef IS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define KERNEL(items, resident) __kernel __attribute__((reqd_work_group_size(items, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define SHARED __local
#define SHARED_ARRAY(type, name, count) __local type name[count] __attribute__((aligned(64)))
#define INPUT(name) __global const T *restrict name, long name##_offset
#define OUTPUT(name) __global T *restrict name, long name##_offset
#define BIND(name) name += (ulong)name##_offset / sizeof(T)
#define ITEM ((int)get_local_id(0))
#define GROUP ((uint)get_group_id(0))
#define GROUPS ((uint)get_num_groups(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_MIN atomic_min

#endif

#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

/* T is the element and VECTOR is VEC of them, 16 bytes. i32 is unsigned, so that it wraps. */
#if defined(IS_F32)
#define SCALAR_NAME float
#define VEC 4
#elif defined(IS_F64)
#define SCALAR_NAME double
#define VEC 2
#else
#define SCALAR_NAME uint
#define VEC 4
#endif
typedef SCALAR_NAME T;
typedef PASTE(SCALAR_NAME, VEC) VECTOR;

INLINE void unpack(T *to, VECTOR from) {
    to[0] = from.x;
    to[1] = from.y;
#if VEC == 4
    to[2] = from.z;
    to[3] = from.w;
#endif
}

INLINE VECTOR pack(const T *from) {
    VECTOR to;
    to.x = from[0];
    to.y = from[1];
#if VEC == 4
    to.z = from[2];
    to.w = from[3];
#endif
    return to;
}

/* Moves `width` elements, 1 or VEC, between memory and private variables in one access. */
#define DEFINE_ACCESS(space, SPACE)                                                                \
    INLINE void load_##space(T *to, SPACE const T *from, int width) {                              \
        if (width == 1)                                                                            \
            *to = *from;                                                                           \
        else                                                                                       \
            unpack(to, *(SPACE const VECTOR *)from);                                               \
    }                                                                                              \
    INLINE void store_##space(SPACE T *to, const T *from, int width) {                             \
        if (width == 1)                                                                            \
            *to = *from;                                                                           \
        else                                                                                       \
            *(SPACE VECTOR *)to = pack(from);                                                      \
    }
DEFINE_ACCESS(global, GLOBAL)
DEFINE_ACCESS(shared, SHARED)
