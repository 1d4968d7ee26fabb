#include "syntax/reference.h"

static const struct {
    char name[15];
    unsigned char kind;
} functions[] = {
    {"INT", REFERENCE_INT},
    {"ENV", REFERENCE_ENV},
    {"REAL", REFERENCE_REAL},
    {"STRING", REFERENCE_STRING},
    {"EVAL", REFERENCE_EVAL},
    {"SUBSTR", REFERENCE_SUBSTR},
    {"CHOICE", REFERENCE_CHOICE},
    {"RANDOM_CHOICE", REFERENCE_RANDOM_CHOICE},
    {"RANDOM_INTEGER", REFERENCE_RANDOM_INTEGER},
    {"DIRNAME", REFERENCE_DIRNAME},
    {"BASENAME", REFERENCE_BASENAME},
};

static bool is_file_function(Str head)
{
    for (size_t i = 1; i < head.len; i++)
        if (!strchr("abdfnpquwx", lowercase_char(head.ptr[i])))
            return false;
    return head.ptr[0] == 'F';
}

/* Tests whether `head` is a function's name or, for a partial match, a prefix of one. */
static bool find_function(Str head, bool is_complete, ReferenceKind *kind)
{
    *kind = head.len ? REFERENCE_FILE : REFERENCE_MACRO;
    if (!head.len || is_file_function(head))
        return true;
    for (size_t i = 0; i < COUNT(functions); i++) {
        Str name = str_from_c(functions[i].name);
        *kind = functions[i].kind;
        if (is_complete ? str_equal(name, head) : str_has_prefix(name, head))
            return true;
    }
    return false;
}

static bool parse_function_head(Str text, Reference *reference, ReferenceMismatch *mismatch)
{
    bool is_paired = text.len > 1 && text.ptr[1] == '$';
    size_t end = str_skip_class(text, is_paired ? 2 : 1, CHAR_WORD);
    bool has_parenthesis = end < text.len && text.ptr[end] == '(';
    *reference = (Reference){.head = {text.ptr + 1, end - 1}};
    *mismatch = (ReferenceMismatch){.resume_offset = end};
    if (is_paired || !find_function(reference->head, has_parenthesis, &reference->kind))
        return false;
    if (!has_parenthesis)
        mismatch->failure_offset = end;
    mismatch->resume_offset += has_parenthesis;
    return has_parenthesis;
}

/* Reads up to and including the `(`. */
static inline bool parse_head(Str text, Reference *reference, ReferenceMismatch *mismatch)
{
    if (text.len > 1 && text.ptr[1] == '(') {
        *reference = (Reference){.kind = REFERENCE_MACRO, .head = {text.ptr + 1, 0}};
        *mismatch = (ReferenceMismatch){.resume_offset = 2};
        return true;
    }
    return parse_function_head(text, reference, mismatch);
}

static bool is_default_char(char c)
{
    return is_name_char(c) || c == ' ' || c == '$' || c == ',' || c == '\\' || c == ':';
}

/* Returns the end offset of a default: its `)`, or the first invalid character. */
static size_t skip_default(Str text, size_t offset, bool any_character)
{
    for (; offset < text.len && text.ptr[offset] != ')'; offset++) {
        if (text.ptr[offset] == '(') {
            size_t close = str_find_char(str_skip(text, offset), ')');
            if (close == STR_NONE)
                return text.len;
            offset += close;
        } else if (!any_character && !is_default_char(text.ptr[offset])) {
            break;
        }
    }
    return offset;
}

static inline bool parse_reference_tail(Str text, size_t name_end, bool any_default,
                                        Reference *reference, ReferenceMismatch *mismatch)
{
    size_t end = name_end;
    reference->name = (Str){text.ptr + mismatch->resume_offset, name_end - mismatch->resume_offset};
    if (end < text.len && text.ptr[end] == ':') {
        end = skip_default(text, end + 1, any_default);
        reference->has_default = true;
        reference->default_text = str_slice(text, name_end + 1, end);
    }
    mismatch->failure_offset = end;
    reference->text = (Str){text.ptr, end + 1};
    return end < text.len && text.ptr[end] == ')';
}

bool reference_parse(Str text, Reference *reference, ReferenceMismatch *mismatch)
{
    if (!parse_head(text, reference, mismatch))
        return false;
    size_t end = mismatch->resume_offset;
    if (reference->kind == REFERENCE_MACRO || reference->kind == REFERENCE_ENV) {
        end = str_skip_class(text, end, CHAR_NAME);
    } else {
        size_t close = str_find_char(str_skip(text, end), ')');
        end = close == STR_NONE ? text.len : end + close;
    }
    if (parse_reference_tail(text, end, false, reference, mismatch))
        return true;
    /* With no `)` left, no later text can be a reference. */
    if (mismatch->failure_offset == text.len && !str_has_char(text, ')'))
        mismatch->resume_offset = text.len;
    return false;
}

bool reference_parse_argument(Str text, Reference *reference, ReferenceMismatch *mismatch)
{
    if (!parse_head(text, reference, mismatch) || reference->kind != REFERENCE_MACRO)
        return false;
    size_t end = mismatch->resume_offset;
    while (end < text.len && is_digit(text.ptr[end]))
        end++;
    if (end == mismatch->resume_offset) {
        mismatch->failure_offset = end;
        return false;
    }
    if (end < text.len && str_has_char(STR("?#+"), text.ptr[end]))
        end++;
    return parse_reference_tail(text, end, true, reference, mismatch);
}

bool reference_find_next(Str *rest, Reference *reference)
{
    for (size_t offset; (offset = str_find_char(*rest, '$')) != STR_NONE;) {
        ReferenceMismatch mismatch;
        *rest = str_skip(*rest, offset);
        bool found = reference_parse(*rest, reference, &mismatch);
        *rest = str_skip(*rest, found ? reference->text.len : mismatch.resume_offset);
        if (found)
            return true;
    }
    return false;
}

bool reference_find_next_nested(Str *rest, Reference *reference)
{
    if (!reference_find_next(rest, reference))
        return false;
    *rest = (Str){reference->name.ptr, (size_t)(rest->ptr + rest->len - reference->name.ptr)};
    return true;
}

bool reference_is_dollar(const Reference *reference)
{
    return reference->kind == REFERENCE_MACRO && !reference->has_default &&
           str_equal_nocase(reference->name, STR("DOLLAR"));
}

static void visit_arguments(const Reference *reference, void (*visit)(void *context, NameUse use),
                            void *context)
{
    if (reference->kind == REFERENCE_ENV || reference->kind == REFERENCE_RANDOM_INTEGER)
        return;
    if (reference->kind == REFERENCE_MACRO) {
        visit(context, (NameUse){reference->name, REFERENCE_MACRO, false});
        return;
    }
    Str body = reference->name;
    for (Str item; str_next_item(&body, &item);)
        if (is_knob_name(item))
            visit(context, (NameUse){item, reference->kind, false});
}

void reference_visit_name_uses(Str raw, void (*visit)(void *context, NameUse use), void *context)
{
    size_t covered = 0; /* of `raw`, the length from which on no call's items have been visited */
    for (size_t offset; (offset = str_find_char(raw, '$')) != STR_NONE;) {
        Reference reference;
        ReferenceMismatch mismatch;
        raw = str_skip(raw, offset);
        bool is_inside_call = covered && raw.len > covered;
        if (is_inside_call && !str_has_prefix(raw, STR("$("))) {
            mismatch.resume_offset = 1;
        } else if (reference_parse(raw, &reference, &mismatch)) {
            visit_arguments(&reference, visit, context);
            if (reference.kind != REFERENCE_MACRO && reference.kind != REFERENCE_ENV)
                covered = raw.len - reference.text.len + 1;
        } else if (reference.kind == REFERENCE_MACRO && reference.name.ptr) {
            Str after = str_skip(raw, 2 + reference.name.len);
            if (str_has_prefix(after, STR("$")) || str_has_prefix(after, STR(":")))
                visit(context, (NameUse){reference.name, REFERENCE_MACRO, after.ptr[0] == '$'});
        }
        raw = str_skip(raw, mismatch.resume_offset);
    }
}

Str reference_replace_all(Arena *arena, Str text, Str replacement)
{
    Buf out = {.arena = arena};
    Reference reference;
    for (Str rest = text; reference_find_next(&rest, &reference); text = rest) {
        buf_add(&out, str_slice(text, 0, (size_t)(reference.text.ptr - text.ptr)));
        buf_add(&out, replacement);
    }
    buf_add(&out, text);
    return buf_get_str(&out);
}

bool is_knob_name(Str text)
{
    return text.len && str_skip_class(text, 0, CHAR_NAME) == text.len;
}
