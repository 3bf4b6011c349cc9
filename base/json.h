/* Short forms for reading and building Jansson values. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <math.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A string from bytes that may not be valid UTF-8; null for NULL. */
static inline json_t *json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

/* NaN stands for a missing number in C, and null does in JSON. */
static inline json_t *json_measure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static inline double json_get_measure(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static inline json_int_t json_get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* Empty if the key is missing. */
static inline const char *json_get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline gboolean json_get_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}
