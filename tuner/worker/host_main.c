/* Runs the worker library that its argument names. A library that cannot load is answered as an
 * error. */
#include "tuner/worker/serve.h"
#include "tuner/worker/worker.h"

#include <dlfcn.h>

static char *load_failure;

static json_t *refuse(G_GNUC_UNUSED const json_t *request, GError **error)
{
    return fail_null(error, "its worker does not load; is the driver installed? (%s)",
                     load_failure);
}

int main(int argc, char **argv)
{
    /* Global, because the CPU device's kernels call into the library. */
    void *library = dlopen(argc == 2 ? argv[1] : "", RTLD_NOW | RTLD_GLOBAL);
    __typeof__(kdeck_worker_serve) *serve_device =
        library ? dlsym(library, "kdeck_worker_serve") : NULL;
    if (serve_device)
        return serve_device(NULL);
    load_failure = g_strdup(dlerror());
    return serve((const Operation[]){{"devices", refuse}, {"open", refuse}, {0}});
}
