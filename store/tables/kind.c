#include "store/tables/kind.h"

#include <string.h>

#define MOE_DIMS "token", "model_dim", "inter_dim", "expert", "topk"
#define MOE_KEY                                                                                    \
    MOE_DIMS, "act_type", "dtype", "q_dtype_a", "q_dtype_w", "q_type", "use_g1u1", "doweight_stage1"
#define FHMOE_EXTRAS "shared_expert_id", "hidden_pad", "intermediate_pad", "gate_mode"

/* One kernelId names several kernels over time, so it is no part of a kernel's identity. */
#define CK_KERNEL .kernel = NAMES("libtype", "kernelName", "splitK")
#define GEMM .work = WORK_GEMM, .error_warning = 0.05, .error_limit = 0.05, .repeats = REPEAT_RAISES
#define PLAIN_GEMM GEMM, .dims = NAMES("M", "N", "K"), .size = "M", .rounding = ROUND_GEMM
#define BATCHED_GEMM                                                                               \
    GEMM, CK_KERNEL, .key = NAMES("B", "M", "N", "K"), .dims = NAMES("B", "M", "N", "K"),          \
                     .size = "M", .compiled = true
#define MOE                                                                                        \
    .dims = NAMES(MOE_DIMS), .size = "token", .work = WORK_MOE, .rounding = ROUND_TOKENS,          \
    .operand_types = NAMES("q_dtype_a", "q_dtype_w"), .error_warning = 0.1, .error_limit = 0.5

#define LOWER_TIER 32768
#define UPPER_TIER 131072

const TableKind table_kinds[] = {
    {.name = "a8w8_blockscale_tuned_gemm",
     .variable = "GEMM_A8W8_BLOCKSCALE",
     .nickname = "blockscale",
     PLAIN_GEMM,
     CK_KERNEL,
     .key = NAMES("M", "N", "K"),
     .libtypes = NAMES("ck", "cktile"),
     .kernel_hints = NAMES("a8w8_blockscale"),
     .operand_bits = 8,
     .compiled = true},
    {.name = "a8w8_blockscale_bpreshuffle_tuned_gemm",
     .variable = "GEMM_A8W8_BLOCKSCALE_BPRESHUFFLE",
     .nickname = "blockscalebpreshuffle",
     PLAIN_GEMM,
     CK_KERNEL,
     .key = NAMES("M", "N", "K"),
     .libtypes = NAMES("ck", "cktile", "asm", "opus", "flydsl", "triton"),
     .kernel_hints = NAMES("blockscale_bpreshuffle"),
     .operand_bits = 8,
     .compiled = true},
    {.name = "a4w4_blockscale_tuned_gemm",
     .variable = "GEMM_A4W4",
     PLAIN_GEMM,
     CK_KERNEL,
     .key = NAMES("M", "N", "K"),
     .kernel_hints = NAMES("f4gemm", "a4w4"),
     .operand_bits = 4,
     .compiled = true},
    {.name = "a8w8_tuned_gemm",
     .variable = "GEMM_A8W8",
     PLAIN_GEMM,
     CK_KERNEL,
     .key = NAMES("M", "N", "K", "q_dtype_w"),
     .kernel_hints = NAMES("a8w8_rowwise"),
     .operand_bits = 8,
     .shadow_ignores = NAMES("q_dtype_w"),
     .shadow_note = "aiter's compiled table has no q_dtype_w, so the last row's kernel serves all",
     .lookup_note = "Only splitK is taken from this row. The kernel comes from aiter's compiled "
                    "table, which ignores q_dtype_w and pads M its own way.",
     .compiled = true},
    {.name = "a8w8_bpreshuffle_tuned_gemm",
     .variable = "GEMM_A8W8_BPRESHUFFLE",
     .nickname = "bpreshuffle",
     PLAIN_GEMM,
     CK_KERNEL,
     .key = NAMES("M", "N", "K", "q_dtype_w"),
     .libtypes = NAMES("ck", "cktile", "flydsl", "asm"),
     .kernel_hints = NAMES("bpreshuffle"),
     .operand_bits = 8,
     .compiled = true},
    {.name = "a8w8_tuned_batched_gemm",
     .variable = "A8W8_BATCHED_GEMM",
     BATCHED_GEMM,
     .kernel_hints = NAMES("a8w8_batched"),
     .operand_bits = 8},
    {.name = "bf16_tuned_batched_gemm",
     .variable = "BF16_BATCHED_GEMM",
     BATCHED_GEMM,
     .kernel_hints = NAMES("bf16_batched"),
     .operand_bits = 16},
    {.name = "batched_gemm_a8w8_blockscale_mxscale_tuned",
     .variable = "BATCHED_GEMM_A8W8_BLOCKSCALE_MXSCALE",
     .nickname = "mxscale",
     GEMM,
     CK_KERNEL,
     .key = NAMES("b", "m", "n", "k"),
     .dims = NAMES("b", "m", "n", "k"),
     .size = "m",
     .kernel_hints = NAMES("mxscale"),
     .operand_bits = 8,
     .rounding = ROUND_GEMM,
     .lookup_adds = NAMES("libtype"),
     .has_no_cu_num = true},
    {.name = "bf16_tuned_gemm",
     .variable = "GEMM_BF16",
     PLAIN_GEMM,
     .key = NAMES("M", "N", "K", "bias", "dtype", "outdtype", "scaleAB", "bpreshuffle"),
     .kernel = NAMES("libtype", "kernelName", "solidx", "splitK"),
     .libtypes = NAMES("torch", "hipblaslt", "skinny", "asm", "triton", "flydsl", "opus"),
     .operand_types = NAMES("dtype")},
    {.name = "tuned_fmoe",
     .variable = "FMOE",
     MOE,
     .key = NAMES(MOE_KEY),
     .kernel =
         NAMES("kernelName1", "kernelName2", "block_m", "ksplit", "run_1stage", "xbf16", "flat"),
     .lookup_ignores = NAMES("act_type", "_tag"),
     .shadow_ignores = NAMES("act_type", "_tag"),
     .shadow_note =
         "aiter's lookup appears to ignore act_type and _tag, so the first row serves all",
     .discarded_tag = "flydsl_fallback",
     .lookup_note = "With expert parallelism, aiter looks up topk - 1.",
     .retries_lower_tier = true,
     .infers_blank_gfx = true},
    {.name = "tuned_fhmoe",
     .variable = "FHMOE",
     MOE,
     .key = NAMES("gfx", "cu_num", MOE_KEY),
     .marks = NAMES(FHMOE_EXTRAS),
     .kernel = NAMES("kernelName1", "kernelName2", "block_m", "ksplit"),
     .repeats = REPEAT_RAISES,
     .lookup_adds = NAMES(FHMOE_EXTRAS),
     .lookup_note = "aiter raises on a miss in this table. Its key also holds shared_expert_id, "
                    "hidden_pad, intermediate_pad and gate_mode.",
     .infers_blank_gfx = true},
    {.name = "tuned_grouped_fmoe",
     .variable = "GROUPED_FMOE",
     .nickname = "grouped",
     MOE,
     .key = NAMES("cu_num", MOE_KEY, "gate_mode"),
     .marks = NAMES("tile_m", "tile_n"),
     .repeats = REPEAT_FASTEST_WINS,
     .lookup_ignores = NAMES("use_g1u1", "doweight_stage1", "gate_mode"),
     .loose_match = true},
    {.name = "chunk_gdn_h_opt_tuned",
     .variable = "GDN_K5_OPT",
     .nickname = "gdn",
     .key = NAMES("gfx", "cu_num", "H", "Hg", "V", "is_varlen", "use_h0", "store_fs",
                  "snapshot_bf16", "state_bf16", "total_chunks", "max_seq_chunks"),
     .dims = NAMES("H", "Hg", "V", "total_chunks", "max_seq_chunks"),
     .size = "total_chunks",
     .kernel = NAMES("BV"),
     .error_warning = 0.05,
     .error_limit = 0.05},
    {0},
};

const TableKind unknown_kind = {.error_warning = 0.05, .error_limit = 0.05};
const TableKind kdeck_kind = {
    .kernel = NAMES("kernelName"), .error_warning = 0.05, .error_limit = 0.05, .is_kdeck = true};

int names_find(Names names, const char *name)
{
    for (int i = 0; names && names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    for (int i = 0; names && names[i]; i++)
        if (g_ascii_strcasecmp(names[i], name) == 0)
            return i;
    return -1;
}

int names_count(Names names)
{
    return names ? (int)g_strv_length((char **)names) : 0;
}

static char *short_name(const char *name)
{
    GString *text = g_string_ascii_down(g_string_new(name));
    for (Names word = NAMES(".csv", "aiter_config", "tuned", "gemm", "_"); *word; word++)
        g_string_replace(text, *word, "", 0);
    return g_string_free(text, FALSE);
}

const TableKind *kind_named(const char *name)
{
    g_autofree char *wanted = short_name(name);
    for (const TableKind *kind = table_kinds; kind->name; kind++) {
        g_autofree char *own = short_name(kind->name);
        g_autofree char *variable = short_name(kind->variable);
        if (names_have(NAMES(own, variable, kind->nickname), wanted))
            return kind;
    }
    return NULL;
}

const TableKind *kind_of_file(const char *file_name)
{
    for (const TableKind *kind = table_kinds; kind->name; kind++)
        if (strstr(file_name, kind->name) && !strstr(file_name, "untuned"))
            return kind;
    return NULL;
}

static int count_columns(const Sheet *sheet, Names names)
{
    int count = 0;
    for (; names && *names; names++)
        count += sheet_column(sheet, *names) >= 0;
    return count;
}

static int hint_length(const TableKind *kind, const Sheet *sheet)
{
    int column = sheet_column(sheet, "kernelName");
    for (Names hint = kind->kernel_hints; hint && *hint; hint++)
        for (int row = 0; row < sheet->row_count; row++)
            if (strcasestr(sheet_cell(&sheet->rows[row], column), *hint))
                return (int)strlen(*hint);
    return 0;
}

/* Columns count first, less those that are missing; the longest hint breaks a tie. */
static int resemblance(const TableKind *kind, const Sheet *sheet)
{
    if (count_columns(sheet, kind->dims) < names_count(kind->dims) ||
        count_columns(sheet, kind->marks) < names_count(kind->marks))
        return 0;
    int columns = 2 * count_columns(sheet, kind->key) - names_count(kind->key);
    return 100 * (columns + names_count(kind->marks)) + hint_length(kind, sheet);
}

const TableKind *kind_of_sheet(const Sheet *sheet, bool *sure)
{
    const TableKind *best = NULL;
    int best_score = 0;
    for (const TableKind *kind = table_kinds; kind->name; kind++) {
        int score = resemblance(kind, sheet);
        if (score >= best_score)
            *sure = score > best_score;
        if (score > best_score) {
            best = kind;
            best_score = score;
        }
    }
    return best;
}

char *kind_untuned_name(const char *name)
{
    const char *word = g_strrstr(name, "tuned");
    return word ? g_strdup_printf("%.*sun%s", (int)(word - name), name, word) : g_strdup(name);
}

const char *kind_gfx_from_cu_num(const char *cu_num)
{
    return g_str_equal(cu_num, "256") ? "gfx950" : "gfx942";
}

static int64_t next_power_of_two(int64_t size)
{
    return size <= 1 ? 1 : INT64_C(1) << g_bit_storage((gulong)size - 1);
}

int kind_lookup_steps(const TableKind *kind, int64_t size, int64_t n, int64_t steps[KIND_MAX_STEPS])
{
    int count = 1;
    steps[0] = size;
    if (kind->rounding == ROUND_TOKENS) {
        steps[0] = size < LOWER_TIER   ? next_power_of_two(size)
                   : size < UPPER_TIER ? LOWER_TIER
                                       : UPPER_TIER;
        if (steps[0] == UPPER_TIER && kind->retries_lower_tier)
            steps[count++] = LOWER_TIER;
    } else if (kind->rounding == ROUND_GEMM) {
        int64_t grain = size <= 256 ? 16 : size <= 1024 ? 32 : size <= 4096 ? 64 : 128;
        int64_t fine = (size + grain - 1) / grain * grain;
        int64_t coarse = size > 8192 && n > 4096 ? 8192 : next_power_of_two(size);
        if (fine != size)
            steps[count++] = fine;
        if (coarse != size && coarse != fine)
            steps[count++] = coarse;
    }
    return count;
}
