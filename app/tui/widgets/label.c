#include "app/tui/widgets/label.h"

#include <math.h>
#include <string.h>

Label label_printf(const char *format, ...)
{
    Label result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

Label label_measure(const char *format, double value)
{
    return isfinite(value) ? label_printf(format, value) : label_printf("–");
}

Label label_number(double value)
{
    double size = fabs(value);
    if (size > 0 && (size < 0.1 || size >= 1e9))
        return label_measure("%.2g", value);
    return label_measure(size >= 99.95 ? "%.0f" : size >= 9.995 ? "%.1f" : "%.2f", value);
}

Label label_count(gint64 count)
{
    Label digits = label_printf("%" G_GINT64_FORMAT, count);
    Label result = {0};
    char *out = result.text;
    for (const char *digit = digits.text; *digit; digit++) {
        *out++ = *digit;
        if (*digit != '-' && digit[1] && strlen(digit + 1) % 3 == 0)
            *out++ = ',';
    }
    return result;
}

static Label label_scaled(double value, double step, const char *const *units)
{
    for (; units[1] && value >= step; units++)
        value /= step;
    return isfinite(value) ? label_printf("%s %s", label_number(value).text, *units)
                           : label_number(value);
}

Label label_time(double time_us)
{
    return label_scaled(time_us, 1000, (const char *[]){"µs", "ms", "s", NULL});
}

Label label_bandwidth(double gbps)
{
    return label_scaled(gbps, 1000, (const char *[]){"GB/s", "TB/s", NULL});
}

Label label_energy(double joules)
{
    return label_scaled(joules * 1e6, 1000, (const char *[]){"µJ", "mJ", "J", NULL});
}

Label label_bytes(double bytes)
{
    return bytes < 1024
               ? label_printf("%.0f B", bytes)
               : label_scaled(bytes, 1024, (const char *[]){"B", "KiB", "MiB", "GiB", NULL});
}

Label label_duration(double seconds)
{
    if (seconds >= 60)
        return label_printf("%.0f min %.0f s", floor(seconds / 60), floor(fmod(seconds, 60)));
    return label_measure("%.1f s", seconds);
}
