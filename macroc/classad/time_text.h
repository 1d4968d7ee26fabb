/* time_text.h - absolute and relative times as text. */
#ifndef MACROC_CLASSAD_TIME_TEXT_H
#define MACROC_CLASSAD_TIME_TEXT_H

#include "classad/classad.h"

#include <time.h>

constexpr int SECONDS_IN_MINUTE = 60;
constexpr int SECONDS_IN_HOUR = 3600;
constexpr int SECONDS_IN_DAY = 86400;

enum { DURATION_DAYS, DURATION_HOURS, DURATION_MINUTES, DURATION_SECONDS, DURATION_PARTS };

/* Splits `duration`, in seconds, into `parts`. Each part has the sign of `duration`. */
static inline void split_duration(int64_t duration, int64_t parts[DURATION_PARTS])
{
    parts[DURATION_DAYS] = duration / SECONDS_IN_DAY;
    parts[DURATION_HOURS] = duration % SECONDS_IN_DAY / SECONDS_IN_HOUR;
    parts[DURATION_MINUTES] = duration % SECONDS_IN_HOUR / SECONDS_IN_MINUTE;
    parts[DURATION_SECONDS] = duration % SECONDS_IN_MINUTE;
}

/* Parses `text` such as 2021-03-14T15:09:26+01:00; returns `error` if it is invalid. Without a time
 * zone it is local time, and `*local` is set. */
AdValue abstime_parse(Str text, bool *local);

/* Parses `text` such as 1+02:03:04.5 or 1d2h3m4s; returns `error` if it is invalid. */
AdValue reltime_parse(Arena *arena, Str text);

/* Prints the absolute or relative `time`, without the enclosing absTime() or relTime(). */
void time_print(Buf *out, AdValue time);

/* Returns the broken-down `time` in its own time zone. */
struct tm abstime_get_calendar(AdValue time);

/* Returns the broken-down time of `seconds` in the local time zone. */
struct tm time_get_local_calendar(int64_t seconds);

#endif
