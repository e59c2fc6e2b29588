/* Lets one kernel compile as OpenCL C 1.2 and as CUDA C++.
 *
 *   KERNEL(items, resident) name(INPUT(x), OUTPUT(y), long n) {
 *       BIND(x);
 *       BIND(y);
 *
 * `items` is the exact group size, and `resident` the number of groups that should fit on a CUDA
 * multiprocessor. OpenCL passes a buffer and a byte offset for each operand, which BIND joins. */
#pragma once

#ifdef __CUDACC__

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#define KERNEL(items, resident) extern "C" __global__ void __launch_bounds__(items, resident)
#define INLINE static __device__ __forceinline__
#define DO_NO_UNROLL NO_UNROLL do
#define GLOBAL
#define SHARED
#define SHARED_ARRAY(type, name, count) extern __shared__ __align__(16) type name[]
#define OUTPUT_OF(type, name) type *__restrict__ name
#define BIND(name)
#define ITEM ((int)threadIdx.x)
#define GROUP blockIdx.x
#define GROUPS gridDim.x
#define BARRIER() __syncthreads()
#define ATOMIC_MIN atomicMin
#define FLOAT_FROM_BITS __uint_as_float
#define BITS_OF_FLOAT __float_as_uint

#else

#if defined(IS_F64) || defined(IS_C128)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define KERNEL(items, resident) __kernel __attribute__((reqd_work_group_size(items, 1, 1))) void
/* Only compilers that are known to take them get the hints that Mesa's does not: forced inlining
 * makes it miscompile, and a pragma on a `do` loop makes it abort. */
#if defined(__NV_CL_C_VERSION) || defined(cl_nv_pragma_unroll) || defined(__NVPTX__) ||            \
    defined(POCL_DEVICE_ADDRESS_BITS)
#define INLINE static inline __attribute__((always_inline))
#define DO_NO_UNROLL NO_UNROLL do
#else
#define INLINE static inline
#define DO_NO_UNROLL do
#endif
#define GLOBAL __global
#define SHARED __local
#define SHARED_ARRAY(type, name, count) __local type name[count] __attribute__((aligned(64)))
#define OUTPUT_OF(type, name) __global type *restrict name, long name##_offset
#define BIND(name) name += (ulong)name##_offset / sizeof(*name)
#define ITEM ((int)get_local_id(0))
#define GROUP ((uint)get_group_id(0))
#define GROUPS ((uint)get_num_groups(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_MIN atomic_min
#define FLOAT_FROM_BITS as_float
#define BITS_OF_FLOAT as_uint

#endif

#define INPUT_OF(type, name) OUTPUT_OF(const type, name)
#define INPUT(name) INPUT_OF(E, name)
#define OUTPUT(name) OUTPUT_OF(E, name)
#define UNROLL _Pragma("unroll")
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)
#define NO_UNROLL _Pragma("unroll 1")
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

/* Programmatic dependent launch: from sm_90 on, a launch marked `is_dependent` may begin while the
 * kernel before it still runs, which hides its latency. Every item of its kernel must pass
 * GRID_DEPENDENCY_WAIT before it touches global memory or returns. After that,
 * GRID_DEPENDENCY_LAUNCH lets the next kernel begin without waiting for the end.
 *
 * The compiler takes a restricted input for constant, and so may move its loads above a wait. It
 * cannot move them above a return, though this one is never taken: our grids have one row. */
#if __CUDA_ARCH__ >= 900
INLINE bool grid_dependency_wait() {
    uint rows = gridDim.y;
    asm volatile("griddepcontrol.wait;" : "+r"(rows)::"memory");
    return rows == 1;
}
#define GRID_DEPENDENCY_WAIT()                                                                     \
    if (!grid_dependency_wait())                                                                   \
    return
/* In a large grid, each group's signal costs more than the overlap gains. */
#define GRID_DEPENDENCY_LAUNCH()                                                                   \
    if (GROUPS <= 1024)                                                                            \
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory")
#else
#define GRID_DEPENDENCY_WAIT()
#define GRID_DEPENDENCY_LAUNCH()
#endif
