#include "kernels/catalog.h"

// clang-format off
#define FAMILIES(X) \
    X(silu_and_mul) \
    X(gelu_and_mul) \
    X(gelu_tanh_and_mul) \
    X(silu_and_mul_quant) \
    X(quant_per_tensor) \
    X(quant_per_token) \
    X(quant_per_group) \
    X(rmsnorm) \
    X(add_rmsnorm) \
    X(gemm_bf16) \
    X(gemm_a8w8) \
    X(gemm_a8w8_blockscale) \
    X(moe_topk) \
    X(moe_align) \
    X(moe_dispatch) \
    X(moe_combine) \
    X(moe_sum)
// clang-format on

#define DECLARE(name) extern const Family name##_family;
FAMILIES(DECLARE)

#define LIST(name) &name##_family,
static const Family *const built_in[] = {FAMILIES(LIST) NULL};

/* A changed list is a new one, and the old stays valid for whoever is walking it. */
typedef struct Revision {
    const struct Revision *older;
    const Family *family;
    const Variant *variants[];
} Revision;

typedef struct Roster {
    const struct Roster *older;
    const Family *added;
    const char *library;
    const Family *families[];
} Roster;

static const Revision *_Atomic newest;
static const Roster *_Atomic newest_roster;
static GMutex writing;

const Family *const *catalog_families(void)
{
    const Roster *roster = newest_roster;
    return roster ? roster->families : built_in;
}

void catalog_add_family(const Family *family, const char *library)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writing);
    const Family *const *old = catalog_families();
    size_t count = 0;
    while (old[count])
        count++;
    Roster *roster = g_malloc0(sizeof(Roster) + (count + 2) * sizeof(gpointer));
    *roster = (Roster){newest_roster, family, g_intern_string(library)};
    size_t place = count;
    for (size_t i = 0; i < count; i++) {
        roster->families[i] = old[i];
        if (g_ascii_strcasecmp(old[i]->name, family->name) == 0)
            place = i;
    }
    roster->families[place] = family;
    newest_roster = roster;
}

const char *catalog_library(const Family *family)
{
    for (const Roster *roster = newest_roster; roster; roster = roster->older)
        if (roster->added == family)
            return roster->library;
    return NULL;
}

const Variant *const *catalog_variants(const Family *family)
{
    static const Variant *const none[] = {NULL};
    for (const Revision *revision = newest; revision; revision = revision->older)
        if (revision->family == family)
            return revision->variants;
    return family->variants ? family->variants : none;
}

void catalog_add_variant(const Family *family, const Variant *variant)
{
    g_mutex_lock(&writing);
    const Variant *const *old = catalog_variants(family);
    size_t count = 0;
    while (old[count])
        count++;
    Revision *revision = g_malloc0(sizeof(Revision) + (count + 2) * sizeof(gpointer));
    revision->older = newest;
    revision->family = family;
    memcpy(revision->variants, old, count * sizeof(gpointer));
    size_t place = 0;
    while (place < count && !g_str_equal(old[place]->name, variant->name))
        place++;
    revision->variants[place] = variant;
    newest = revision;
    g_mutex_unlock(&writing);
}

const Family *catalog_family(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Family *const *family = catalog_families(); *family; family++) {
        if (g_ascii_strcasecmp((*family)->name, name) == 0)
            return *family;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*family)->name);
    }
    return fail_null(error, "unknown family '%s'; the families are %s", name, names->str);
}

const Variant *catalog_variant(const Family *family, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Variant *const *variant = catalog_variants(family); *variant; variant++) {
        if (g_ascii_strcasecmp((*variant)->name, name) == 0)
            return *variant;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*variant)->name);
    }
    return fail_null(error, "%s has no variant '%s'; it has %s", family->name, name,
                     names->len ? names->str : "none");
}

const Variant *catalog_stand_in(const Family *family, const Target *target)
{
    const Variant *const *variant = catalog_variants(family);
    while (*variant && ((*variant)->peer || variant_unavailable(*variant, target)))
        variant++;
    return *variant;
}
