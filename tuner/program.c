#include "tuner/program.h"

Program *program_new(Compilers *compilers, const Plan *plan, GError **error)
{
    g_autoptr(Program) program = g_new0(Program, 1);
    program->json = plan_to_json(plan);
    program->builds = g_ptr_array_new();
    program->compilers = compilers;

    g_autofree char *launches = json_dumps(program->json, JSON_COMPACT);
    g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(key, (const guchar *)launches, -1);
    size_t index = 0;
    json_t *step = NULL;
    json_array_foreach (plan->steps, index, step) {
        if (!json_object_get(step, "source"))
            continue;
        Build *build = compilers_submit(compilers, step, error);
        if (!build)
            return NULL;
        g_ptr_array_add(program->builds, build);
        g_checksum_update(key, (const guchar *)build_key(build), -1);
        json_object_set_new(step, "code", json_text(build_path(build)));
    }
    program->key = g_strdup(g_checksum_get_string(key));
    json_object_set_new(program->json, "key", json_string(program->key));
    return g_steal_pointer(&program);
}

void program_free(Program *program)
{
    if (!program)
        return;
    json_decref(program->json);
    g_ptr_array_unref(program->builds);
    g_free(program->key);
    g_free(program);
}

bool program_wait(const Program *program, const Cancel *cancel, GError **error)
{
    for (guint i = 0; i < program->builds->len; i++)
        if (!compilers_wait(program->compilers, program->builds->pdata[i], cancel, error))
            return false;
    return true;
}
