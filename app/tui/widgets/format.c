#include "app/tui/widgets/format.h"

#include <math.h>
#include <string.h>

Text format_text(const char *format, ...)
{
    Text result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

Text format_measure(const char *format, double value)
{
    return isfinite(value) ? format_text(format, value) : format_text("–");
}

Text format_number(double value)
{
    double size = fabs(value);
    if (size > 0 && (size < 0.1 || size >= 1e9))
        return format_measure("%.2g", value);
    return format_measure(size >= 99.95 ? "%.0f" : size >= 9.995 ? "%.1f" : "%.2f", value);
}

Text format_count(gint64 count)
{
    Text digits = format_text("%" G_GINT64_FORMAT, count);
    Text result = {0};
    char *out = result.text;
    for (const char *digit = digits.text; *digit; digit++) {
        *out++ = *digit;
        if (*digit != '-' && digit[1] && strlen(digit + 1) % 3 == 0)
            *out++ = ',';
    }
    return result;
}

static Text format_scaled(double value, double step, const char *const *units)
{
    for (; units[1] && value >= step; units++)
        value /= step;
    return isfinite(value) ? format_text("%s %s", format_number(value).text, *units)
                           : format_number(value);
}

Text format_time(double time_us)
{
    return format_scaled(time_us, 1000, (const char *[]){"µs", "ms", "s", NULL});
}

Text format_bandwidth(double gbps)
{
    return format_scaled(gbps, 1000, (const char *[]){"GB/s", "TB/s", NULL});
}

Text format_bytes(double bytes)
{
    return bytes < 1024
               ? format_text("%.0f B", bytes)
               : format_scaled(bytes, 1024, (const char *[]){"B", "KiB", "MiB", "GiB", NULL});
}

Text format_duration(double seconds)
{
    if (seconds >= 60)
        return format_text("%.0f min %.0f s", floor(seconds / 60), floor(fmod(seconds, 60)));
    return format_measure("%.1f s", seconds);
}
