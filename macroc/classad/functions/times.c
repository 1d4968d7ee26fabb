/* times.c - the clock, dates and durations. */
#include "classad/builtins.h"
#include "classad/time_text.h"

#include <math.h>

constexpr int STEPS_PER_CALENDAR = 64;
constexpr int FORMATTED_BYTES = 1024;

static int64_t read_clock(const FunctionCall *call)
{
    call_mark_impure(call);
    return time(nullptr);
}

static struct tm get_local_calendar(const FunctionCall *call, int64_t seconds)
{
    call_mark_impure(call);
    evaluator_charge_steps(call->evaluator, STEPS_PER_CALENDAR);
    return time_get_local_calendar(seconds);
}

static AdValue make_local_time(const FunctionCall *call, int64_t seconds)
{
    return ad_make_abstime(seconds, (int32_t)get_local_calendar(call, seconds).tm_gmtoff);
}

/* Converts an integer or a real to seconds. Only newer releases keep 64 bits of an integer. */
static int64_t convert_to_seconds(const FunctionCall *call, AdValue number)
{
    if (number.type != AD_INT)
        return truncate_real_32(number.real);
    return dialect_has_feature(call->evaluator->dialect, AD_FEATURE_WIDE_TIMES)
               ? number.integer
               : (int32_t)number.integer;
}

AdValue call_time(const FunctionCall *call)
{
    return ad_make_int(read_clock(call));
}

AdValue call_current_time(const FunctionCall *call)
{
    return make_local_time(call, read_clock(call));
}

AdValue call_day_time(const FunctionCall *call)
{
    struct tm calendar = get_local_calendar(call, read_clock(call));
    return ad_make_reltime(calendar.tm_hour * SECONDS_IN_HOUR +
                           calendar.tm_min * SECONDS_IN_MINUTE + calendar.tm_sec);
}

AdValue call_time_zone_offset(const FunctionCall *call)
{
    return ad_make_reltime(call_current_time(call).abstime.offset);
}

/* Accepts an integer, a real or a relative time. */
static bool read_seconds(AdValue value, double *seconds)
{
    if (value.type != AD_RELTIME)
        return value.type != AD_BOOL && classad_convert_to_real(value, seconds);
    *seconds = value.reltime;
    return true;
}

/* Only the parser reads a time from a string. Here it is returned unchanged, or treated as zero. */
AdValue call_abs_time(const FunctionCall *call)
{
    if (!call->count)
        return call_current_time(call);
    AdValue value = call->args[0];
    double offset = 0;
    double seconds;
    if (call->count > 1 && !read_seconds(call->args[1], &offset))
        return AD_VALUE_ERROR;
    if (value.type == AD_UNDEFINED || value.type == AD_STRING || value.type == AD_ABSTIME)
        return value;
    if (!read_seconds(value, &seconds))
        return AD_VALUE_ERROR;
    int64_t integer_seconds =
        value.type == AD_INT ? (int32_t)value.integer : truncate_real_32(seconds);
    return call->count > 1 ? ad_make_abstime(integer_seconds, truncate_real_32(offset))
                           : make_local_time(call, integer_seconds);
}

AdValue call_rel_time(const FunctionCall *call)
{
    AdValue value = call->args[0];
    double seconds = 0;
    if (value.type == AD_ABSTIME)
        return ad_make_reltime((double)value.abstime.seconds);
    return value.type == AD_STRING || read_seconds(value, &seconds) ? ad_make_reltime(seconds)
                                                                    : AD_VALUE_ERROR;
}

AdValue call_time_field(const FunctionCall *call)
{
    AdValue time = call->args[0];
    if (time.type == AD_RELTIME && call->variant >= FIELD_DAYS) {
        int64_t parts[DURATION_PARTS];
        split_duration(truncate_real(time.reltime), parts);
        return ad_make_int(parts[call->variant - FIELD_DAYS]);
    }
    if (time.type != AD_ABSTIME || call->variant == FIELD_DAYS)
        return AD_VALUE_ERROR;
    struct tm calendar = get_local_calendar(call, time.abstime.seconds);
    int64_t fields[] = {
        [FIELD_YEAR] = calendar.tm_year + 1900LL, [FIELD_MONTH] = calendar.tm_mon + 1,
        [FIELD_DAY_OF_YEAR] = calendar.tm_yday,   [FIELD_DAY_OF_MONTH] = calendar.tm_mday,
        [FIELD_DAY_OF_WEEK] = calendar.tm_wday,   [FIELD_HOURS] = calendar.tm_hour,
        [FIELD_MINUTES] = calendar.tm_min,        [FIELD_SECONDS] = calendar.tm_sec,
    };
    return ad_make_int(fields[call->variant]);
}

typedef struct {
    const char *name;
    AdValue value;
} RecordField;

/* The fields are given in the order in which HTCondor prints them. */
static AdValue make_record(const FunctionCall *call, const RecordField *fields, size_t count)
{
    evaluator_charge_steps(call->evaluator, count * 4 * sizeof(AdAttribute) / BYTES_PER_STEP);
    Ad *ad = ad_create(call->arena, nullptr);
    for (size_t i = 0; i < count; i++)
        ad_set_value(ad, str_from_c(fields[i].name), fields[i].value);
    return (AdValue){.type = AD_RECORD, .record = ad};
}

static AdValue split_abstime(const FunctionCall *call, AdValue time)
{
    struct tm calendar = abstime_get_calendar(time);
    RecordField fields[] = {
        {"Day", ad_make_int(calendar.tm_mday)},
        {"Type", ad_make_string(STR("AbsoluteTime"))},
        {"Year", ad_make_int(calendar.tm_year + 1900LL)},
        {"Hours", ad_make_int(calendar.tm_hour)},
        {"Month", ad_make_int(calendar.tm_mon + 1)},
        {"Offset", ad_make_int(time.abstime.offset)},
        {"Minutes", ad_make_int(calendar.tm_min)},
        {"Seconds", ad_make_int(calendar.tm_sec)},
    };
    return make_record(call, fields, COUNT(fields));
}

static AdValue split_reltime(const FunctionCall *call, double duration)
{
    int64_t parts[DURATION_PARTS];
    split_duration(truncate_real_32(fabs(duration)), parts);
    double seconds = (double)parts[DURATION_SECONDS] + (fabs(duration) - floor(fabs(duration)));
    if (duration < 0) {
        /* The first nonzero part has the sign. */
        size_t first = 0;
        while (first < DURATION_SECONDS && parts[first] <= 0)
            first++;
        if (first < DURATION_SECONDS)
            parts[first] = -parts[first];
        else
            seconds = -seconds;
    }
    RecordField fields[] = {
        {"Days", ad_make_int(parts[DURATION_DAYS])},
        {"Type", ad_make_string(STR("RelativeTime"))},
        {"Hours", ad_make_int(parts[DURATION_HOURS])},
        {"Minutes", ad_make_int(parts[DURATION_MINUTES])},
        {"Seconds", ad_make_real(seconds)},
    };
    return make_record(call, fields, COUNT(fields));
}

/* A number is a time in this machine's zone. */
static AdValue split_time(const FunctionCall *call, AdValue time)
{
    if (time.type == AD_RELTIME)
        return split_reltime(call, time.reltime);
    if (time.type == AD_INT || time.type == AD_REAL)
        time = make_local_time(call, convert_to_seconds(call, time));
    return time.type == AD_ABSTIME ? split_abstime(call, time) : AD_VALUE_ERROR;
}

AdValue call_split_time(const FunctionCall *call)
{
    if (call->args[0].type == AD_UNDEFINED &&
        dialect_has_feature(call->evaluator->dialect, AD_FEATURE_SPLIT_TIME_OF_UNDEFINED))
        return AD_VALUE_UNDEFINED;
    return split_time(call, call->args[0]);
}

/* Returns the record's named integer minus `origin`; 0 if it is absent. */
static int get_calendar_field(const FunctionCall *call, const Ad *record, const char *name,
                              uint32_t origin)
{
    const AdAttribute *attribute = ad_find_attribute(record, str_from_c(name));
    if (!attribute)
        return 0;
    AdValue value = attribute->expr ? evaluate_in_ad(call->evaluator, record, attribute->expr)
                                    : attribute->value;
    return value.type == AD_INT ? (int)((uint32_t)value.integer - origin) : 0;
}

static struct tm convert_to_calendar(const FunctionCall *call, const Ad *record)
{
    struct tm calendar = {
        .tm_year = get_calendar_field(call, record, "Year", 1900),
        .tm_mon = get_calendar_field(call, record, "Month", 1),
        .tm_mday = get_calendar_field(call, record, "Day", 0),
        .tm_hour = get_calendar_field(call, record, "Hours", 0),
        .tm_min = get_calendar_field(call, record, "Minutes", 0),
        .tm_sec = get_calendar_field(call, record, "Seconds", 0),
    };
    struct tm date = {
        .tm_year = calendar.tm_year, .tm_mon = calendar.tm_mon, .tm_mday = calendar.tm_mday};
    timegm(&date);
    calendar.tm_wday = date.tm_wday;
    calendar.tm_yday = date.tm_yday;
    return calendar;
}

AdValue call_format_time(const FunctionCall *call)
{
    AdValue time = call->count ? call->args[0] : call_time(call);
    if (time.type != AD_RECORD && time.type != AD_RELTIME)
        time = split_time(call, time);
    if (time.type != AD_RECORD || !call_has_string_arguments(call, 1))
        return AD_VALUE_ERROR;
    call_mark_impure(call); /* a format may name the zone */
    evaluator_charge_steps(call->evaluator, FORMATTED_BYTES / BYTES_PER_STEP);
    struct tm calendar = convert_to_calendar(call, time.record);
    const char *format =
        arena_copy_c_string(call->arena, call_get_optional_string(call, 1, STR("%c")));
    Buf text = {.arena = call->arena};
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* strftime takes no arguments by format */
    text.len = strftime(buf_reserve(&text, FORMATTED_BYTES), FORMATTED_BYTES, format, &calendar);
#pragma GCC diagnostic pop
    return call_make_string_result(call, &text);
}

AdValue call_interval(const FunctionCall *call)
{
    AdValue number = is_exceptional(call->args[0]) ? AD_VALUE_ERROR : call_int(call);
    if (number.type != AD_INT)
        return AD_VALUE_ERROR;
    int64_t parts[DURATION_PARTS];
    split_duration((int32_t)number.integer, parts);
    size_t first = 0;
    while (first + 1 < COUNT(parts) && !parts[first])
        first++;
    Buf text = {.arena = call->arena};
    buf_add_int(&text, parts[first]);
    for (size_t i = first + 1; i < COUNT(parts); i++)
        buf_printf(&text, "%c%02d", i == 1 ? '+' : ':', abs((int)parts[i]));
    return call_make_string_result(call, &text);
}
