#include "source/template_tokens.h"

static void add_defect(TokenList *list, TemplateDefectKind kind, Span span)
{
    VEC_PUSH(list->arena, &list->template->defects, (TemplateDefect){.kind = kind, .span = span});
}

void token_list_add(TokenList *list, TagKind kind, Span span)
{
    VEC_PUSH(list->arena, &list->tokens, (TemplateToken){.span = span, .kind = kind});
}

void token_list_add_expression(TokenList *list, Str code)
{
    bool is_newline = str_equal(code, STR("\"\\n\"")) || str_equal(code, STR("'\\n'"));
    if (is_newline || str_find(code, STR("nindent")) != STR_NONE)
        token_list_add(list, TAG_NEWLINE, list->tag);
    /* Ansible's `comment` filter produces comment lines. */
    bool is_comment =
        str_find(code, STR("| comment")) != STR_NONE || str_find(code, STR("|comment")) != STR_NONE;
    if (!is_newline && !is_comment && !str_equal(code, STR("''")) && !str_equal(code, STR("\"\"")))
        token_list_add(list, TAG_HOLE, list->tag);
}

static uint32_t add_arm_token(TokenList *list, TagKind kind, Str condition)
{
    token_list_add(list, kind, list->tag);
    VEC_LAST(&list->tokens).condition = str_trim(condition);
    return (uint32_t)list->tokens.count - 1;
}

void token_list_open_block(TokenList *list, BlockKind kind, Str condition)
{
    if (list->blocks.count == MAX_TEMPLATE_DEPTH) {
        if (!list->excess_depth++) {
            add_defect(list, TEMPLATE_TOO_DEEP, list->tag);
            VEC_LAST(&list->blocks).kind = BLOCK_FILTER;
        }
        return;
    }
    TagKind token_kind = kind == BLOCK_LOOP ? TAG_LOOP : kind == BLOCK_SCOPE ? TAG_NONE : TAG_IF;
    uint32_t index = add_arm_token(list, token_kind, condition);
    VEC_PUSH(list->arena, &list->blocks, (OpenBlock){kind, index, index});
}

void token_list_add_arm(TokenList *list, Str condition)
{
    if (list->excess_depth)
        return;
    if (!list->blocks.count && !list->is_slice) {
        add_defect(list, TEMPLATE_UNMATCHED_TAG, list->tag);
        return;
    }
    if (!list->blocks.count) {
        TemplateToken *outer = &list->tokens.items[list->outer_arm];
        *outer = (TemplateToken){list->tag, span_get_text(list->tag), .kind = TAG_IF};
        VEC_PUSH(list->arena, &list->blocks,
                 (OpenBlock){BLOCK_IF, list->outer_arm, list->outer_arm});
    }
    OpenBlock *block = &VEC_LAST(&list->blocks);
    if (block->kind == BLOCK_CASE) {
        block->kind = list->template->language == LANGUAGE_EPP ? BLOCK_ARMS : BLOCK_IF;
        list->tokens.count = block->first_arm;
        add_arm_token(list, TAG_IF, condition);
    } else if (block->kind != BLOCK_SCOPE) {
        uint32_t index = add_arm_token(list, TAG_ELSE, condition);
        list->tokens.items[block->last_arm].next_arm = index;
        block->last_arm = index;
    }
}

void token_list_close_block(TokenList *list)
{
    if (list->excess_depth) {
        list->excess_depth--;
        return;
    }
    if (!list->blocks.count) {
        if (!list->is_slice)
            add_defect(list, TEMPLATE_UNMATCHED_TAG, list->tag);
        return;
    }
    OpenBlock block = list->blocks.items[--list->blocks.count];
    Span opener = list->tokens.items[block.first_arm].span;
    if (block.kind == BLOCK_SCOPE)
        return;
    /* A block within one tag has no output. */
    if (block.kind == BLOCK_DEFINITION || block.kind == BLOCK_FILTER ||
        (opener.start == list->tag.start && block.first_arm != list->outer_arm)) {
        list->tokens.count = block.first_arm;
        if (block.kind == BLOCK_FILTER) {
            token_list_add(list, TAG_HOLE, opener);
            token_list_add(list, TAG_TRIMMED, list->tag);
        }
        return;
    }
    uint32_t end = add_arm_token(list, TAG_END, STR(""));
    TemplateToken *tokens = list->tokens.items;
    tokens[end].partner = block.first_arm;
    tokens[block.last_arm].next_arm = end;
    for (uint32_t arm = block.first_arm; arm != end; arm = tokens[arm].next_arm)
        tokens[arm].partner = end;
    if (block.first_arm == list->outer_arm)
        list->outer_arm = add_arm_token(list, TAG_NONE, STR(""));
}

void token_list_finish(TokenList *list)
{
    list->excess_depth = 0;
    while (list->blocks.count) {
        if (!list->is_slice)
            add_defect(list, TEMPLATE_UNCLOSED_BLOCK,
                       list->tokens.items[VEC_LAST(&list->blocks).first_arm].span);
        token_list_close_block(list);
    }
}
