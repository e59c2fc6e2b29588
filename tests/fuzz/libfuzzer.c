/* libFuzzer's entry point, for the target that FUZZ_TARGET names. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *target = gt_getenv("FUZZ_TARGET");
    REQUIRE(target);
    fuzz_run(target, bytes, size);
    return 0;
}
