/* Instructions that touch only a thread's own registers. */
#include "numbers.h"
#include "ptx.h"

static void widen(thread *self) {
    put(self, 0, float_bits((float)input_value(detail(self), get(self, 1))));
}

/* With two sources, the first goes to the upper half. */
static void narrow(thread *self) {
    uint32_t halves = 0;
    for (int i = 1; i < self->statement->count; i++) {
        uint32_t bits = get(self, i);
        halves = halves << 16 |
                 (detail(self) == F16 ? narrow_f16(as_float(bits))
                                      : round_bits(bits, BF16_SPARE_BITS) >> BF16_SPARE_BITS);
    }
    put(self, 0, halves);
}

static void round_to_even_tf32(thread *self) {
    put(self, 0, round_bits(get(self, 1), TF32_SPARE_BITS));
}

static void round_away_tf32(thread *self) {
    uint32_t bits = get(self, 1);
    uint32_t half = isfinite(as_float(bits)) ? 1U << (TF32_SPARE_BITS - 1) : 0;
    put(self, 0, cut_bits(bits + half, TF32_SPARE_BITS));
}

static float flushed(float x) {
    return fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x;
}

static void power_of_two(thread *self) {
    put(self, 0, float_bits(flushed(exp2f(as_float(get(self, 1))))));
}

static void reciprocal(thread *self) {
    put(self, 0, float_bits(flushed(1 / flushed(as_float(get(self, 1))))));
}

static void larger_or_nan(thread *self) {
    float a = as_float(get(self, 1));
    float b = as_float(get(self, 2));
    put(self, 0, float_bits(isunordered(a, b) ? NAN : fmaxf(a, b)));
}

static void move(thread *self) {
    put(self, 0, get(self, 1));
}

static void compare(thread *self) {
    put(self, 0, ((uint32_t)get(self, 1) == (uint32_t)get(self, 2)) == detail(self));
}

static void choose(thread *self) {
    put(self, 0, get(self, get(self, 3) ? 1 : 2));
}

static void map_address(thread *self) {
    put(self, 0, in_block(get(self, 1), (int)get(self, 2)));
}

static void trap(thread *self) {
    (void)self;
    fault(LAUNCH_FAILED, "a trap");
}

static void grid_dependency_wait(thread *self) {
    self->passed_dependency_wait = true;
}

const ptx_instruction scalar_instructions[] = {
    {"cvt.f32.f16", SM_ANY, 2, 2, widen, F16},
    {"cvt.f32.bf16", SM_80, 2, 2, widen, BF16},
    {"cvt.rn.f16.f32", SM_ANY, 2, 2, narrow, F16},
    {"cvt.rn.bf16.f32", SM_80, 2, 2, narrow, BF16},
    {"cvt.rn.f16x2.f32", SM_80, 3, 3, narrow, F16},
    {"cvt.rn.bf16x2.f32", SM_80, 3, 3, narrow, BF16},
    {"cvt.rn.tf32.f32", SM_90, 2, 2, round_to_even_tf32, 0},
    {"cvt.rna.tf32.f32", SM_80, 2, 2, round_away_tf32, 0},
    {"ex2.approx.ftz.f32", SM_ANY, 2, 2, power_of_two, 0},
    {"rcp.approx.ftz.f32", SM_ANY, 2, 2, reciprocal, 0},
    {"max.NaN.f32", SM_80, 3, 3, larger_or_nan, 0},
    {"mov.[bus]@(16|32|64)", SM_ANY, 2, 2, move, 0},
    {"setp.eq.[bus]32", SM_ANY, 3, 3, compare, true},
    {"setp.ne.[bus]32", SM_ANY, 3, 3, compare, false},
    {"selp.[busf]32", SM_ANY, 4, 4, choose, 0},
    {"mapa.shared::cluster.u32", SM_90, 3, 3, map_address, 0},
    {"trap", SM_ANY, 0, 0, trap, 0},
    {"fence.proxy.async?(.global|.shared::cta|.shared::cluster)", SM_90, 0, 0, do_nothing, 0},
    {"fence.mbarrier_init.release.cluster", SM_90, 0, 0, do_nothing, 0},
    {"griddepcontrol.wait", SM_90, 0, 0, grid_dependency_wait, 0},
    {"griddepcontrol.launch_dependents", SM_90, 0, 0, do_nothing, 0},
    {"prefetch.global.L2", SM_ANY, 1, 1, do_nothing, 0},
    {0},
};
