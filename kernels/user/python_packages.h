/* What the user's Python has installed. Another thread asks it, the first time that it matters. */
#pragma once

#include <glib.h>

/* $KDECK_PYTHON, else python3 from the PATH. */
const char *python_interpreter(void);

/* Adds interned package names to those that a survey asks about, and forgets if they were missing.
 */
void python_expect(const GPtrArray *packages);

/*
 * Why these packages cannot serve a device of this kind (hip, cuda or cpu), or NULL. It never
 * waits: until the survey is back, nothing is known to be lacking.
 */
const char *python_lacks(const GPtrArray *packages, const char *device_kind);

void python_await_survey(void);

/* "Python 3.12.3, torch 2.11.0", as far as it is known. */
char *python_versions(const GPtrArray *packages);
