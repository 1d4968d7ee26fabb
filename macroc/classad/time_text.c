#include "classad/time_text.h"

#include "classad/value.h"

#include <math.h>
#include <stdlib.h>

struct tm abstime_get_calendar(AdValue time)
{
    time_t seconds = (time_t)((uint64_t)time.abstime.seconds + (uint64_t)time.abstime.offset);
    struct tm calendar;
    return gmtime_r(&seconds, &calendar) ? calendar : (struct tm){};
}

struct tm time_get_local_calendar(int64_t seconds)
{
    time_t time = seconds;
    struct tm calendar;
    return localtime_r(&time, &calendar) ? calendar : (struct tm){};
}

/* Consumes exactly `count` leading digits. */
static bool parse_digits(Str *text, size_t count, int *number)
{
    int64_t value;
    if (text->len < count || !is_digit(text->ptr[0]) ||
        !str_parse_int(str_slice(*text, 0, count), &value))
        return false;
    *number = (int)value;
    *text = str_skip(*text, count);
    return true;
}

/* Consumes a trailing Z, +hhmm or +hh:mm. */
static bool parse_zone_suffix(Str *text, int32_t *offset)
{
    if (str_has_suffix_nocase(*text, STR("z"))) {
        text->len--;
        return true;
    }
    bool colon = text->len > 5 && text->ptr[text->len - 3] == ':';
    size_t length = 5U + colon;
    if (text->len < length)
        return false;
    char sign = text->ptr[text->len - length];
    Str hour_text = str_skip(*text, text->len - length + 1);
    Str minute_text = str_skip(*text, text->len - 2);
    int hours;
    int minutes;
    if ((sign != '+' && sign != '-') || !parse_digits(&hour_text, 2, &hours) ||
        !parse_digits(&minute_text, 2, &minutes))
        return false;
    *offset = (hours * SECONDS_IN_HOUR + minutes * SECONDS_IN_MINUTE) * (sign == '-' ? -1 : 1);
    text->len -= length;
    return true;
}

static bool skip_to_digit(Str *text)
{
    while (text->len && !is_digit(text->ptr[0]))
        *text = str_skip(*text, 1);
    return text->len;
}

AdValue abstime_parse(Str text, bool *local)
{
    int32_t offset = 0;
    text = str_trim_right(text);
    bool zoned = parse_zone_suffix(&text, &offset);
    struct tm calendar = {.tm_mon = 1};
    int *fields[] = {&calendar.tm_year, &calendar.tm_mon, &calendar.tm_mday,
                     &calendar.tm_hour, &calendar.tm_min, &calendar.tm_sec};
    size_t found = 0;
    for (; skip_to_digit(&text); found++)
        if (found == COUNT(fields) || !parse_digits(&text, found ? 2 : 4, fields[found]))
            return AD_VALUE_ERROR;
    if (!found)
        return AD_VALUE_ERROR;
    calendar.tm_year -= 1900;
    calendar.tm_mon--;
    int64_t seconds = timegm(&calendar);
    if (!zoned) {
        offset = (int32_t)time_get_local_calendar(seconds).tm_gmtoff;
        *local = true;
    }
    return ad_make_abstime(seconds - offset, offset);
}

/* Consumes one trailing character of `marks`, if present. */
static bool consume_suffix(Str *text, Str suffixes)
{
    *text = str_trim_right(*text);
    bool found = text->len && str_has_char(suffixes, lowercase_char(text->ptr[text->len - 1]));
    text->len -= found;
    return found;
}

static double parse_trailing_number(Arena *arena, Str *text, bool fraction)
{
    Str original = *text = str_trim_right(*text);
    while (text->len &&
           (is_digit(text->ptr[text->len - 1]) || (fraction && text->ptr[text->len - 1] == '.')))
        text->len--;
    double number;
    read_real(arena, str_skip(original, text->len), &number);
    return number;
}

/* Read from the end, since a lone colon follows minutes and not hours. */
AdValue reltime_parse(Arena *arena, Str text)
{
    static const struct {
        char suffixes[4];
        int seconds;
    } units[] = {{"m:", SECONDS_IN_MINUTE}, {"h:", SECONDS_IN_HOUR}, {"d+", SECONDS_IN_DAY}};
    consume_suffix(&text, STR("s"));
    double seconds = parse_trailing_number(arena, &text, true);
    for (size_t i = 0; i < COUNT(units); i++)
        if (consume_suffix(&text, str_from_c(units[i].suffixes)))
            seconds += parse_trailing_number(arena, &text, false) * units[i].seconds;
    bool negative = consume_suffix(&text, STR("-"));
    return str_trim(text).len ? AD_VALUE_ERROR : ad_make_reltime(negative ? -seconds : seconds);
}

static void print_abstime(Buf *out, AdValue time)
{
    enum { BUFFER_BYTES = 64 };
    struct tm calendar = abstime_get_calendar(time);
    out->len +=
        strftime(buf_reserve(out, BUFFER_BYTES), BUFFER_BYTES, "%Y-%m-%dT%H:%M:%S", &calendar);
    long long offset = llabs(time.abstime.offset);
    buf_printf(out, "%c%02lld:%02lld", time.abstime.offset > 0 ? '+' : '-',
               offset / SECONDS_IN_HOUR, offset / SECONDS_IN_MINUTE % 60);
}

static void print_reltime(Buf *out, double time)
{
    if (time < 0)
        buf_add_char(out, '-');
    time = fabs(time);
    int64_t parts[DURATION_PARTS];
    split_duration(truncate_real_32(time), parts);
    bool has_begun = false;
    for (size_t i = DURATION_DAYS; i < DURATION_SECONDS; i++) {
        has_begun |= parts[i] != 0;
        if (has_begun)
            buf_printf(out, i == DURATION_DAYS ? "%d+" : "%02d:", (int)parts[i]);
    }
    buf_printf(out, "%02g", (double)parts[DURATION_SECONDS] + (time - floor(time)));
}

void time_print(Buf *out, AdValue time)
{
    if (time.type == AD_ABSTIME)
        print_abstime(out, time);
    else
        print_reltime(out, time.reltime);
}
