#include "host/host_pattern.h"

#include "base/buf.h"
#include "base/limits.h"

constexpr int MAX_DIGITS = 18;
/* Each name parses its lists again, so this bounds the commas times the hosts of a pattern. */
constexpr uint64_t MAX_LIST_WORK = 16 << 20;

typedef struct {
    int64_t first, last, step;
    size_t min_width, max_width;
    bool is_letters;
} HostRange;

static bool read_number(Str text, int64_t *number)
{
    return text.len && text.len <= MAX_DIGITS && is_digit(text.ptr[0]) &&
           str_parse_int(text, number);
}

static bool is_letter_pair(Str first, Str last)
{
    return first.len == 1 && last.len == 1 && is_alpha(first.ptr[0]) && is_alpha(last.ptr[0]) &&
           (first.ptr[0] >= 'a') == (last.ptr[0] >= 'a');
}

/* Parses one item of a list, such as "1-9" or "7". Returns an error message, or NULL. */
static const char *parse_range(Str text, HostRange *range)
{
    Str first, last;
    *range = (HostRange){.step = 1};
    text = str_trim(text);
    if (!str_split_first(&text, str_has_char(text, '-') ? '-' : ':', &first))
        text = first;
    bool has_step = str_split_first(&text, ':', &last);
    range->is_letters = is_letter_pair(first, last);
    if (range->is_letters) {
        range->first = (unsigned char)first.ptr[0];
        range->last = (unsigned char)last.ptr[0];
    } else if (!read_number(first, &range->first) || !read_number(last, &range->last)) {
        return "a range looks like [001-200], [001:200], [01-04,07] or [a:f]";
    }
    if (has_step && (!read_number(text, &range->step) || !range->step))
        return "the step of a range is a number from 1 up";
    range->min_width = first.ptr[0] == '0' ? first.len : 1;
    range->max_width = first.len > last.len ? first.len : last.len;
    if (last.ptr[0] == '0' && last.len > first.len)
        return "only the end of its range has leading zeros";
    return range->first > range->last ? "its range is descending" : nullptr;
}

static size_t get_range_size(const HostRange *range)
{
    int64_t size = (range->last - range->first) / range->step + 1;
    return size > LIMIT_HOSTS ? LIMIT_HOSTS + 1 : (size_t)size;
}

/* The comma-separated ranges between a pair of brackets. */
typedef struct {
    Str text;
    size_t size; /* its member count, which saturates above LIMIT_HOSTS */
    size_t max_width, comma_count;
    HostRange last_range;
} RangeList;

/* Consumes a list such as "1-4,7]" from `rest`. Returns an error message, or NULL. */
static const char *parse_range_list(Str *rest, RangeList *list)
{
    *list = (RangeList){};
    if (!str_split_first(rest, ']', &list->text))
        return "its `[` has no `]`";
    for (Str items = list->text, item;; list->comma_count++) {
        bool has_more = str_split_first(&items, ',', &item);
        const char *error_message = parse_range(item, &list->last_range);
        if (error_message)
            return error_message;
        if (list->size <= LIMIT_HOSTS)
            list->size += get_range_size(&list->last_range);
        if (list->last_range.max_width > list->max_width)
            list->max_width = list->last_range.max_width;
        if (!has_more)
            return nullptr;
    }
}

const char *host_pattern_count_hosts(Str pattern, size_t *count)
{
    if (!pattern.len || pattern.ptr[0] == '.' || pattern.ptr[0] == '-')
        return "a host name starts with a letter, a digit or `_`";
    uint64_t total = 1, comma_count = 0;
    for (size_t length = 0; pattern.len;) {
        char c = pattern.ptr[0];
        pattern = str_skip(pattern, 1);
        if (c == '[') {
            RangeList list;
            const char *error_message = parse_range_list(&pattern, &list);
            if (error_message)
                return error_message;
            length += list.max_width;
            comma_count += list.comma_count;
            total *= total <= LIMIT_HOSTS ? list.size : 1;
        } else if (c == '.' || c == '-' || is_word_char(c)) {
            length++;
        } else {
            return "a host name has only ASCII letters, digits, `.`, `-` and `_`";
        }
        if (length > MAX_HOST_NAME_LENGTH)
            return "it exceeds the limit of 250 characters";
    }
    *count = total > LIMIT_HOSTS ? LIMIT_HOSTS + 1 : (size_t)total;
    return *count * comma_count > MAX_LIST_WORK ? "its lists are too long; split it" : nullptr;
}

static void add_member(HostName *name, const HostRange *range, size_t index)
{
    int64_t value = range->first + (int64_t)index * range->step;
    if (range->is_letters) {
        name->text[name->len++] = (char)value;
        return;
    }
    size_t width = 1;
    for (int64_t rest = value; rest > 9; rest /= 10)
        width++;
    width = width > range->min_width ? width : range->min_width;
    for (size_t i = width; i--; value /= 10)
        name->text[name->len + i] = (char)('0' + value % 10);
    name->len += width;
}

static void add_list_member(HostName *name, const RangeList *list, size_t index)
{
    HostRange range = list->last_range;
    for (Str items = list->text, item; list->comma_count && str_next_token(&items, ",", &item) &&
                                       !parse_range(item, &range) &&
                                       index >= get_range_size(&range);)
        index -= get_range_size(&range);
    add_member(name, &range, index);
}

Str host_pattern_simplify(Arena *arena, Str pattern)
{
    Buf simple = {.arena = arena};
    const char *copied = pattern.ptr, *end = pattern.ptr + pattern.len;
    RangeList list;
    for (Str rest = pattern, literal;
         str_split_first(&rest, '[', &literal) && !parse_range_list(&rest, &list);) {
        if (list.size > 1)
            continue;
        HostName member = {.len = 0};
        add_list_member(&member, &list, 0);
        buf_add(&simple, (Str){copied, (size_t)(literal.ptr + literal.len - copied)});
        buf_add(&simple, (Str){member.text, member.len});
        copied = end - rest.len;
    }
    if (!simple.len)
        return pattern;
    buf_add(&simple, (Str){copied, (size_t)(end - copied)});
    return buf_finish(&simple);
}

Str host_pattern_get_name(Str pattern, size_t count, size_t index, HostName *name)
{
    name->len = 0;
    while (pattern.len) {
        Str literal;
        RangeList list;
        bool has_range = str_split_first(&pattern, '[', &literal);
        memcpy(name->text + name->len, literal.ptr, literal.len);
        name->len += literal.len;
        if (has_range && !parse_range_list(&pattern, &list)) {
            count /= list.size;
            add_list_member(name, &list, index / count);
            index %= count;
        }
    }
    return (Str){name->text, name->len};
}

static bool is_range_member(const HostRange *range, Str text)
{
    int64_t value;
    if (range->is_letters)
        value = range->first >= 'a' ? lowercase_char(text.ptr[0]) : uppercase_char(text.ptr[0]);
    else if (!read_number(text, &value))
        return false;
    if (value < range->first || value > range->last)
        return false;
    HostName member = {.len = 0};
    add_member(&member, range, (size_t)((value - range->first) / range->step));
    return str_equal_nocase((Str){member.text, member.len}, text);
}

bool host_pattern_has_member(Str list, Str text)
{
    HostRange range;
    for (Str item; text.len && text.len <= MAX_DIGITS && str_next_token(&list, ",", &item);)
        if (!parse_range(item, &range) && is_range_member(&range, text))
            return true;
    return false;
}
