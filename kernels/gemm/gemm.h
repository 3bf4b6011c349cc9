/* The GEMM families: c[m, n] is the sum over k of a[m, k] * w[n, k], scaled, plus a bias. */
#pragma once

#include "kernels/variant.h"

/* A family that lacks one of the later fields has it at 0. */
enum { GEMM_M, GEMM_N, GEMM_K, GEMM_SHUFFLED, GEMM_HAS_BIAS, GEMM_INT8 };
enum { GEMM_A, GEMM_W, GEMM_C, GEMM_A_SCALE, GEMM_W_SCALE, GEMM_BIAS };

/* A family's data. common.hip numbers them alike. */
typedef enum { SCALING_NONE, SCALING_ROWS, SCALING_BLOCKS } Scaling;

enum { SCALE_BLOCK = 128, STEP_BYTES = 128 };

typedef struct {
    int64_t m, n, k;
    ElementType operand;
    Scaling scaling;
    bool shuffled;
    bool has_bias;
    int64_t k_bytes;
    int64_t steps; /* of STEP_BYTES along K */
} Gemm;

Gemm gemm_of(const Family *family, const Shape *shape, const Target *target);

static inline bool gemm_is_fp8(const Gemm *gemm)
{
    return gemm->operand == TYPE_FP8_OCP || gemm->operand == TYPE_FP8_FNUZ;
}

/* Where aiter's (16, 16) shuffle puts w[n, k], in elements. */
int64_t gemm_shuffled_index(const Gemm *gemm, int64_t n, int64_t k);

void gemm_reference(const Family *family, Problem *problem);

extern const Variant gemm_wgmma_variant;
extern const Variant gemm_skinny_variant;
extern const Variant gemm_mfma_variant;
extern const Variant gemm_splitk_variant;
extern const Variant gemm_portable_variant;
