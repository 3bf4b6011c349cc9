/* Numbers as short text, returned by value for use in a format's arguments. NaN is a dash. */
#pragma once

#include <glib.h>

typedef struct {
    char text[48];
} Label;

Label label_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The format's result, or a dash if the value is missing. */
Label label_measure(const char *format, double value) G_GNUC_PRINTF(1, 0);

/* Three significant digits, or all before the point: 5.10, 79.3, 16384. */
Label label_number(double value);
Label label_count(gint64 count); /* 98,304 */
Label label_time(double time_us);
Label label_bandwidth(double gbps);
Label label_energy(double joules);
Label label_bytes(double bytes);
Label label_duration(double seconds);
