/* What is particular to each of aiter's table families, as data. */
#pragma once

#include "store/tables/sheet.h"

/* NULL-terminated column names. A NULL list is empty. */
typedef const char *const *Names;
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* In the same letter case, or else in any; -1 if absent. */
int names_find(Names names, const char *name);
int names_count(Names names);

static inline bool names_have(Names names, const char *name)
{
    return names_find(names, name) >= 0;
}

typedef enum { WORK_UNKNOWN, WORK_GEMM, WORK_MOE } WorkFormula;

/* Which sizes aiter tries at run time for a given M or token count. */
typedef enum { ROUND_NONE, ROUND_GEMM, ROUND_TOKENS } Rounding;

/* What the run-time reader does with a key that occurs twice. */
typedef enum { REPEAT_FIRST_WINS, REPEAT_FASTEST_WINS, REPEAT_RAISES } RepeatRule;

typedef struct {
    const char *name;     /* aiter's; NULL for the kinds of unknown families and of kdeck's own */
    const char *variable; /* the override, after AITER_CONFIG_ */
    const char *nickname; /* for --table, with no underscores; may be NULL */
    Names key;            /* stands in where the tree has no untuned header */
    Names dims;           /* the whole numbers of a shape, in the order of 16x4096x2048 */
    const char *size;     /* the dim that varies along a series */
    Names kernel;         /* the columns that pick the kernel; NULL for all that are not measured */
    Names libtypes;       /* those that aiter dispatches; NULL if there is no such column */
    Names marks;          /* columns that tell this family from those with the same key */
    Names kernel_hints;   /* in its kernels' names, to tell it from one with the same columns */

    WorkFormula work;
    int operand_bits;    /* 0 where the columns in `operand_types` say */
    Names operand_types; /* the widest counts */
    double error_warning, error_limit;

    Rounding rounding;
    RepeatRule repeats;
    Names lookup_ignores; /* key columns that play no part at run time */
    Names lookup_adds;    /* columns that only the run-time key has */
    Names shadow_ignores; /* rows that differ only in these compete for one place */
    const char *shadow_note;
    const char *discarded_tag;
    const char *lookup_note;
    bool retries_lower_tier; /* a miss at 131072 tokens tries 32768 */
    bool loose_match;        /* an empty cell matches anything, and a miss retries without cu_num */
    bool infers_blank_gfx;
    bool has_no_cu_num;
    bool compiled; /* its CK kernels come from a table that is built into aiter */

    bool is_kdeck;
} TableKind;

extern const TableKind table_kinds[]; /* ended by one with no name */
extern const TableKind unknown_kind, kdeck_kind;

/* By aiter's name, with or without its "tuned" and "gemm", its variable's or its nickname; else
 * NULL. */
const TableKind *kind_named(const char *name);

/* The family whose glob takes a file of this name, or NULL. */
const TableKind *kind_of_file(const char *file_name);

/* The family that a sheet's columns and kernels suggest, or NULL. `sure` is false for a tie. */
const TableKind *kind_of_sheet(const Sheet *sheet, bool *sure);

/* The name with its last "tuned" changed to "untuned". */
char *kind_untuned_name(const char *name);

/* aiter's guess for a file with no gfx column. */
const char *kind_gfx_from_cu_num(const char *cu_num);

#define KIND_MAX_STEPS 3

/* Fills `steps` with the distinct sizes that aiter tries in turn, and returns how many. */
int kind_lookup_steps(const TableKind *kind, int64_t size, int64_t n,
                      int64_t steps[KIND_MAX_STEPS]);
