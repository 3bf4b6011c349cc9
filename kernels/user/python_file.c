#include "kernels/user/python_file.h"

#include "base/paths.h"
#include "kernels/user/declaration.h"
#include "kernels/user/python_packages.h"

static const char *device_kind(const Target *target)
{
    if (g_str_has_prefix(target->arch, "gfx"))
        return "hip";
    return g_str_has_prefix(target->arch, "sm_") ? "cuda" : "cpu";
}

static const char *lacks(const Variant *variant, const Target *target)
{
    const Declaration *declaration = variant->data;
    const char *kind = device_kind(target);
    if (declaration->devices->len == 0 ||
        g_ptr_array_find(declaration->devices, g_intern_string(kind), NULL))
        return python_lacks(declaration->packages, kind);
    g_autoptr(GString) reason = g_string_new("runs only on");
    for (guint i = 0; i < declaration->devices->len; i++)
        g_string_append_printf(reason, "%s %s", i ? " and" : "",
                               (char *)declaration->devices->pdata[i]);
    return g_intern_string(g_string_append(reason, " devices")->str);
}

static bool starts_variant(const GArray *statements, guint index)
{
    return g_str_equal(g_array_index(statements, Statement, index).keyword, "variant");
}

static guint next_variant(const GArray *statements, guint from)
{
    while (from < statements->len && !starts_variant(statements, from))
        from++;
    return MIN(from, statements->len);
}

/* The statements above the first `variant` line are part of every variant. */
static Declaration *declare(const char *path, const GArray *statements, guint start, bool peer,
                            GError **error)
{
    g_autoptr(Declaration) declaration = declaration_new(path);
    Variant *variant = &declaration->variant;
    variant->in_python = true;
    variant->peer = peer;
    variant->users_own = !peer;
    variant->lacks = lacks;
    g_ptr_array_add(declaration->packages, (gpointer)g_intern_string("torch"));
    guint shared = next_variant(statements, 0);
    guint end = next_variant(statements, start + 1);
    for (guint i = 0; i < end; i++)
        if ((i < shared || i >= start) &&
            !declaration_add(declaration, &g_array_index(statements, Statement, i), error))
            return NULL;
    if (!declaration_check(declaration, error))
        return NULL;
    if (!declaration_has(declaration, "call") && !declaration_has(declaration, "prepare"))
        return fail_null(error,
                         "%s: %s calls nothing; add a line such as: # kdeck: call my_function",
                         path, variant->name);
    return g_steal_pointer(&declaration);
}

static gboolean clashes(gconstpointer a, gconstpointer b)
{
    const Declaration *first = a;
    const Declaration *second = b;
    bool share_a_family = false;
    for (guint i = 0; i < first->families->len; i++)
        share_a_family |= g_ptr_array_find(second->families, first->families->pdata[i], NULL);
    return share_a_family && g_ascii_strcasecmp(first->variant.name, second->variant.name) == 0;
}

static const Declaration *load(const char *path, bool peer, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autoptr(GArray) statements = statements_read(absolute, "#", error);
    if (!statements)
        return NULL;
    g_autoptr(GPtrArray) declarations =
        g_ptr_array_new_with_free_func((GDestroyNotify)declaration_free);
    guint start = next_variant(statements, 0);
    do {
        g_autoptr(Declaration) declaration = declare(absolute, statements, start, peer, error);
        if (!declaration)
            return NULL;
        if (g_ptr_array_find_with_equal_func(declarations, declaration, clashes, NULL))
            return fail_null(error, "%s:%d: the variant %s is declared twice", absolute,
                             g_array_index(statements, Statement, start).line,
                             declaration->variant.name);
        g_ptr_array_add(declarations, g_steal_pointer(&declaration));
        start = next_variant(statements, start + 1);
    } while (start < statements->len);

    g_ptr_array_set_free_func(declarations, NULL);
    for (guint i = 0; i < declarations->len; i++) {
        Declaration *declaration = declarations->pdata[i];
        python_expect(declaration->packages);
        declaration_publish(declaration);
    }
    return declarations->pdata[0];
}

const Variant *python_file_load(const char *path, const Family **family, GError **error)
{
    const Declaration *first = load(path, false, error);
    if (first && family)
        *family = first->families->pdata[0];
    return first ? &first->variant : NULL;
}

bool python_load_peers(GError **error)
{
    g_auto(GStrv) paths = paths_data_files("peers", ".py");
    for (char **path = paths; *path; path++)
        if (strrchr(*path, '/')[1] != '_' && !load(*path, true, error))
            return false;
    return true;
}
