#include "store/tables/ceilings.h"

#include "base/paths.h"

#include <math.h>

static const int operand_widths[] = {16, 8, 4};

typedef struct {
    char *gfx;
    int cu_num;
    double tflops[G_N_ELEMENTS(operand_widths)];
    double cache_mib;
} Chip;

struct Ceilings {
    Chip *chips;
    size_t count;
};

static bool read_positive(GKeyFile *file, const char *section, const char *key, double *value,
                          GError **error)
{
    *value = NAN;
    if (!g_key_file_has_key(file, section, key, NULL))
        return true;
    *value = g_key_file_get_double(file, section, key, NULL);
    return (*value > 0 && *value < 1e9) ||
           fail(error, "[%s] %s must be a positive number", section, key);
}

static bool read_chip(GKeyFile *file, const char *section, Chip *chip, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(section, "/", 2);
    gint64 cu_num = 0;
    if (!parts[0] || !parts[1] ||
        !g_ascii_string_to_signed(g_strstrip(parts[1]), 10, 1, G_MAXINT, &cu_num, NULL))
        return fail(error, "[%s] must name a GPU and its compute units, like [gfx942/304]",
                    section);
    chip->gfx = g_ascii_strdown(g_strstrip(parts[0]), -1);
    chip->cu_num = (int)cu_num;
    for (size_t i = 0; i < G_N_ELEMENTS(operand_widths); i++) {
        g_autofree char *key = g_strdup_printf("tflops%d", operand_widths[i]);
        if (!read_positive(file, section, key, &chip->tflops[i], error))
            return false;
    }
    return read_positive(file, section, "cache_mib", &chip->cache_mib, error);
}

Ceilings *ceilings_read(const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(Ceilings) ceilings = g_new0(Ceilings, 1);
    bool ok = g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error);
    g_auto(GStrv) sections = g_key_file_get_groups(file, &ceilings->count);
    ceilings->chips = g_new0(Chip, ceilings->count);
    for (size_t i = 0; ok && i < ceilings->count; i++)
        ok = read_chip(file, sections[i], &ceilings->chips[i], error);
    if (ok)
        return g_steal_pointer(&ceilings);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

Ceilings *ceilings_load(GError **error)
{
    g_autofree char *path = paths_data_file("configs/ceilings.ini");
    return ceilings_read(path, error);
}

void ceilings_free(Ceilings *ceilings)
{
    if (!ceilings)
        return;
    for (size_t i = 0; i < ceilings->count; i++)
        g_free(ceilings->chips[i].gfx);
    g_free(ceilings->chips);
    g_free(ceilings);
}

double ceilings_tflops(const Ceilings *ceilings, const char *gfx, int cu_num, int operand_bits)
{
    for (size_t i = 0; i < ceilings->count; i++) {
        const Chip *chip = &ceilings->chips[i];
        for (size_t width = 0; width < G_N_ELEMENTS(operand_widths); width++)
            if (chip->cu_num == cu_num && operand_widths[width] == operand_bits &&
                g_str_equal(chip->gfx, gfx))
                return chip->tflops[width];
    }
    return NAN;
}

int64_t ceilings_cache_bytes(const Ceilings *ceilings, const char *gfx)
{
    for (size_t i = 0; i < ceilings->count; i++)
        if (g_str_equal(ceilings->chips[i].gfx, gfx) && !isnan(ceilings->chips[i].cache_mib))
            return (int64_t)(ceilings->chips[i].cache_mib * (1 << 20));
    return 0;
}
