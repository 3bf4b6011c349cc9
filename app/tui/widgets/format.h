/* Numbers as short text, returned by value for use in a format's arguments. NaN is a dash. */
#pragma once

#include <glib.h>

typedef struct {
    char text[48];
} Text;

Text format_text(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The format's result, or a dash if the value is missing. */
Text format_measure(const char *format, double value) G_GNUC_PRINTF(1, 0);

/* Three significant digits, or all before the point: 5.10, 79.3, 16384. */
Text format_number(double value);
Text format_count(gint64 count); /* 98,304 */
Text format_time(double time_us);
Text format_bandwidth(double gbps);
Text format_bytes(double bytes);
Text format_duration(double seconds);
