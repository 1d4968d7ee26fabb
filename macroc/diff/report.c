#include "diff/report.h"

#include "base/host_ranges.h"
#include "diff/number_range.h"

static constexpr int MAX_DAEMONS = 4;
static constexpr int MAX_LISTED_DEFAULTS = 4;

static size_t find_first_host(const HostSets *hosts)
{
    size_t first = SIZE_MAX;
    VEC_EACH (set, hosts)
        first = (*set)->indexes.items[0] < first ? (*set)->indexes.items[0] : first;
    return first;
}

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_variants(const void *a, const void *b)
{
    return compare_sizes(find_first_host(&(*(ChangeVariant *const *)a)->hosts),
                         find_first_host(&(*(ChangeVariant *const *)b)->hosts));
}

static void summarize_row(Arena *arena, ChangeRow *row)
{
    VEC_SORT(&row->variants, compare_variants);
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++) {
        Str first = row->change.texts[side] = row->variants.items[0]->texts[side];
        if (row->variants.count == 1)
            continue;
        NumberRange range = number_range_create(arena, first);
        for (size_t i = 1; i < row->variants.count && !row->is_example; i++)
            row->is_example = !number_range_widen(&range, row->variants.items[i]->texts[side]);
        row->change.texts[side] = number_range_format(arena, &range);
    }
    for (int side = OLD_SIDE; side <= NEW_SIDE && row->is_example; side++)
        row->change.texts[side] = row->variants.items[0]->texts[side];
}

static int compare_locations(FileLine a, FileLine b)
{
    int order = compare_sizes(!a.file.len, !b.file.len);
    order = order ? order : str_compare(a.file, b.file);
    return order ? order : compare_sizes(a.line, b.line);
}

static int compare_causes(const Causes *a, const Causes *b)
{
    int order = compare_sizes(!a->count, !b->count);
    for (size_t i = 0; !order && i < a->count && i < b->count; i++) {
        const Cause *x = a->items[i], *y = b->items[i];
        order = compare_locations(x->location, y->location);
        order = order ? order : compare_sizes(x->kind, y->kind);
        order = order ? order : str_compare(x->text, y->text);
        order = order ? order : compare_sizes(x->condition.line, y->condition.line);
        order = order ? order : str_compare(x->condition.file, y->condition.file);
    }
    return order ? order : compare_sizes(a->count + a->has_more, b->count + b->has_more);
}

/* The edited knob sorts before those that depend on it. */
static bool is_indirect(const Change *change)
{
    Str prefix, edited = change->causes.count ? change->causes.items[0]->name : STR("");
    name_split_prefix(edited, &prefix, &edited);
    return !str_equal_nocase(edited, change->name);
}

static bool is_minor_change(const Change *change)
{
    return change->is_derived_default && !change_is_restart_required(change);
}

static int compare_rows(const void *left, const void *right)
{
    const Change *a = &(*(ChangeRow *const *)left)->change,
                 *b = &(*(ChangeRow *const *)right)->change;
    int order = compare_sizes(a->kind, b->kind);
    if (!order && a->category)
        order = compare_sizes(b->severity, a->severity);
    order = order ? order : compare_causes(&a->causes, &b->causes);
    order = order ? order : compare_locations(a->location, b->location);
    order = order ? order : compare_sizes(is_minor_change(a), is_minor_change(b));
    order = order ? order : compare_sizes(is_indirect(a), is_indirect(b));
    order = order ? order : str_compare_nocase(a->name, b->name);
    order = order ? order : compare_sizes(!a->is_general, !b->is_general);
    if (!order && a->daemons.count && b->daemons.count)
        order = str_compare_nocase(a->daemons.items[0], b->daemons.items[0]);
    return order ? order : compare_sizes(a->discriminator, b->discriminator);
}

static int compare_groups(const void *left, const void *right)
{
    const ChangeGroup *a = *(ChangeGroup *const *)left, *b = *(ChangeGroup *const *)right;
    int order = compare_sizes(a->category, b->category);
    order = order ? order : compare_sizes(b->host_count, a->host_count);
    order = order ? order : compare_sizes(a->first_host, b->first_host);
    return order ? order : (a->digest > b->digest) - (a->digest < b->digest);
}

/* Host sets are keyed by size and digest, so that no row has to enumerate its hosts. */
static ChangeGroup *get_host_group(DiffReport *report, Map *groups, const ChangeRow *row)
{
    uint64_t key[3] = {0, 0, row->change.category};
    VEC_EACH (variant, &row->variants) {
        VEC_EACH (set, &(*variant)->hosts) {
            key[0] += (*set)->indexes.count;
            key[1] += (*set)->digest;
        }
    }
    ChangeGroup *group = map_get(groups, (Str){(const char *)key, sizeof key});
    if (group)
        return group;
    group = NEW(report->arena, ChangeGroup);
    VEC_EACH (variant, &row->variants)
        VEC_EACH (set, &(*variant)->hosts)
            VEC_PUSH(report->arena, &group->hosts, *set);
    group->host_count = (size_t)key[0];
    group->digest = key[1];
    group->category = row->change.category;
    group->first_host = find_first_host(&group->hosts);
    map_put(groups, arena_copy(report->arena, (Str){(const char *)key, sizeof key}), group);
    VEC_PUSH(report->arena, &report->groups, group);
    return group;
}

static void count_changed_hosts(DiffReport *report)
{
    bool *is_counted =
        NEW_ARRAY(report->arena, bool, report->pool ? pool_count_hosts(report->pool) : 1);
    VEC_EACH (group, &report->groups) {
        if ((*group)->rows.items[0]->change.kind == CHANGE_FINDING)
            continue;
        VEC_EACH (set, &(*group)->hosts) {
            VEC_EACH (index, &(*set)->indexes) {
                report->changed_hosts += !is_counted[*index];
                is_counted[*index] = true;
            }
        }
    }
}

DiffReport *report_create(Arena *arena, const ChangeAggregator *aggregator, const Pool *pool)
{
    DiffReport *report = NEW(arena, DiffReport);
    *report = (DiffReport){.arena = arena, .pool = pool};
    Map groups = {.arena = arena, .is_case_sensitive = true}, knobs = {.arena = arena};
    for (size_t i = 0; i < aggregator->rows.count; i++) {
        ChangeRow *row = aggregator->rows.entries[i].value;
        summarize_row(arena, row);
        ChangeGroup *group = get_host_group(report, &groups, row);
        VEC_PUSH(arena, &group->rows, row);
        if (row->change.kind == CHANGE_KNOB && map_add(&knobs, row->change.name))
            report->restart_count += change_is_restart_required(&row->change);
        report->slots_change |= row->change.kind == CHANGE_SLOTS;
        report->finding_count += row->change.kind == CHANGE_FINDING;
    }
    report->knob_count = knobs.count;
    VEC_EACH (group, &report->groups)
        VEC_SORT(&(*group)->rows, compare_rows);
    VEC_SORT(&report->groups, compare_groups);
    count_changed_hosts(report);
    return report;
}

/* Returns the names of the hosts of `pool` that `other_pool` does not contain. */
static StrVec list_exclusive_hosts(Arena *arena, const Pool *pool, const Pool *other_pool)
{
    StrVec names = {};
    for (size_t i = 0, other_index; i < pool_count_hosts(pool); i++) {
        Str name = pool_get_host_name(pool, i, arena);
        if (!pool_find_host(other_pool, name, &other_index))
            VEC_PUSH(arena, &names, name);
    }
    return names;
}

void report_compare_pools(DiffReport *report, const Pool *old_pool)
{
    report->added_hosts = list_exclusive_hosts(report->arena, report->pool, old_pool);
    report->removed_hosts = list_exclusive_hosts(report->arena, old_pool, report->pool);
}

static void mask_row(Arena *arena, ChangeRow *row)
{
    Change *change = &row->change;
    for (size_t i = 0; i < change->causes.count; i++) {
        Cause *cause = NEW(arena, Cause);
        *cause = *change->causes.items[i];
        cause->text = mask_text(cause->text, cause->is_private);
        cause->location.file = mask_source_name(cause->location.file);
        cause->condition.file = mask_source_name(cause->condition.file);
        change->causes.items[i] = cause;
    }
    change->location.file = mask_source_name(change->location.file);
    if (!change->is_private)
        return;
    change->note = change->help = STR("");
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++)
        change->texts[side] = mask_text(change->texts[side], true);
    row->variants.count = 1;
    row->is_example = false;
}

void report_mask_private(DiffReport *report)
{
    VEC_EACH (group, &report->groups)
        VEC_EACH (row, &(*group)->rows)
            mask_row(report->arena, *row);
}

Str report_format_host_names(const DiffReport *report, Arena *arena, const HostSets *hosts,
                             size_t max_length)
{
    StrVec names = {};
    VEC_EACH (set, hosts)
        VEC_EACH (index, &(*set)->indexes)
            VEC_PUSH(arena, &names, pool_get_host_name(report->pool, *index, arena));
    return host_ranges_format(arena, &names, max_length);
}

Str report_format_group(const DiffReport *report, const ChangeGroup *group)
{
    bool is_all = group->host_count > 1 && group->host_count == pool_count_hosts(report->pool);
    return str_printf(report->arena, "%s%s", is_all ? "All " : "",
                      format_count(report->arena, group->host_count, "host").ptr);
}

const char *report_get_category_heading(const DiffReport *report, ChangeGroup *const *group)
{
    UpgradeCategory previous = group == report->groups.items ? CATEGORY_NONE : group[-1]->category;
    return (*group)->category == previous ? nullptr : upgrade_get_heading((*group)->category);
}

/* Adds a sentence with the number of breaking changes, if `report` is an upgrade report. */
static void add_breaking_summary(Buf *text, const DiffReport *report)
{
    if (!report->groups.count || report->groups.items[0]->category == CATEGORY_NONE)
        return;
    size_t count = 0;
    VEC_EACH (group, &report->groups)
        count += (*group)->category == CATEGORY_BREAKING ? (*group)->rows.count : 0;
    if (count)
        buf_printf(text, "%s. ", format_count(report->arena, count, "breaking change").ptr);
    else
        buf_add_c(text, "No breaking change found. ");
}

Str report_format_summary(const DiffReport *report)
{
    Arena *arena = report->arena;
    Buf text = {.arena = arena};
    add_breaking_summary(&text, report);
    if (report->knob_count)
        buf_printf(&text, "%s change%s", format_count(arena, report->knob_count, "knob").ptr,
                   report->knob_count == 1 ? "s" : "");
    else
        buf_add_c(&text, "No value changes");
    if (report->pool && report->knob_count)
        buf_printf(&text, " on %zu of %s", report->changed_hosts,
                   format_count(arena, pool_count_hosts(report->pool), "host").ptr);
    if (report->restart_count)
        buf_printf(&text, "; %zu need%s a restart", report->restart_count,
                   report->restart_count == 1 ? "s" : "");
    buf_add_c(&text, report->slots_change ? ". The slots change." : ".");
    if (report->added_hosts.count)
        buf_printf(&text, " %s added.", format_count(arena, report->added_hosts.count, "host").ptr);
    if (report->removed_hosts.count)
        buf_printf(&text, " %s removed.",
                   format_count(arena, report->removed_hosts.count, "host").ptr);
    if (report->finding_count)
        buf_printf(&text, " %s.", format_count(arena, report->finding_count, "new finding").ptr);
    if (report->has_errors)
        buf_add_c(&text, " The new side has errors, so this may not be all.");
    return buf_finish(&text);
}

bool group_get_next_section(const ChangeGroup *group, Arena *arena, ReportSection *section)
{
    size_t start = section->end, end = start;
    if (start == group->rows.count)
        return false;
    const Change *first = &group->rows.items[start]->change;
    *section = (ReportSection){.rows = group->rows.items + start};
    for (; end < group->rows.count; end++) {
        const Change *change = &group->rows.items[end]->change;
        if (change->kind != first->kind || compare_causes(&change->causes, &first->causes))
            break;
        if (!is_minor_change(change))
            section->count++;
        else if (!section->defaults.count || !str_equal(VEC_LAST(&section->defaults), change->name))
            VEC_PUSH(arena, &section->defaults, change->name);
    }
    section->end = end;
    if (section->defaults.count <= MAX_LISTED_DEFAULTS) {
        section->count = end - start;
        section->defaults.count = 0;
    }
    return true;
}

bool change_list_daemons(Arena *arena, const Change *change, StrVec *daemons)
{
    *daemons = change->is_general ? (StrVec){} : change->daemons;
    if (!change->is_general)
        return true;
    StrVec consumers = knob_list_consumers(arena, change->is_read ? change->knob : nullptr);
    VEC_EACH (consumer, &consumers) {
        bool is_excepted = false;
        VEC_EACH (exception, &change->daemons)
            is_excepted |= str_equal_nocase(*exception, *consumer);
        if (!is_excepted)
            VEC_PUSH(arena, daemons, *consumer);
    }
    return consumers.count > 0;
}

bool change_is_restart_required(const Change *change)
{
    return change->kind == CHANGE_SLOTS ||
           (change->is_read && knob_is_restart_required(change->knob));
}

Str change_format_scope(Arena *arena, const Change *change)
{
    StrVec daemons;
    bool is_listed = change_list_daemons(arena, change, &daemons);
    bool is_read = change->is_read;
    if (is_listed && !daemons.count)
        return STR("its readers override it");
    Buf text = {.arena = arena};
    if (!is_listed && (is_read || change->daemons.count))
        buf_add_c(&text, change->daemons.count ? "all but " : "all");
    buf_add(&text, format_list(arena, is_listed ? &daemons : &change->daemons, MAX_DAEMONS));
    if (is_read)
        buf_add_c(&text, change_is_restart_required(change) ? ": restart" : ": reconfig");
    return buf_finish(&text);
}

Str cause_format_label(const Cause *cause)
{
    switch (cause->kind) {
    case CAUSE_REMOVED:
        return STR(", removed:");
    case CAUSE_MOVED:
        return STR(", now read last:");
    case CAUSE_CONDITION:
        return STR(", now decided otherwise:");
    case CAUSE_FACT:
        return STR("The fact");
    case CAUSE_ENVIRONMENT:
        return STR("The daemons' environment");
    case CAUSE_RELEASE:
        return STR("The release");
    default:
        return STR(":");
    }
}
