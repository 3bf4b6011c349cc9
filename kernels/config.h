/* Configs as text ("vec:block=256,unroll=2"), their defaults and their whole space. */
#pragma once

#include "kernels/variant.h"

char *config_text(const Config *config);

/* Parameters that the text leaves out get the values that suit the shape. */
bool config_parse(const Family *family, const Shape *shape, const Target *target, const char *text,
                  Config *config, GError **error);

Config config_default(const Family *family, const Variant *variant, const Shape *shape,
                      const Target *target);

/* The config with the lowest estimate, else the default of the first variant that applies. */
bool config_preferred(const Family *family, const Shape *shape, const Target *target,
                      Config *config, GError **error);

/* False, with the reason, if the config cannot run this shape on this target. */
bool config_applies(const Family *family, const Config *config, const Shape *shape,
                    const Target *target, GError **error);

/* NULL, with the reason, if the config does not apply. */
Plan *config_plan(const Request *request, const Config *config, GError **error);

/* Appends every combination of the variant's parameters to an array of Config. */
void config_enumerate(const Variant *variant, GArray *configs);

/*
 * An array of Config, the most promising first, from those of the variants that estimate their
 * times: the best `length`, and a few more for a variant that is near but has few among them.
 */
GArray *config_shortlist(const Family *family, const Variant *const *variants, const Shape *shape,
                         const Target *target, int length);
