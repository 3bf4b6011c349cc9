/* A compiler process: source in, a code object in the cache out. */
#include "tuner/worker/device/compile.h"
#include "tuner/worker/serve.h"

static json_t *answer_compile(const json_t *request, GError **error)
{
    Unit unit = {.text = json_get_text(request, "text"),
                 .entry = json_get_text(request, "entry"),
                 .arch = json_get_text(request, "arch"),
                 .built_in = json_get_flag(request, "built_in")};
    g_autoptr(GBytes) code = compile_unit(&unit, error);
    if (!code)
        return NULL;
    gsize size = 0;
    const char *data = g_bytes_get_data(code, &size);
    /* It lands by a rename, so other processes see the whole file or none. */
    return g_file_set_contents(json_get_text(request, "output"), data, (gssize)size, error)
               ? json_object()
               : NULL;
}

int main(void)
{
    return serve((const Operation[]){{"compile", answer_compile}, {0}});
}
