/* A pool of compiler processes that fill the cache of code objects. */
#pragma once

#include "base/json.h"
#include "tuner/cancel.h"

typedef struct Compilers Compilers;

/* One code object, built or on its way. It lasts as long as the pool. */
typedef struct Build Build;

/* `backend` is hip, cuda or cpu. `version` names the compiler, so that another one starts afresh.
 */
Compilers *compilers_new(const char *backend, const char *arch, const char *version,
                         GError **error);
void compilers_free(Compilers *compilers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compilers, compilers_free)

/* Returns at once; what is cached or already asked for is not compiled again. */
Build *compilers_submit(Compilers *compilers, const json_t *launch, GError **error);

/* Leaves what has not started until it is submitted or awaited again. */
void compilers_drop_queue(Compilers *compilers);

/* Fails with the compiler's messages. */
bool compilers_wait(Compilers *compilers, Build *build, const Cancel *cancel, GError **error);

const char *build_key(const Build *build);
const char *build_path(const Build *build);
