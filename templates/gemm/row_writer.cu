/* How the tensor-core kernels store C. Their instructions leave each thread pairs of neighbouring
 * accumulators, 8 columns apart. */
#pragma once

#include "output.cl"

#if defined(IS_HALF) && !WIDE_RESULTS
#define NARROWS 1

INLINE uint narrow_pair(T first, T second) {
    uint both;
#ifdef IS_F16
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(second), "f"(first));
#else
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(second), "f"(first));
#endif
    return both;
}

INLINE void widen_pair(T *to, uint both) {
    to[0] = widen((E)both);
    to[1] = widen((E)(both >> 16));
}
#endif

struct __align__(2 * sizeof(T) < 16 ? 2 * sizeof(T) : 16) pair {
    T first, second;
};

INLINE void write_pair(RESULT *to, T first, T second) {
#if NARROWS
    *(uint *)to = narrow_pair(first, second);
#elif BYTE_RESULTS
    *(ushort *)to = __byte_perm(first, second, 0x40);
#else
    *(pair *)to = {first, second};
#endif
}

INLINE void read_pair(T *to, const RESULT *from) {
#if NARROWS
    widen_pair(to, *(const uint *)from);
#else
    pair both = *(const pair *)from;
    to[0] = both.first;
    to[1] = both.second;
#endif
}

/* The residual of two pairs, as it was loaded. The whole warp must unpack it together. */
#if C_ALIGNED && NARROWS
typedef uint2 held_residual;

INLINE void unpack_residual(T *to, held_residual held) {
    bool odd = ITEM % 2;
    uint other = __shfl_xor_sync(~0U, odd ? held.x : held.y, 1);
    widen_pair(to, odd ? other : held.x);
    widen_pair(to + 2, odd ? held.y : other);
}
#else
struct held_residual {
    T values[4];
};

INLINE void unpack_residual(T *to, held_residual held) {
    UNROLL
    for (int i = 0; i < 4; i++)
        to[i] = held.values[i];
}
#endif

/* A thread's view of one row of C, in which it has pairs 8 columns apart. */
struct row_writer {
    target at; /* its first pair, but for gaps between columns */
    int column;
    int width; /* how many columns C has from there on */
    int room;  /* the same, but 0 past the last row */
    T row_bias, row_scale;
    T second_row_bias = 0, second_row_scale = 0; /* if it is gated by row */

    __device__ row_writer(target out, int row, int first_column, int m, int n)
        : at(past(moved(out, row, first_column), ROW_GAPS(out, row))), column(first_column),
          width(n - first_column), room(row < m ? width : 0),
          row_bias(BIAS == BY_ROW && row < m ? bias_at(at, 0) : (T)0),
          row_scale(row < m ? row_scale_at(at) : (T)0) {
        if (GATED == BY_ROW && row < m) {
            second_row_bias = BIAS ? bias_at(moved(at, m, 0), 0) : (T)0;
            second_row_scale = row_scale_at(moved(at, m, 0));
        }
    }

    __device__ row_writer shifted(int right) const {
        row_writer other = *this;
        other.at = moved(at, 0, right);
        other.column += right;
        other.width -= right;
        other.room -= right;
        return other;
    }

    __device__ RESULT *address(int right) const {
        return moved(at, 0, right).c + COLUMN_GAPS(at, column + right);
    }

    /* 0 outside C. A column has its bias also past the last row. */
    __device__ T bias(int right) const {
        return BIAS == BY_COLUMN && right < width ? bias_at(at, right) : row_bias;
    }

    /* With GATED, the same for the second half of the product. */
    __device__ T second_bias(int right) const {
        if (GATED == BY_ROW)
            return second_row_bias;
        return BIAS && right < width ? bias_at(at, column + width + right) : (T)0;
    }

    /* A sum times its scales. `half` is 1 in the second half of a gated product. */
    __device__ T scaled(int right, T sum, int half = 0) const {
        bool is_inside = COLUMN_SCALES != EACH || right < width;
        int first = GATED == BY_COLUMN ? half * (column + width) : 0;
        T column_scale = is_inside ? column_scale_at(at, first + right) : (T)0;
        T of_row = GATED == BY_ROW && half ? second_row_scale : row_scale;
        return with_scales(of_row, column_scale, sum);
    }

    /* Starts to load the residual of two pairs, with the accesses that store_two_pairs makes. */
    __device__ held_residual fetch_residual(int right) const {
        held_residual held = {};
#if RESIDUAL && C_ALIGNED && NARROWS
        row_writer swapped = shifted(ITEM % 2 ? 6 : 0);
        if (right < swapped.room)
            held = *(const uint2 *)residual_of(at, swapped.address(right));
#elif RESIDUAL
        const int width = C_ALIGNED && VEC > 1 ? 2 : 1;
        UNROLL
        for (int i = 0; i < 4; i += width) {
            int place = right + i / 2 * 8 + i % 2;
            if (place < room && width == 2)
                read_pair(&held.values[i], residual_of(at, address(place)));
            else if (place < room)
                load_results(&held.values[i], residual_of(at, address(place)), 1);
        }
#endif
        return held;
    }

    /* Stores the pairs that are `right` and `right + 8` columns on. C_ALIGNED says that rows are
     * whole 16-byte vectors. The whole warp must call this together. */
    __device__ void store_two_pairs(int right, const T *values) const {
#if C_ALIGNED && NARROWS
        /* Neighbours swap a pair, so that four threads fill a 32-byte sector with one store. */
        bool odd = ITEM % 2;
        uint first = narrow_pair(values[0], values[1]);
        uint second = narrow_pair(values[2], values[3]);
        uint other = __shfl_xor_sync(~0U, odd ? first : second, 1);
        row_writer swapped = shifted(odd ? 6 : 0);
        if (right < swapped.room)
            *(uint2 *)swapped.address(right) = {odd ? other : first, odd ? second : other};
#else
        const int width = C_ALIGNED && VEC > 1 ? 2 : 1;
        UNROLL
        for (int i = 0; i < 4; i += width) {
            int place = right + i / 2 * 8 + i % 2;
            if (place < room && width == 2)
                write_pair(address(place), values[i], values[i + 1]);
            else if (place < room)
                store_results(address(place), &values[i], 1);
        }
#endif
    }

    /* `sum(j, e)` is element e of pair j, and with GATED the second half starts at pair `second`.
     * `residual(right)` gives what fetch_residual does. C is read several pairs at a time, so that
     * loads overlap. */
    template <int pairs, int second = 0, class Accumulators, class Residual>
    __device__ __forceinline__ void store(Accumulators sum, Residual residual) const {
        const int at_once = pairs % 8 == 0 ? 16 : pairs % 4 == 0 ? 8 : 4;
        UNROLL
        for (int first = 0; first < 2 * pairs; first += at_once) {
            auto right = [&](int i) { return (first + i) / 2 * 8 + i % 2; };
            held_residual held[at_once / 4];
            UNROLL
            for (int i = 0; i < at_once; i += 4)
                held[i / 4] = residual(right(i));
            T values[at_once];
            UNROLL
            for (int i = 0; i < at_once; i++)
                values[i] = scale(at.alpha, scaled(right(i), sum((first + i) / 2, i % 2)));
            if (!equals(at.beta, 0)) {
                T old[at_once] = {};
                UNROLL
                for (int i = 0; i < at_once; i++)
                    if (right(i) < room)
                        load_results(&old[i], address(right(i)), 1);
                UNROLL
                for (int i = 0; i < at_once; i++)
                    values[i] = values[i] + scale(at.beta, old[i]);
            }
            T residuals[at_once] = {};
            UNROLL
            for (int i = 0; RESIDUAL && i < at_once; i += 4)
                unpack_residual(residuals + i, held[i / 4]);
            UNROLL
            for (int i = 0; i < at_once; i++) {
                values[i] = apply_epilogue(bias(right(i)), residuals[i], values[i]);
#if GATED
                values[i] *= gated_value(second_bias(right(i)), at.alpha,
                                         scaled(right(i), sum(second + (first + i) / 2, i % 2), 1));
#endif
            }
            UNROLL
            for (int i = 0; i < at_once; i += 4)
                store_two_pairs(right(i), values + i);
        }
    }

    template <int pairs, int second = 0, class Accumulators>
    __device__ __forceinline__ void store(Accumulators sum) const {
        store<pairs, second>(sum, [&](int right) { return fetch_residual(right); });
    }
};
