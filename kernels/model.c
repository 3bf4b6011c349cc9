#include "kernels/model.h"

#include "base/json.h"
#include "base/paths.h"

#include <glib/gstdio.h>

#define PRESET_FOLDER "configs/models"
#define MAX_CONFIG_BYTES (16 << 20)
#define MAX_MODEL_SIZE (1 << 24)

static char *preset_name(const char *path)
{
    char *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, ".json"))
        name[strlen(name) - strlen(".json")] = '\0';
    return name;
}

GStrv model_presets(void)
{
    GStrv names = paths_data_files(PRESET_FOLDER, ".json");
    for (char **name = names; *name; name++) {
        g_autofree char *path = *name;
        *name = preset_name(path);
    }
    return names;
}

/* So that GLM-5, glm_5 and glm5 are one name. */
static char *letters_and_digits(const char *name)
{
    GString *key = g_string_new(NULL);
    for (const char *at = name; *at; at++)
        if (g_ascii_isalnum(*at))
            g_string_append_c(key, g_ascii_tolower(*at));
    return g_string_free(key, FALSE);
}

static char *find_config(const char *name, GError **error)
{
    g_autofree char *inside = g_build_filename(name, "config.json", NULL);
    if (g_file_test(inside, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&inside);
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return g_strdup(name);

    g_autofree char *wanted = letters_and_digits(name);
    g_auto(GStrv) paths = paths_data_files(PRESET_FOLDER, ".json");
    for (char **path = paths; *path; path++) {
        g_autofree char *preset = preset_name(*path);
        g_autofree char *key = letters_and_digits(preset);
        if (g_str_equal(key, wanted))
            return g_strdup(*path);
    }
    g_auto(GStrv) presets = model_presets();
    g_autofree char *names = g_strjoinv(", ", presets);
    return fail_null(error, "'%s' is neither a config.json nor a preset (%s)", name, names);
}

static json_t *read_config(const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) == 0 && status.st_size > MAX_CONFIG_BYTES)
        return fail_null(error, "larger than %d MiB, so not a config.json", MAX_CONFIG_BYTES >> 20);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    /* Python writes Infinity and NaN, which JSON lacks, and Windows a byte order mark. */
    g_autoptr(GRegex) foreign = g_regex_new("-?\\bInfinity\\b|\\bNaN\\b", G_REGEX_RAW, 0, NULL);
    g_autofree char *strict = g_regex_replace_literal(
        foreign, text + (g_str_has_prefix(text, "\uFEFF") ? 3 : 0), -1, 0, "null", 0, NULL);
    json_error_t problem;
    json_t *config = json_loads(strict, JSON_DECODE_INT_AS_REAL, &problem);
    return config ? config : fail_null(error, "line %d: not JSON: %s", problem.line, problem.text);
}

typedef struct {
    size_t member;
    const char *keys[4]; /* the first that the config has counts */
} SizeKey;

#define SIZE(member, ...)                                                                          \
    {                                                                                              \
        offsetof(Model, member),                                                                   \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

static const SizeKey size_keys[] = {
    SIZE(hidden, "hidden_size"),
    SIZE(vocabulary, "vocab_size"),
    SIZE(layers, "num_hidden_layers"),
    SIZE(dense_layers, "first_k_dense_replace"),
    SIZE(heads, "num_attention_heads"),
    SIZE(kv_heads, "num_key_value_heads", "num_attention_heads"),
    SIZE(head_size, "head_dim"),
    SIZE(q_rank, "q_lora_rank"),
    SIZE(kv_rank, "kv_lora_rank"),
    SIZE(nope_size, "qk_nope_head_dim"),
    SIZE(rope_size, "qk_rope_head_dim"),
    SIZE(value_size, "v_head_dim"),
    SIZE(index_heads, "index_n_heads"),
    SIZE(index_size, "index_head_dim"),
    SIZE(linear_key_heads, "linear_num_key_heads"),
    SIZE(linear_key_size, "linear_key_head_dim"),
    SIZE(linear_value_heads, "linear_num_value_heads"),
    SIZE(linear_value_size, "linear_value_head_dim"),
    SIZE(dense_width, "intermediate_size"),
    SIZE(experts, "n_routed_experts", "num_experts", "num_local_experts"),
    SIZE(shared_experts, "n_shared_experts"),
    SIZE(expert_groups, "n_group"),
    SIZE(kept_groups, "topk_group"),
    SIZE(top_k, "num_experts_per_tok"),
    SIZE(expert_width, "moe_intermediate_size", "intermediate_size"),
};

static bool read_size(const json_t *config, const SizeKey *size, Model *model, GError **error)
{
    for (const char *const *key = size->keys; *key; key++) {
        const json_t *value = json_object_get(config, *key);
        if (!value || json_is_null(value))
            continue;
        double number = json_get_measure(config, *key);
        if (!(number >= 0 && number <= MAX_MODEL_SIZE) || number != floor(number))
            return fail(error, "%s must be a whole number from 0 to %d", *key, MAX_MODEL_SIZE);
        G_STRUCT_MEMBER(int64_t, model, size->member) = (int64_t)number;
        break;
    }
    return true;
}

/* Without quantised activations, the products are still in 16 bits. */
static Quant read_compressed_tensors(json_t *groups)
{
    const json_t *group = json_object_iter_value(json_object_iter(groups));
    const json_t *weights = json_object_get(group, "weights");
    if (json_get_measure(weights, "num_bits") != 8 ||
        !json_is_object(json_object_get(group, "input_activations")))
        return QUANT_NONE;
    if (g_str_equal(json_get_text(weights, "type"), "int"))
        return QUANT_INT8;
    return g_str_equal(json_get_text(weights, "strategy"), "block") ? QUANT_FP8_BLOCK
                                                                    : QUANT_FP8_TOKEN;
}

static Quant read_quark(const json_t *settings)
{
    const json_t *weight = json_object_get(settings, "weight");
    const char *type = json_get_text(weight, "dtype");
    if (!json_is_object(json_object_get(settings, "input_tensors")))
        return QUANT_NONE;
    if (g_str_has_prefix(type, "fp8"))
        return g_str_equal(json_get_text(weight, "qscheme"), "per_block") ? QUANT_FP8_BLOCK
                                                                          : QUANT_FP8_TOKEN;
    return g_str_equal(type, "int8") ? QUANT_INT8 : QUANT_NONE;
}

static Quant read_quant(const json_t *quantisation)
{
    const char *method = json_get_text(quantisation, "quant_method");
    if (g_str_equal(method, "compressed-tensors"))
        return read_compressed_tensors(json_object_get(quantisation, "config_groups"));
    if (g_str_equal(method, "quark"))
        return read_quark(json_object_get(quantisation, "global_quant_config"));
    if (json_is_array(json_object_get(quantisation, "weight_block_size")))
        return QUANT_FP8_BLOCK;
    return strstr(method, "fp8") ? QUANT_FP8_TOKEN : QUANT_NONE;
}

static bool read_model(const json_t *root, Model *model, GError **error)
{
    const json_t *nested = json_object_get(root, "text_config");
    const json_t *config = nested ? nested : root;
    for (size_t i = 0; i < G_N_ELEMENTS(size_keys); i++)
        if (!read_size(config, &size_keys[i], model, error))
            return false;
    if (!model->hidden || !model->heads)
        return fail(error, "no %s; is it a Hugging Face config.json?",
                    model->hidden ? "num_attention_heads" : "hidden_size");
    if (!model->expert_width)
        return fail(error, "no intermediate_size or moe_intermediate_size");
    if (model->experts && !model->top_k)
        return fail(error, "it has experts but no num_experts_per_tok");

    if (!model->head_size)
        model->head_size = model->hidden / model->heads;
    if (!model->experts) {
        model->dense_layers = model->layers;
        model->expert_width = 0;
    } else if (!model->dense_layers) {
        model->dense_width = 0;
    }
    double shared_width = json_get_measure(config, "shared_expert_intermediate_size");
    if (model->experts && shared_width > 0 && shared_width <= MAX_MODEL_SIZE)
        model->shared_experts = (int64_t)shared_width / model->expert_width;
    model->gated_attention = json_get_flag(config, "attn_output_gate") || model->linear_key_heads;
    model->sigmoid_routing = g_str_equal(json_get_text(config, "scoring_func"), "sigmoid");
    model->f16 = g_str_equal(json_get_text(config, "torch_dtype"), "float16") ||
                 g_str_equal(json_get_text(config, "dtype"), "float16");
    const char *activation = json_get_text(
        config, json_object_get(config, "hidden_activation") ? "hidden_activation" : "hidden_act");
    g_strlcpy(model->activation, *activation ? activation : "silu", sizeof model->activation);
    model->quant = read_quant(json_object_get(root, "quantization_config"));
    return true;
}

bool model_load(const char *name, Model *model, GError **error)
{
    g_autofree char *path = find_config(name, error);
    if (!path)
        return false;
    *model = (Model){0};
    g_autoptr(json_t) config = read_config(path, error);
    if (!config || !read_model(config, model, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_autofree char *label =
        preset_name(g_str_has_suffix(absolute, "/config.json") ? folder : path);
    g_strlcpy(model->name, label, sizeof model->name);
    return true;
}

bool quant_parse(const char *text, Quant *quant, GError **error)
{
    static const struct {
        const char *name;
        Quant quant;
    } names[] = {{"none", QUANT_NONE},       {"bf16", QUANT_NONE},
                 {"fp8", QUANT_FP8_TOKEN},   {"ptpc", QUANT_FP8_TOKEN},
                 {"block", QUANT_FP8_BLOCK}, {"blockscale", QUANT_FP8_BLOCK},
                 {"int8", QUANT_INT8}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strcasecmp(names[i].name, text) == 0) {
            *quant = names[i].quant;
            return true;
        }
    return fail(error, "unknown quantisation '%s'; it can be bf16, fp8, block or int8", text);
}
