#include "base/host_ranges.h"

#include "base/map.h"

constexpr int MAX_DIGITS = 18;

/* A name, split around the number that distinguishes it within its group. The number may be
 * empty. */
typedef struct {
    Str prefix, digits, suffix;
    int64_t number;
} SplitHostName;

typedef VEC(SplitHostName) SplitHostNames;

/* Advances to the next number in the name. Initially, `after` is the whole name. */
static bool find_next_number(Str name, SplitHostName *host)
{
    size_t end = name.len - host->suffix.len;
    while (end < name.len) {
        size_t start = end;
        while (end < name.len && is_digit(name.ptr[end]))
            end++;
        if (end > start && end - start <= MAX_DIGITS) {
            *host = (SplitHostName){str_slice(name, 0, start), str_slice(name, start, end),
                                    str_skip(name, end), 0};
            return str_parse_int(host->digits, &host->number);
        }
        end++;
    }
    return false;
}

/* Returns the count of names that differ from this one only in its number. */
static size_t *get_group_size(Map *groups, Buf *key, SplitHostName host)
{
    key->len = 0;
    buf_add(key, host.prefix);
    buf_add_char(key, '\0');
    buf_add(key, host.suffix);
    size_t *size = map_get(groups, buf_get_str(key));
    if (!size) {
        size = NEW(groups->arena, size_t);
        map_put(groups, arena_copy(groups->arena, buf_get_str(key)), size);
    }
    return size;
}

/* Splits each name at the number that yields the largest group; r1-n07.dc2 has three candidates. */
static SplitHostNames split_names(Arena *arena, const StrVec *names)
{
    Map groups = {.arena = arena, .is_case_sensitive = true};
    Buf key = {.arena = arena};
    VEC_EACH (name, names)
        for (SplitHostName host = {.suffix = *name}; find_next_number(*name, &host);)
            ++*get_group_size(&groups, &key, host);
    SplitHostNames hosts = {NEW_ARRAY(arena, SplitHostName, names->count), 0, names->count};
    VEC_EACH (name, names) {
        SplitHostName best = {.prefix = *name};
        size_t largest = 0;
        for (SplitHostName host = {.suffix = *name}; find_next_number(*name, &host);) {
            size_t size = *get_group_size(&groups, &key, host);
            if (size >= largest) {
                largest = size;
                best = host;
            }
        }
        hosts.items[hosts.count++] = best;
    }
    return hosts;
}

static int compare_groups(const SplitHostName *a, const SplitHostName *b)
{
    int order = str_compare(a->prefix, b->prefix);
    if (!order)
        order = (a->digits.len > 0) - (b->digits.len > 0);
    return order ? order : str_compare(a->suffix, b->suffix);
}

static int compare_hosts(const void *left, const void *right)
{
    const SplitHostName *a = left;
    const SplitHostName *b = right;
    int order = compare_groups(a, b);
    if (!order)
        order = (int)a->digits.len - (int)b->digits.len;
    return order ? order : str_compare(a->digits, b->digits);
}

static void sort_hosts(SplitHostNames *hosts)
{
    VEC_SORT(hosts, compare_hosts);
    size_t unique_count = 0;
    for (size_t i = 0; i < hosts->count; i++)
        if (!unique_count || compare_hosts(&hosts->items[i], &hosts->items[unique_count - 1]) != 0)
            hosts->items[unique_count++] = hosts->items[i];
    hosts->count = unique_count;
}

/* A range keeps the width of its first number, so 9 leads to 10 and never to 010. */
static bool is_next_in_range(const SplitHostName *a, const SplitHostName *b)
{
    return b->number == a->number + 1 &&
           (a->digits.len == b->digits.len || b->digits.ptr[0] != '0');
}

/* Appends ranges until the group ends or the length limit is reached. Returns the first omitted
 * host. */
static const SplitHostName *add_group(Buf *out, const SplitHostName *host, const SplitHostName *end,
                                      size_t max_length)
{
    const SplitHostName *first = host;
    bool has_several = host + 1 < end && compare_groups(host, host + 1) == 0;
    buf_add(out, first->prefix);
    buf_add_c(out, has_several ? "[" : "");
    do {
        const SplitHostName *start = host++;
        while (host < end && compare_groups(first, host) == 0 && is_next_in_range(host - 1, host))
            host++;
        buf_add_c(out, start == first ? "" : ",");
        buf_add(out, start->digits);
        if (host - 1 != start)
            buf_printf(out, "-%.*s", STR_ARG(host[-1].digits));
    } while (host < end && compare_groups(first, host) == 0 && out->len < max_length);
    buf_add_c(out, has_several ? "]" : "");
    buf_add(out, first->suffix);
    return host;
}

Str host_ranges_format(Arena *arena, const StrVec *names, size_t max_length)
{
    if (!names->count)
        return STR("");
    Arena *scratch = arena_create_child(arena);
    SplitHostNames hosts = split_names(scratch, names);
    sort_hosts(&hosts);
    Buf out = {.arena = arena};
    const SplitHostName *end = hosts.items + hosts.count;
    const SplitHostName *host = add_group(&out, hosts.items, end, max_length);
    while (host < end && out.len < max_length) {
        buf_add_c(&out, ", ");
        host = add_group(&out, host, end, max_length);
    }
    if (host < end)
        buf_printf(&out, " and %td more", end - host);
    arena_free(scratch);
    buf_get_c_string(&out);
    return buf_get_str(&out);
}
