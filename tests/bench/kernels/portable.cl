/* What lets the benchmark's kernels compile as either CUDA or OpenCL. */
#ifdef __OPENCL_VERSION__
#define KERNEL kernel
#define GLOBAL global
#define SHARED local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ITEM_X (int)get_local_id(0)
#define ITEM_Y (int)get_local_id(1)
#define GROUP_X (int)get_group_id(0)
#define GROUP_Y (int)get_group_id(1)
#else
#define KERNEL extern "C" __global__
#define GLOBAL
#define SHARED __shared__
#define BARRIER() __syncthreads()
#define ITEM_X (int)threadIdx.x
#define ITEM_Y (int)threadIdx.y
#define GROUP_X (int)blockIdx.x
#define GROUP_Y (int)blockIdx.y
#endif
