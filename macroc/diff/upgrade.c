#include "diff/upgrade.h"

#include "resolve/daemons.h"

static const struct {
    char id[12], heading[32];
} categories[] = {
    [CATEGORY_BREAKING] = {"breaking", "What breaks"},
    [CATEGORY_SITE] = {"site", "Changes to the site's settings"},
    [CATEGORY_DEFAULT] = {"default", "Changed defaults"},
    [CATEGORY_NEW_KNOB] = {"new-knob", "Defaults of new knobs"},
};

const char *upgrade_get_heading(UpgradeCategory category)
{
    return categories[category].heading;
}

const char *upgrade_get_category_id(UpgradeCategory category)
{
    return categories[category].id;
}

void upgrade_copy_notes(Change *change, const Finding *finding)
{
    VEC_EACH (note, &finding->notes) {
        Str *target = note->is_help ? &change->help : &change->note;
        /* A note that has its own location is not meaningful without it. */
        if (!target->len && (note->is_help || !note->span.source))
            *target = note->text;
    }
}

static Version get_version(const Comparison *comparison, int side)
{
    return comparison->sides[side]->config->options.release.version;
}

/* `removed-knob` is an error for every loss, so its warnings are about harmless leftovers. */
static bool is_breaking_finding(const Change *change)
{
    return change->severity == SEVERITY_ERROR ||
           (change->severity == SEVERITY_WARNING && !str_equal(change->name, STR("removed-knob")));
}

static UpgradeCategory compute_category(const Comparison *comparison, const Change *change)
{
    if (change->kind == CHANGE_FINDING)
        return is_breaking_finding(change) ? CATEGORY_BREAKING : CATEGORY_SITE;
    if (change->fails[NEW_SIDE] && !change->fails[OLD_SIDE])
        return CATEGORY_BREAKING;
    if (!change->is_default)
        return CATEGORY_SITE;
    bool is_new =
        change->knob && !change->texts[OLD_SIDE].len &&
        knob_get_presence(change->knob, get_version(comparison, OLD_SIDE)) == KNOB_NOT_YET_READ;
    return is_new ? CATEGORY_NEW_KNOB : CATEGORY_DEFAULT;
}

static bool is_caused_by_release_only(const Change *change)
{
    for (size_t i = 0; i < change->causes.count; i++)
        if (change->causes.items[i]->kind != CAUSE_RELEASE)
            return false;
    return !change->causes.has_more;
}

/* Returns the longest subsystem that occurs as whole words in `name`, as SCHEDD does in
 * MAX_SCHEDD_LOG, or an empty string. */
static Str find_subsystem_in_name(Str name)
{
    Str longest = STR(""), word;
    for (Str rest = name; rest.len; str_split_first(&rest, '_', &word))
        for (size_t end = longest.len + 1; end <= rest.len; end++)
            if ((end == rest.len || rest.ptr[end] == '_') &&
                catalog_is_subsystem(str_slice(rest, 0, end)))
                longest = str_slice(rest, 0, end);
    return longest;
}

/* Returns the subsystem whose log, program, arguments or the like the knob of `change` sets,
 * whoever reads it; or an empty string. */
static Str get_configured_subsystem(const Change *change)
{
    Str subsystem = find_subsystem_in_name(change->name);
    bool is_per_subsystem =
        change->knob && str_find(knob_get_name(change->knob), STR("<SUBSYS>")) != STR_NONE;
    return is_per_subsystem || str_equal_nocase(change->name, subsystem) ||
                   str_equal_nocase(str_skip(change->name, subsystem.len), STR("_ARGS"))
               ? subsystem
               : STR("");
}

static bool is_read_on_host(const HostDaemons *daemons, const Change *change)
{
    if (change->knob && !daemons_may_read(daemons, change->knob))
        return false;
    Str subsystem = get_configured_subsystem(change);
    if (subsystem.len && !daemons_may_include(daemons, subsystem))
        return false;
    VEC_EACH (daemon, &change->daemons)
        if (!catalog_is_subsystem(*daemon) || daemons_may_include(daemons, *daemon))
            return true;
    return change->is_general;
}

/* An edit is always reported. The default of a name that no daemon reads matters only through the
 * knobs that refer to it, and those have their own changes. */
static bool affects_host(const HostDaemons *daemons, const Change *change)
{
    if (change->kind != CHANGE_KNOB || !is_caused_by_release_only(change))
        return true;
    if (change->is_default && change->knob && !change->is_read)
        return false;
    return is_read_on_host(daemons, change);
}

void upgrade_classify_changes(const Comparison *comparison, Changes *changes)
{
    if (comparison->same_release || !changes->count)
        return;
    HostDaemons daemons = daemons_find(comparison->sides[NEW_SIDE]->config);
    size_t kept_count = 0;
    VEC_EACH (change, changes) {
        change->category = compute_category(comparison, change);
        if (affects_host(&daemons, change))
            changes->items[kept_count++] = *change;
    }
    changes->count = kept_count;
}
