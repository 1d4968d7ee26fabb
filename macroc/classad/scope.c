/* scope.c - name resolution: attributes, MY and TARGET, selections and subscripts. */
#include "classad/evaluator.h"
#include "classad/value.h"

#include <time.h>

/* Represents the ad that encloses both ads of a match. It has no attributes and no target ad. */
static const Ad match_root;

static AttributeResolution resolve_to_value(Evaluator *evaluator, AdValue value)
{
    evaluator->computed = value;
    return (AttributeResolution){.value = &evaluator->computed};
}

static AdValue make_record_value(const Ad *ad)
{
    return ad ? (AdValue){.type = AD_RECORD, .record = ad} : AD_VALUE_UNDEFINED;
}

bool evaluator_increase_depth(Evaluator *evaluator)
{
    EvaluationScope *scope = &evaluator->scope;
    bool is_low = dialect_has_feature(evaluator->dialect, AD_FEATURE_LOW_RECURSION_LIMIT);
    if (scope->depth++ < (is_low ? LOW_MAX_DEPTH : HIGH_MAX_DEPTH))
        return true;
    evaluator_stop(evaluator, scope->eval_depth > 1 ? "depth for calls of eval()" : nullptr);
    return false;
}

bool evaluator_enter_reference(Evaluator *evaluator)
{
    if (!evaluator_increase_depth(evaluator))
        return false;
    evaluator->active_attributes[evaluator->scope.reference_depth++] = nullptr;
    return true;
}

void evaluator_leak_scope(Evaluator *evaluator, const Ad *ad)
{
    evaluator->scope.ad = ad;
    for (size_t i = evaluator->frames.count; i-- > 0 && evaluator_charge_steps(evaluator, 1);) {
        EvaluatorFrame *frame = &evaluator->frames.items[i];
        if (frame->scope.reference_depth != evaluator->scope.reference_depth ||
            frame->node->kind == EXPR_SELECT)
            break;
        frame->scope.ad = ad;
    }
}

static AttributeResolution enter_attribute(Evaluator *evaluator, const Ad *ad, const Expr *expr,
                                           const AdValue *value)
{
    if (!evaluator_enter_reference(evaluator))
        return resolve_to_value(evaluator, AD_VALUE_ERROR);
    evaluator->scope.ad = evaluator->scope.defining_ad = ad;
    return (AttributeResolution){expr, value};
}

static AttributeResolution record_missing_attribute(Evaluator *evaluator)
{
    static const AdValue undefined = {.type = AD_UNDEFINED};
    evaluator->evaluation->has_missing_attribute = true;
    return (AttributeResolution){.value = &undefined};
}

/* Returns the target ad of `ad`. */
static const Ad *get_other_ad(const Evaluator *evaluator, const Ad *ad)
{
    const Ad *target = evaluator->evaluation->target;
    if (ad == &match_root)
        return nullptr;
    return ad_get_root(ad) == target ? evaluator->my : target;
}

/* Resolves the built-in names, which apply if `ad` has no such attribute. */
static bool find_builtin_attribute(Evaluator *evaluator, const Ad *ad, Str name, AdValue *value)
{
    if (str_equal_nocase(name, STR("CurrentTime"))) {
        evaluator->evaluation->was_impure = true;
        *value = ad_make_int(time(nullptr));
    } else if (str_equal_nocase(name, STR("MY")) || str_equal_nocase(name, STR("self"))) {
        *value = make_record_value(ad);
    } else if (str_equal_nocase(name, STR("parent"))) {
        *value = make_record_value(ad->outer);
    } else if (str_equal_nocase(name, STR("root")) || str_equal_nocase(name, STR("toplevel"))) {
        *value = make_record_value(ad_get_root(ad));
    } else {
        return false;
    }
    return true;
}

const AdAttribute *find_in_enclosing_ads(Evaluator *evaluator, const Ad **ad, const Expr *reference)
{
    for (const Ad *enclosing = *ad; enclosing; enclosing = enclosing->outer) {
        const AdAttribute *attribute =
            ad_find_attribute_hashed(enclosing, reference->name, reference->hash);
        if (attribute) {
            *ad = enclosing;
            return attribute;
        }
        if (!evaluator_charge_steps(evaluator, 1))
            break;
    }
    return nullptr;
}

/* `fallback` is an ad to try last, or NULL. */
static AttributeResolution look_up_attribute(Evaluator *evaluator, const Ad *ad, const Expr *name,
                                             const Ad *fallback)
{
    evaluator_charge_steps(evaluator, name->name.len / 32);
    const Ad *defining_ad = ad;
    const AdAttribute *attribute = find_in_enclosing_ads(evaluator, &defining_ad, name);
    AdValue value;
    if ((!attribute || defining_ad != ad) &&
        find_builtin_attribute(evaluator, ad, name->name, &value))
        return resolve_to_value(evaluator, value);
    if (attribute)
        return enter_attribute(evaluator, defining_ad, attribute->expr, &attribute->value);
    attribute = ad_find_attribute_hashed(fallback, name->name, name->hash);
    if (attribute)
        return enter_attribute(evaluator, fallback, attribute->expr, &attribute->value);
    const Ad *other = get_other_ad(evaluator, ad);
    if (other &&
        (str_equal_nocase(name->name, STR("TARGET")) || str_equal_nocase(name->name, STR("other"))))
        return resolve_to_value(evaluator, make_record_value(other));
    evaluator->scope.ad = evaluator->evaluation->target ? &match_root : ad_get_root(ad);
    return record_missing_attribute(evaluator);
}

/* MY.x or TARGET.x within a record, which may have an attribute called MY or TARGET. */
static AttributeResolution follow_nested_scope(Evaluator *evaluator, const Expr *reference)
{
    Str name = reference->scope == SCOPE_MY ? STR("MY") : STR("TARGET");
    Expr scope = {.kind = EXPR_ATTRIBUTE, .name = name, .hash = str_hash_nocase(name)};
    return follow_selection(evaluator, evaluate_in_current_scope(evaluator, &scope), reference);
}

AttributeResolution follow_reference(Evaluator *evaluator, const Expr *reference)
{
    const Ad *ad = evaluator->scope.ad;
    if (reference->scope == SCOPE_ANY) {
        /* A name written within a record does not fall back on the other ad. */
        bool in_record = evaluator->scope.defining_ad->outer;
        return look_up_attribute(evaluator, ad, reference,
                                 in_record ? nullptr : get_other_ad(evaluator, ad));
    }
    /* The root of a pair is neither of its ads. */
    if (reference->scope == SCOPE_ROOT)
        return evaluator->evaluation->target
                   ? record_missing_attribute(evaluator)
                   : look_up_attribute(evaluator, ad_get_root(ad), reference, nullptr);
    if (ad->outer)
        return follow_nested_scope(evaluator, reference);
    if (reference->scope == SCOPE_TARGET)
        ad = get_other_ad(evaluator, ad);
    return ad ? look_up_attribute(evaluator, ad, reference, nullptr)
              : record_missing_attribute(evaluator);
}

static AdValue select_from_each_item(Evaluator *evaluator, AdValue list, const Expr *selection)
{
    if (!evaluator_charge_steps(evaluator, sizeof(Expr) / BYTES_PER_STEP))
        return AD_VALUE_ERROR;
    ListItems items = {};
    Expr *item_selection = expr_create(evaluator->arena, EXPR_SELECT, 1);
    item_selection->name = selection->name;
    item_selection->hash = selection->hash;
    for (size_t i = 0; i < list.list.items->count; i++) {
        item_selection->children[0] = list.list.items->children[i];
        if (!list_add_value(
                evaluator, &items,
                evaluate_in_scope(evaluator, evaluator->scope.ad, list.list.scope, item_selection)))
            break;
    }
    return list_finish(evaluator, &items);
}

AttributeResolution follow_selection(Evaluator *evaluator, AdValue owner, const Expr *selection)
{
    if (owner.type == AD_RECORD)
        return look_up_attribute(evaluator, owner.record, selection, nullptr);
    if (owner.type == AD_LIST)
        return resolve_to_value(evaluator, select_from_each_item(evaluator, owner, selection));
    return resolve_to_value(evaluator, is_exceptional(owner) ? owner : AD_VALUE_ERROR);
}

static AttributeResolution find_element(Evaluator *evaluator, const AdValue *owner,
                                        const AdValue *index)
{
    if (owner->type == AD_RECORD && index->type == AD_STRING) {
        evaluator_charge_steps(evaluator, index->string.len / BYTES_PER_STEP);
        const AdAttribute *attribute = ad_find_attribute(owner->record, index->string);
        return attribute
                   ? enter_attribute(evaluator, owner->record, attribute->expr, &attribute->value)
                   : record_missing_attribute(evaluator);
    }
    /* Only the low 32 bits of an index count. */
    if (owner->type != AD_LIST || index->type != AD_INT ||
        (uint32_t)index->integer >= owner->list.items->count)
        return resolve_to_value(evaluator, AD_VALUE_ERROR);
    return enter_attribute(evaluator, owner->list.scope,
                           owner->list.items->children[(uint32_t)index->integer],
                           &evaluator->computed);
}

AdValue evaluate_subscript(Evaluator *evaluator, const AdValue *owner, const AdValue *index)
{
    if (owner->type == AD_ERROR || index->type == AD_ERROR)
        return AD_VALUE_ERROR;
    if (owner->type == AD_UNDEFINED || index->type == AD_UNDEFINED)
        return AD_VALUE_UNDEFINED;
    AttributeResolution element = find_element(evaluator, owner, index);
    AdValue value =
        element.expr ? evaluate_in_current_scope(evaluator, element.expr) : *element.value;
    evaluator_recover(evaluator);
    return value;
}
