/* Whether ignoring a removed knob loses anything: the catalogue's column `lost_if`, applied to the
 * knob's final value on this host. */
#include "diag/source_map.h"
#include "lint/rules/checks.h"
#include "resolve/daemons.h"

/* Returns the value of `replacement` for the daemons that would read `symbol`. */
static const Value *get_replacement_value(Lint *lint, const Symbol *symbol, Str replacement)
{
    Str prefix, name;
    View *view = name_split_prefix(symbol->name, &prefix, &name)
                     ? config_get_view_by_name(lint->config, prefix, STR(""))
                     : lint->config->default_view;
    return view_get_value_by_name(view, arena_copy(lint->config->arena, replacement));
}

static bool has_all_items(Lint *lint, Str list, Str required_items)
{
    Map items = {.arena = lint->arena};
    for (Str item; str_next_item(&list, &item);)
        map_add(&items, item);
    for (Str item; str_next_item(&required_items, &item);)
        if (!map_get(&items, item))
            return false;
    return true;
}

/* Returns true if the sources assign `replacement` so that it has the effect of `value`. */
static bool is_replaced(Lint *lint, const Symbol *symbol, const Value *value, Str replacement)
{
    if (!replacement.len)
        return false;
    const Value *successor = get_replacement_value(lint, symbol, replacement);
    if (successor->flags & (VALUE_UNKNOWN | VALUE_FAILED))
        return true;
    if (knob_get_loss_condition(symbol->knob) == LOST_IF_ITEMS)
        return find_wildcard_item(successor->text).len ||
               has_all_items(lint, successor->text, value->text);
    return successor->assignment || lint_get_name_uses(lint, replacement) & NAME_USE_ASSIGNED;
}

bool is_setting_lost(Lint *lint, Symbol *symbol, Str replacement)
{
    LossCondition condition = knob_get_loss_condition(symbol->knob);
    if (condition == LOST_NEVER)
        return false;
    const Value *value = view_get_value(lint->config->default_view, symbol);
    if (!value_is_nonempty(value))
        return false;
    if (condition == LOST_IF_TRUE) {
        TypedValue flag = resolve_typed_value(lint->config, lint->arena, value, AD_BOOL);
        /* Old releases took any word that starts with `t` for true. */
        if (flag.status == TYPED_VALID ? !flag.number.value.boolean
                                       : !has_any_prefix(str_trim(value->text), "T"))
            return false;
    }
    HostDaemons daemons = daemons_find(lint->config);
    return (lint->is_incomplete || daemons_may_read(&daemons, symbol->knob)) &&
           !is_replaced(lint, symbol, value, replacement);
}

/* Returns whether `text` is an empty list when each of its holes renders to nothing. */
static bool has_only_holes(Str text)
{
    Str hole_start = STR("$(" HOLE_PREFIX);
    for (Str item; str_next_item(&text, &item);) {
        while (str_has_prefix(item, hole_start))
            item = str_skip(item, HOLE_NAME_LENGTH + strlen("$()"));
        if (item.len)
            return false;
    }
    return true;
}

/* Returns whether the value of `symbol` meets `lost_if` whatever its unknown parts are. */
static bool is_condition_certain(Lint *lint, Symbol *symbol, Str replacement)
{
    const Value *value = view_get_value(lint->config->default_view, symbol);
    if (!(value->flags & (VALUE_UNKNOWN | VALUE_FAILED)))
        return true;
    LossCondition condition = knob_get_loss_condition(symbol->knob);
    if (condition == LOST_IF_TRUE || !is_value_determined(lint, value) ||
        has_only_holes(value->text))
        return false;
    /* An unknown item may equal an item of the replacement. */
    return condition != LOST_IF_ITEMS || !replacement.len ||
           !value_is_nonempty(get_replacement_value(lint, symbol, replacement));
}

/* Returns whether a known entry of DAEMON_LIST reads `knob`. Sources that do not assign
 * DAEMON_LIST are taken to be for a host that runs a reader. */
static bool has_known_reader(Lint *lint, const Knob *knob)
{
    View *master = config_get_view_by_name(lint->config, STR("MASTER"), STR(""));
    const Value *list = view_get_value_by_name(master, STR("DAEMON_LIST"));
    HostDaemons daemons =
        is_value_determined(lint, list) ? daemons_find(lint->config) : (HostDaemons){};
    daemons.is_known = list->assignment || list->flags & (VALUE_UNKNOWN | VALUE_FAILED);
    return daemons_may_read(&daemons, knob);
}

bool is_loss_certain(Lint *lint, Symbol *symbol, Str replacement)
{
    /* An unread source, or a hole in a name or alone on its line, may set the replacement. */
    return !(lint->is_incomplete && replacement.len) &&
           is_condition_certain(lint, symbol, replacement) && has_known_reader(lint, symbol->knob);
}
