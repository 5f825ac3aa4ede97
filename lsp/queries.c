#include "lsp/queries.h"

#include "analysis/dump.h"
#include "grammar/parse.h"
#include "lsp/diagnostics.h"
#include "lsp/lookup.h"
#include "reports/catalogue.h"
#include "reports/json.h"
#include "support/demangle.h"

#include <stdlib.h>
#include <string.h>

enum symbol_kind { SYMBOL_FUNCTION = 12, SYMBOL_CONSTANT = 14 };

static const struct lines *lines_of(const struct query *query)
{
    return &query->document->text.lines;
}

static bool read_cursor(const struct query *query, uint32_t *offset)
{
    return read_position(lines_of(query), json_object_get(query->params, "position"), offset);
}

static const char *describe_register(const struct query *query, uint32_t offset)
{
    struct lookup found = look_up(lines_of(query), offset);
    const char *text = NULL;
    if (found.insn)
        text = describe_uniformity(query->arena, found.module, found.function, found.insn, found.reg);
    if (text)
        text = arena_printf(query->arena, query->abilities->markdown ? "`%s`: %s\n" : "%s: %s\n",
                            found.function->registers.items[found.reg].name, text);
    lookup_free(&found);
    return text;
}

/* Those of the diagnostics under the cursor, and those that an ignore comment on its line names. */
static rule_set rules_at(const struct query *query, uint32_t offset)
{
    const struct lines *lines = lines_of(query);
    const json_t *diagnostics = query->document->diagnostics;
    rule_set found = 0;
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        const json_t *diagnostic = json_array_get(diagnostics, i);
        const struct rule *rule = diagnostic_rule(diagnostic);
        uint32_t start, end;
        if (rule && read_range(lines, json_object_get(diagnostic, "range"), &start, &end) && start <= offset &&
            offset <= end)
            found |= rule_bit(rule);
    }
    struct position cursor = lines_position(lines, offset);
    struct span text = line_text(lines, cursor.line);
    struct lines line = lines_index(query->arena, text.start, text.length);
    comment_list comments = find_comments(query->arena, &line, DIALECT_C).ignores;
    vec_each (comment, &comments)
        if (comment->position.column <= cursor.column)
            found |= comment->rules;
    return found;
}

static const char *add_explanation(const struct query *query, const char *text, const struct rule *rule)
{
    if (query->abilities->markdown)
        return arena_printf(query->arena, "%s%s**%s**: %s", text ? text : "", text ? "\n---\n\n" : "", rule->id,
                            rule_markdown(query->arena, rule));
    struct buffer plain = {0};
    FILE *stream = buffer_stream_open(&plain);
    explain_rules(stream, rule_bit(rule));
    buffer_stream_close(stream);
    text = arena_printf(query->arena, "%s%s%s", text ? text : "", text ? "\n" : "", plain.bytes);
    free(plain.bytes);
    return text;
}

json_t *answer_hover(const struct query *query)
{
    uint32_t offset;
    if (!read_cursor(query, &offset))
        return NULL;
    const char *text = query->document->language == LANGUAGE_PTX ? describe_register(query, offset) : NULL;
    rule_set explained = rules_at(query, offset);
    for (uint32_t i = 0; i < rule_count; i++)
        if (explained >> i & 1)
            text = add_explanation(query, text, rules[i]);
    if (!text)
        return json_null();
    return json_pack("{s:{s:s, s:o}}", "contents", "kind", query->abilities->markdown ? "markdown" : "plaintext",
                     "value", json_text(query->arena, text));
}

static json_t *name_range(const struct query *query, text_offset start)
{
    return range_json(lines_of(query), start, name_at(lines_of(query), start).end);
}

static json_t *location_json(const struct query *query, json_t *range)
{
    return json_pack("{s:s, s:o}", "uri", query->document->uri, "range", range);
}

json_t *answer_definition(const struct query *query)
{
    uint32_t offset;
    if (!read_cursor(query, &offset))
        return NULL;
    if (query->document->language != LANGUAGE_PTX)
        return json_null();
    struct lookup found = look_up(lines_of(query), offset);
    json_t *result = found.is_defined ? location_json(query, name_range(query, found.definition)) : json_null();
    lookup_free(&found);
    return result;
}

/* A DocumentSymbol, or a SymbolInformation if the editor knows no better. */
static json_t *symbol_json(const struct query *query, const char *name, enum symbol_kind kind, json_t *range,
                           text_offset name_offset)
{
    json_t *symbol = json_pack("{s:o, s:i}", "name", json_text(query->arena, name), "kind", kind);
    if (query->abilities->nested_symbols) {
        json_object_set_new(symbol, "range", range);
        json_object_set_new(symbol, "selectionRange", name_range(query, name_offset));
    } else {
        json_object_set_new(symbol, "location", location_json(query, range));
    }
    return symbol;
}

static void add_function(const struct query *query, json_t *symbols, const struct function *function)
{
    const struct lines *lines = lines_of(query);
    text_offset name = function_name_offset(lines, function), name_end = name_at(lines, name).end;
    json_t *range = range_json(lines, function->offset, function->end > name_end ? function->end : name_end);
    json_t *symbol = symbol_json(query, demangle_briefly(query->arena, function->name), SYMBOL_FUNCTION, range, name);
    json_array_append_new(symbols, symbol);
    json_t *labels = symbols;
    if (query->abilities->nested_symbols) {
        labels = json_array();
        json_object_set_new(symbol, "detail", json_string(function->is_entry ? ".entry" : ".func"));
        json_object_set_new(symbol, "children", labels);
    }
    vec_each (label, &function->labels)
        json_array_append_new(
            labels, symbol_json(query, label->name, SYMBOL_CONSTANT, name_range(query, label->offset), label->offset));
}

json_t *answer_symbols(const struct query *query)
{
    json_t *symbols = json_array();
    if (query->document->language != LANGUAGE_PTX)
        return symbols;
    struct parser *parser = parser_open(lines_of(query)->text, lines_of(query)->length);
    for (struct module *module; (module = parser_next(parser)); module_free(module))
        vec_each (function, &module->functions)
            if ((*function)->has_body && *(*function)->name)
                add_function(query, symbols, *function);
    parser_close(parser);
    return symbols;
}

/* The comment goes on a line of its own, with the indentation and the line end of the statement below it. */
static json_t *ignore_action(const struct query *query, json_t *diagnostic, const struct rule *rule, uint32_t line)
{
    const struct lines *lines = lines_of(query);
    struct span text = line_text(lines, line);
    uint32_t start = lines->starts.items[line - 1];
    json_t *comment = json_sprintf("%.*s// ptxlint: ignore[%s]%s", (int)strspn(text.start, " \t"), text.start, rule->id,
                                   text.start[text.length] == '\r' ? "\r\n" : "\n");
    return json_pack("{s:o, s:s, s:[O], s:{s:{s:[{s:o, s:o}]}}}", "title", json_sprintf("Ignore %s here", rule->id),
                     "kind", "quickfix", "diagnostics", diagnostic, "edit", "changes", query->document->uri, "range",
                     range_json(lines, start, start), "newText", comment);
}

static bool can_be_ignored(const json_t *diagnostic, const struct rule *rule)
{
    return rule && rule != &rule_syntax && rule != &rule_unused_suppression && !is_about_whole_file(diagnostic);
}

bool wants_quick_fixes(const struct query *query, uint32_t *first_line, uint32_t *last_line)
{
    const struct lines *lines = lines_of(query);
    const json_t *kinds = member_at(query->params, "context.only");
    uint32_t start, end;
    if (!read_range(lines, json_object_get(query->params, "range"), &start, &end))
        return false;
    *first_line = lines_position(lines, start).line;
    *last_line = lines_position(lines, end - (end > start)).line;
    return query->abilities->code_actions && (!json_array_size(kinds) || array_has(kinds, "quickfix"));
}

json_t *answer_code_actions(const struct query *query)
{
    uint32_t first = 0, last = 0;
    if (!wants_quick_fixes(query, &first, &last))
        return first ? json_array() : NULL;
    json_t *actions = json_array();
    struct map offered = {0};
    for (size_t i = 0; i < json_array_size(query->document->diagnostics); i++) {
        json_t *diagnostic = json_array_get(query->document->diagnostics, i);
        const struct rule *rule = diagnostic_rule(diagnostic);
        uint32_t line = range_line(json_object_get(diagnostic, "range"));
        if (line >= first && line <= last && can_be_ignored(diagnostic, rule) &&
            !(*map_slot(query->arena, &offered, pair_key(line, rule_index(rule))))++)
            json_array_append_new(actions, ignore_action(query, diagnostic, rule, line));
    }
    return actions;
}
