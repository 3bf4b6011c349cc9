#include "kernels/user/hip_file.h"

#include "kernels/user/declaration.h"

const Variant *hip_file_load(const char *path, const Family **family, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autoptr(GArray) statements = statements_read(absolute, "//", error);
    if (!statements)
        return NULL;
    g_autoptr(Declaration) declaration = declaration_new(absolute);
    for (guint i = 0; i < statements->len; i++)
        if (!declaration_add(declaration, &g_array_index(statements, Statement, i), error))
            return NULL;
    if (!declaration_check(declaration, error))
        return NULL;
    if (!declaration_has(declaration, "launch"))
        return fail_null(error,
                         "%s launches nothing; add a line such as: "
                         "// kdeck: launch my_kernel<<<T, 256>>>(y, x, d)",
                         absolute);
    if (family)
        *family = declaration->families->pdata[0];
    return declaration_publish(g_steal_pointer(&declaration));
}
