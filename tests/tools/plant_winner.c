/* plant_winner ARCH FAMILY SHAPE CONFIG: a made-up winner in $KDECK_DB, for a GPU that is not here.
 */
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "tuner/history.h"
#include "tuner/offline.h"

static bool plant(char **words, Result *result, GError **error)
{
    Workload workload = {.family = catalog_family(words[1], error)};
    Config config;
    if (!workload.family || !offline_device(words[0], &result->device, error) ||
        !shape_parse(workload.family, words[2], &workload.shape, error) ||
        !config_parse(workload.family, &workload.shape, &result->device.target, words[3], &config,
                      error))
        return false;
    g_autofree char *hash = offline_plan_hash(&result->device, &workload, &config, error);
    g_autoptr(Database) db = hash ? database_open(NULL, error) : NULL;
    if (!db)
        return false;
    g_autofree char *shape = shape_text(workload.family, &workload.shape);
    g_autofree char *name = config_text(&config);
    result->purpose = PURPOSE_WINNER;
    g_strlcpy(result->family, words[1], sizeof result->family);
    g_strlcpy(result->shape, shape, sizeof result->shape);
    g_strlcpy(result->config, name, sizeof result->config);
    g_strlcpy(result->plan_hash, hash, sizeof result->plan_hash);
    return history_save(db, result, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree Result *result = g_new(Result, 1);
    result_clear(result);
    if (argc == 5 && plant(argv + 1, result, &error))
        return 0;
    g_printerr("%s\n", error ? error->message : "usage: plant_winner ARCH FAMILY SHAPE CONFIG");
    return 2;
}
