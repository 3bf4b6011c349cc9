/* What the GEMM variants share in planning a launch and in guessing its time. */
#pragma once

#include "kernels/gemm/gemm.h"

#define TILE_M_HELP "tokens in a block's tile"
#define TILE_N_HELP "weight rows in a block's tile"
#define SPLITS_HELP "parts that K is cut into"

/*
 * Adds the launch, with the shape's defines and the arguments of common.hip after its own. With
 * more than one split, a reduction of the partial results follows it.
 */
bool gemm_launch(const Request *request, Launch launch, int splits, Plan *plan, GError **error);

/* Fails unless rows can be read as vectors and each split has work. */
bool gemm_fits_vectors(const Gemm *gemm, int splits, GError **error);

/* The same for a kernel on wave-wide matrix instructions, which must also exist for the type. */
bool gemm_fits_matrix_unit(const Gemm *gemm, const Target *target, int splits, GError **error);

/* A launch as the cost model sees it. */
typedef struct {
    int64_t blocks;
    int usable_cus;     /* 0 for all */
    double block_bytes; /* that each block reads through the cache */
    double block_us;    /* that it keeps its CU's arithmetic busy */
    double fixed_us;    /* that nothing overlaps */
    int splits;         /* that a second launch adds up */
} GemmCost;

/* The time that a CU's matrix unit needs for one step of a tile. */
double gemm_step_us(const Target *target, int64_t tile_m, int64_t tile_n);

/* Good for ranking configs, not for predicting a time. */
double gemm_estimate_us(const Gemm *gemm, const Target *target, GemmCost cost);
