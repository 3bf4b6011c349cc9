/* plant_winner ARCH FAMILY SHAPE CONFIG: a made-up winner in $KDECK_DB, for a GPU that is not here.
 */
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "tuner/contender.h"
#include "tuner/history.h"
#include "tuner/offline.h"

static bool plant(char **words, Result *result, GError **error)
{
    Workload workload = {.family = catalog_family(words[1], error)};
    Config config;
    Device device;
    if (!workload.family || !offline_device(words[0], &device, error) ||
        !shape_parse(workload.family, words[2], &workload.shape, error) ||
        !config_parse(workload.family, &workload.shape, &device.target, words[3], &config, error))
        return false;
    g_autofree char *hash = offline_plan_hash(&device, &workload, &config, error);
    g_autoptr(Database) db = hash ? database_open(NULL, error) : NULL;
    if (!db)
        return false;
    result_begin(result, &device, &workload, &config, PURPOSE_WINNER);
    g_strlcpy(result->plan_hash, hash, sizeof result->plan_hash);
    return history_save(db, result, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree Result *result = g_new(Result, 1);
    if (argc == 5 && plant(argv + 1, result, &error))
        return 0;
    g_printerr("%s\n", error ? error->message : "usage: plant_winner ARCH FAMILY SHAPE CONFIG");
    return 2;
}
