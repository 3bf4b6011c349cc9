/* The shapes that kdeck is benchmarked on: named groups in configs/bench, fixed or drawn. */
#pragma once

#include "base/error.h"
#include "kernels/family.h"

typedef struct {
    const char *group;
    Shape shape;
} BenchCase;

/*
 * Appends the shapes of a pattern to an array of BenchCase. {1,16} stands for each of its members,
 * and 8..4096/8 for a draw from 8, 16, ... 4096, even on a log scale.
 */
bool bench_expand(const Family *family, const char *group, const char *pattern, GRand *random,
                  GArray *cases, GError **error);

/* An array of BenchCase, empty for a family that is in no group. */
GArray *bench_suite(const Family *family, uint64_t seed, GError **error);
