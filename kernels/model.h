/* A model's sizes, from a preset or a Hugging Face config.json, and what one rank of it computes.
 */
#pragma once

#include "base/error.h"
#include "kernels/family.h"

enum { MAX_PROJECTIONS = 20 };

typedef enum { QUANT_NONE, QUANT_FP8_TOKEN, QUANT_FP8_BLOCK, QUANT_INT8 } Quant;

/* A size that the model lacks is 0. */
struct Model {
    char name[64];
    char activation[32]; /* as Hugging Face names it */
    bool f16;            /* else bf16 */
    Quant quant;
    int64_t hidden, vocabulary, layers, dense_layers;
    int64_t heads, kv_heads, head_size;
    bool gated_attention;
    int64_t q_rank, kv_rank, nope_size, rope_size, value_size; /* latent attention */
    int64_t index_heads, index_size;
    int64_t linear_key_heads, linear_key_size, linear_value_heads, linear_value_size;
    int64_t dense_width;
    int64_t experts, shared_experts, top_k, expert_width;
    int64_t expert_groups, kept_groups;
    bool sigmoid_routing; /* else softmax */
};

/* A weight of N rows and K columns. */
typedef struct {
    const char *layer;
    int64_t n, k;
    bool quantised; /* false for those that FP8 checkpoints keep in 16 bits */
    bool in_moe;    /* served by the fused MoE, not by a GEMM of its own */
} Projection;

/* One rank's share of a model. */
struct Rank {
    Model model;
    int tp, ep;
    int64_t dense_width;
    /* The fused MoE, in which shared experts are extra experts unless the experts are split (ep).
     */
    int64_t expert_width, experts, top_k;
    Projection projections[MAX_PROJECTIONS];
    int projection_count;
};

GStrv model_presets(void);

/* `name` is a preset, a config.json, or a folder that holds one. */
bool model_load(const char *name, Model *model, GError **error);

/* "none" or "bf16", "fp8" (per token), "block" or "int8". */
bool quant_parse(const char *text, Quant *quant, GError **error);

/* Fails if the model's sizes do not divide. With ep above 1, experts are split and not their width.
 */
bool model_rank(const Model *model, int tp, int ep, Rank *rank, GError **error);

/* Whether the family is one of those that the model runs. */
bool model_runs(const Model *model, const Family *family);

/* An array of LayerShape: each distinct shape that the rank runs at each of the token counts. */
GArray *rank_shapes(const Rank *rank, const Family *family, const int64_t *tokens, int token_count);

/* The token counts to show when none are asked for: few and small on a simulated target. */
const int64_t *default_tokens(const Target *target, int *count);
