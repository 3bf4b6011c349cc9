#include "app/cli/model_needs.h"

#include "kernels/model.h"

#define DEFAULT_TOKENS "1,2,4,8,16,32,64,128,256,512,1024,2048,4096,8192,16384"

/* The serving engine picks between a family and its preshuffled twin, so both are listed. */
static const struct {
    Names gemm_tables;
    const char *moe_scales;
} by_quant[] = {
    [QUANT_NONE] = {NAMES("bf16"), "QuantType.No"},
    [QUANT_FP8_TOKEN] = {NAMES("a8w8", "a8w8_bpreshuffle"), "QuantType.per_Token"},
    [QUANT_FP8_BLOCK] = {NAMES("a8w8_blockscale", "a8w8_blockscale_bpreshuffle"),
                         "QuantType.per_1x128"},
    [QUANT_INT8] = {NAMES("a8w8", "a8w8_bpreshuffle"), "QuantType.per_Token"},
};

typedef struct {
    Rank rank;
    const char *wide_type, *weight_type;
} Caller;

static json_t *gemm_query(const Caller *caller, const Projection *projection, const TableKind *kind)
{
    json_t *query = json_object();
    query_set_number(query, "N", projection->n);
    query_set_number(query, "K", projection->k);
    if (names_have(kind->key, "q_dtype_w"))
        json_object_set_new(query, "q_dtype_w", json_string(caller->weight_type));
    if (names_have(kind->key, "outdtype"))
        json_object_update_new(query, json_pack("{ss ss ss ss ss}", "bias", "False", "dtype",
                                                caller->wide_type, "outdtype", caller->wide_type,
                                                "scaleAB", "False", "bpreshuffle", "False"));
    return query;
}

static json_t *moe_query(const Caller *caller)
{
    const Rank *rank = &caller->rank;
    json_t *query = json_object();
    query_set_number(query, "model_dim", rank->model.hidden);
    query_set_number(query, "inter_dim", rank->expert_width);
    query_set_number(query, "expert", rank->experts);
    query_set_number(query, "topk", rank->top_k);
    json_object_update_new(
        query, json_pack("{ss ss ss ss ss ss ss}", "act_type", "ActivationType.Silu", "dtype",
                         caller->wide_type, "q_dtype_a", caller->weight_type, "q_dtype_w",
                         caller->weight_type, "q_type", by_quant[rank->model.quant].moe_scales,
                         "use_g1u1", "1", "doweight_stage1", "0"));
    return query;
}

static void add_calls(const Caller *caller, int64_t tokens, Coverage *coverage)
{
    const Rank *rank = &caller->rank;
    for (int i = 0; i < rank->projection_count; i++) {
        const Projection *projection = &rank->projections[i];
        Names tables = by_quant[projection->quantised ? rank->model.quant : QUANT_NONE].gemm_tables;
        for (; !projection->in_moe && *tables; tables++) {
            const TableKind *kind = kind_named(*tables);
            g_autoptr(json_t) query = gemm_query(caller, projection, kind);
            coverage_need(coverage, kind, query, tokens, projection->layer);
        }
    }
    g_autoptr(json_t) moe = moe_query(caller);
    if (rank->experts)
        coverage_need(coverage, kind_named("fmoe"), moe, tokens, "experts");
}

bool model_needs_add(const ModelNeeds *needs, const char *gpu, Coverage *coverage, GError **error)
{
    Model model;
    Caller caller;
    if (!model_load(needs->name, &model, error) ||
        (needs->quant && !quant_parse(needs->quant, &model.quant, error)) ||
        !model_rank(&model, needs->tp, needs->ep, &caller.rank, error))
        return false;
    bool is_fnuz = g_ascii_strncasecmp(gpu, "gfx94", strlen("gfx94")) == 0;
    caller.wide_type = model.f16 ? "torch.float16" : "torch.bfloat16";
    caller.weight_type = model.quant == QUANT_NONE   ? caller.wide_type
                         : model.quant == QUANT_INT8 ? "torch.int8"
                         : is_fnuz                   ? "torch.float8_e4m3fnuz"
                                                     : "torch.float8_e4m3fn";
    g_auto(GStrv) counts =
        g_strsplit(needs->tokens && *needs->tokens ? needs->tokens : DEFAULT_TOKENS, ",", -1);
    for (char **count = counts; *count; count++) {
        gint64 tokens = 0;
        if (!g_ascii_string_to_signed(g_strstrip(*count), 10, 1, G_MAXINT, &tokens, NULL))
            return fail(error, "--tokens takes whole numbers above 0, not \"%s\"", *count);
        add_calls(&caller, tokens, coverage);
    }
    return true;
}
