/* What NVRTC gives a kernel without an #include. The asm statements here are rewritten like a
 * kernel's own. Threads change only inside those, so a plain update is atomic. */
#include "../module.h"

/* The type in which an asm statement sees an operand. */
template <class V> V fake_decay(V);

extern "C" {
__attribute__((visibility("default"))) fake_machine fake_link;
}

/* ---- Calling a kernel with an array of arguments ---- */

template <int... i> struct fake_indices {};
template <int n, int... i> struct fake_count : fake_count<n - 1, n - 1, i...> {};
template <int... i> struct fake_count<0, i...> : fake_indices<i...> {};

template <auto kernel> struct fake_entry;
template <class... Parameter, void (*kernel)(Parameter...)> struct fake_entry<kernel> {
    static constexpr int count = sizeof...(Parameter);
    static constexpr unsigned bytes[] = {sizeof(Parameter)..., 0};

    template <int... i> static void spread(void *const *arguments, fake_indices<i...>) {
        kernel(*(Parameter *)arguments[i]...);
    }

    static void call(void *const *arguments) {
        spread(arguments, fake_count<count>());
    }
};

/* ---- Qualifiers, types and indices ---- */

#define __device__
#define __host__
#define __constant__ __attribute__((visibility("default")))
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))

#define threadIdx ((*fake_link.running)->thread)
#define blockIdx ((*fake_link.running)->block)
#define blockDim ((*fake_link.running)->block_size)
#define gridDim ((*fake_link.running)->grid_size)

typedef unsigned long size_t;
constexpr int warpSize = 32;

#define FAKE_VECTORS(name, type)                                                                   \
    struct __align__(2 * sizeof(type)) name##2 {                                                   \
        type x, y;                                                                                 \
    };                                                                                             \
    struct __align__(sizeof(type) < 4 ? 4 * sizeof(type) : 16) name##4 {                           \
        type x, y, z, w;                                                                           \
    };                                                                                             \
    inline name##2 make_##name##2(type x, type y) {                                                \
        return {x, y};                                                                             \
    }                                                                                              \
    inline name##4 make_##name##4(type x, type y, type z, type w) {                                \
        return {x, y, z, w};                                                                       \
    }
FAKE_VECTORS(uchar, unsigned char)
FAKE_VECTORS(short, short)
FAKE_VECTORS(ushort, unsigned short)
FAKE_VECTORS(int, int)
FAKE_VECTORS(uint, unsigned)
FAKE_VECTORS(ulong, unsigned long)
FAKE_VECTORS(ulonglong, unsigned long long)
FAKE_VECTORS(float, float)
FAKE_VECTORS(double, double)

/* ---- Memory ---- */

#define memcpy __builtin_memcpy
#define memset __builtin_memset
extern "C" int printf(const char *, ...);

inline size_t __cvta_generic_to_shared(const void *pointer) {
    const fake_place *place = *fake_link.running;
    return (const char *)pointer - place->shared + place->shared_address;
}

#define FAKE_LOAD(name)                                                                            \
    template <class V> V name(const V *from) {                                                     \
        return *from;                                                                              \
    }
FAKE_LOAD(__ldg)
FAKE_LOAD(__ldca)
FAKE_LOAD(__ldcg)
FAKE_LOAD(__ldcs)

#define FAKE_STORE(name)                                                                           \
    template <class V> void name(V *to, V value) {                                                 \
        *to = value;                                                                               \
    }
FAKE_STORE(__stwb)
FAKE_STORE(__stcg)
FAKE_STORE(__stcs)

#define FAKE_ATOMIC(name, result)                                                                  \
    template <class V, class W> V name(V *at, W given) {                                           \
        V old = *at, value = given;                                                                \
        *at = result;                                                                              \
        return old;                                                                                \
    }
FAKE_ATOMIC(atomicAdd, old + value)
FAKE_ATOMIC(atomicMin, value < old ? value : old)
FAKE_ATOMIC(atomicMax, value > old ? value : old)
FAKE_ATOMIC(atomicOr, old | value)
FAKE_ATOMIC(atomicAnd, old &value)
FAKE_ATOMIC(atomicExch, value)

inline void __threadfence() {}
inline void __threadfence_block() {}

/* ---- Threads together. Some are macros, so that a fault names the kernel's line ---- */

#define __syncthreads() asm volatile("bar.sync 0;")
#define __trap() asm volatile("trap;")

inline void __syncwarp(unsigned mask = ~0U) {
    asm volatile("bar.warp.sync %0;" ::"r"(mask));
}

inline int __syncthreads_count(int vote) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; bar.red.popc.u32 %0, 0, p; }" : "+r"(vote));
    return vote;
}

inline int __syncthreads_or(int vote) {
    return __syncthreads_count(vote) != 0;
}

inline int __syncthreads_and(int vote) {
    return __syncthreads_count(!vote) == 0;
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; vote.sync.ballot.b32 %0, p, %1; }"
                 : "+r"(vote)
                 : "r"(mask));
    return vote;
}

inline int __any_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, vote) != 0;
}

inline int __all_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, !vote) == 0;
}

#define FAKE_SHUFFLE(name, mode, clamp)                                                            \
    template <class V> auto name(unsigned mask, V given, int lane, int width = warpSize) {         \
        auto value = +given;                                                                       \
        for (size_t i = 0; i < sizeof value / 4; i++)                                              \
            asm volatile("shfl.sync." mode ".b32 %0, %0, %1, %2, %3;"                              \
                         : "+r"(((unsigned *)&value)[i])                                           \
                         : "r"(lane), "r"((warpSize - width) << 8 | clamp), "r"(mask));            \
        return value;                                                                              \
    }
FAKE_SHUFFLE(__shfl_sync, "idx", 31)
FAKE_SHUFFLE(__shfl_xor_sync, "bfly", 31)
FAKE_SHUFFLE(__shfl_down_sync, "down", 31)
FAKE_SHUFFLE(__shfl_up_sync, "up", 0)

/* ---- Arithmetic ---- */

#define FAKE_FUNCTION(result, name, parameters, value)                                             \
    inline result name parameters {                                                                \
        return value;                                                                              \
    }
#define FAKE_MATH(name, parameters, arguments)                                                     \
    FAKE_FUNCTION(double, name, parameters(double), __builtin_##name arguments)                    \
    FAKE_FUNCTION(float, name, parameters(float), __builtin_##name##f arguments)                   \
    FAKE_FUNCTION(float, name##f, parameters(float), __builtin_##name##f arguments)
#define FAKE_ONE(type) (type x)
#define FAKE_TWO(type) (type x, type y)
#define FAKE_THREE(type) (type x, type y, type z)
FAKE_MATH(fabs, FAKE_ONE, (x))
FAKE_MATH(sqrt, FAKE_ONE, (x))
FAKE_MATH(exp, FAKE_ONE, (x))
FAKE_MATH(erfc, FAKE_ONE, (x))
FAKE_MATH(floor, FAKE_ONE, (x))
FAKE_MATH(rint, FAKE_ONE, (x))
FAKE_MATH(fmin, FAKE_TWO, (x, y))
FAKE_MATH(fmax, FAKE_TWO, (x, y))
FAKE_MATH(copysign, FAKE_TWO, (x, y))
FAKE_MATH(fma, FAKE_THREE, (x, y, z))

FAKE_FUNCTION(bool, isnan, (double x), __builtin_isnan(x))
FAKE_FUNCTION(bool, isinf, (double x), __builtin_isinf(x))
FAKE_FUNCTION(bool, isfinite, (double x), __builtin_isfinite(x))
FAKE_FUNCTION(int, abs, (int x), x < 0 ? -x : x)
FAKE_FUNCTION(float, __fadd_rn, (float x, float y), x + y)
FAKE_FUNCTION(float, __fsub_rn, (float x, float y), x - y)
FAKE_FUNCTION(float, __fmul_rn, (float x, float y), (x * y))
FAKE_FUNCTION(double, __dmul_rn, (double x, double y), (x * y))
FAKE_FUNCTION(float, __uint_as_float, (unsigned x), __builtin_bit_cast(float, x))
FAKE_FUNCTION(float, __int_as_float, (int x), __builtin_bit_cast(float, x))
FAKE_FUNCTION(unsigned, __float_as_uint, (float x), __builtin_bit_cast(unsigned, x))
FAKE_FUNCTION(int, __float_as_int, (float x), __builtin_bit_cast(int, x))
FAKE_FUNCTION(double, __longlong_as_double, (long long x), __builtin_bit_cast(double, x))
FAKE_FUNCTION(long long, __double_as_longlong, (double x), __builtin_bit_cast(long long, x))
FAKE_FUNCTION(float, __fdividef, (float x, float y), x / y)
FAKE_FUNCTION(int, __clz, (int x), x ? __builtin_clz(x) : 32)
FAKE_FUNCTION(int, __ffs, (int x), __builtin_ffs(x))
FAKE_FUNCTION(int, __ffsll, (long long x), __builtin_ffsll(x))
FAKE_FUNCTION(int, __popc, (unsigned x), __builtin_popcount(x))
FAKE_FUNCTION(int, __popcll, (unsigned long long x), __builtin_popcountll(x))
FAKE_FUNCTION(unsigned, __umulhi, (unsigned x, unsigned y), (unsigned long)x *y >> 32)

inline unsigned __dp4a(unsigned x, unsigned y, unsigned sum) {
    for (int shift = 0; shift < 32; shift += 8)
        sum += (x >> shift & 255) * (y >> shift & 255);
    return sum;
}

template <class A, class B> auto min(A a, B b) {
    return b < a || a != a ? +b : +a;
}

template <class A, class B> auto max(A a, B b) {
    return b > a || a != a ? +b : +a;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned select) {
    unsigned long bytes = (unsigned long)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (bytes >> 8 * (select >> 4 * i & 7) & 0xFF) << 8 * i;
    return result;
}
