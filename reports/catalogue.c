#include "reports/catalogue.h"

#include "analysis/ledger/assumptions.h"
#include "reports/report.h"

#include <fnmatch.h>
#include <string.h>

enum { PAGE_WIDTH = 80 };

static const char *const group_names[] = {
    [RULES_BARRIERS] = "barriers", [RULES_RACES] = "races",         [RULES_ATOMICS] = "atomics",
    [RULES_MEMORY] = "memory",     [RULES_PIPELINES] = "pipelines", [RULES_PERFORMANCE] = "performance",
    [RULES_INPUT] = "input",       [RULES_LAUNCH] = "launch",
};

const char *group_name(enum rule_group group)
{
    return group_names[group];
}

rule_set default_rules(void)
{
    rule_set set = 0;
    for (uint32_t i = 0; i < rule_count; i++)
        set |= (rule_set)(rules[i]->level != LEVEL_OFF) << i;
    return set;
}

rule_set rules_matching(const char *pattern)
{
    rule_set set = 0;
    for (uint32_t i = 0; i < rule_count; i++)
        if (strcmp(pattern, "all") == 0 || strcmp(pattern, group_name(rules[i]->group)) == 0 ||
            fnmatch(pattern, rules[i]->id, 0) == 0)
            set |= (rule_set)1 << i;
    return set;
}

const char *unknown_rule_message(struct arena *arena, const char *pattern)
{
    struct nearest nearest = {.word = pattern};
    for (uint32_t i = 0; i < rule_count; i++) {
        nearest_offer(&nearest, rules[i]->id);
        nearest_offer(&nearest, group_name(rules[i]->group));
    }
    nearest_offer(&nearest, "all");
    return arena_printf(arena, "unknown rule '%s'; did you mean '%s'?", pattern, nearest.best);
}

void list_rules(FILE *out)
{
    for (uint32_t i = 0; i < rule_count; i++)
        fprintf(out, "%-22s %-8s %-12s %s\n", rules[i]->id, level_name(rules[i]->level), group_name(rules[i]->group),
                rules[i]->summary);
}

static void write_paragraph(FILE *out, const char *lead, const char *text)
{
    if (!text)
        return;
    fprintf(out, "\n%s", lead);
    size_t column = strlen(lead);
    while (*(text += strspn(text, " "))) {
        size_t length = strcspn(text, " ");
        if (column) {
            bool fits = column + 1 + length <= PAGE_WIDTH;
            fputc(fits ? ' ' : '\n', out);
            column = fits ? column + 1 : 0;
        }
        column += fwrite(text, 1, length, out);
        text += length;
    }
    fputc('\n', out);
}

static void write_example(FILE *out, const char *title, const char *code)
{
    if (!code)
        return;
    fprintf(out, "\n%s\n\n", title);
    while (*code) {
        size_t length = strcspn(code, "\n");
        fprintf(out, "%s%.*s\n", length ? "    " : "", (int)length, code);
        code += length + (code[length] == '\n');
    }
}

void explain_rules(FILE *out, rule_set chosen)
{
    const char *separator = "";
    for (uint32_t i = 0; i < rule_count; i++) {
        const struct rule *rule = rules[i];
        if (!(chosen >> i & 1))
            continue;
        fprintf(out, "%s%s (%s, in %s)\n", separator, rule->id, level_name(rule->level), group_name(rule->group));
        write_paragraph(out, "", rule->summary);
        write_paragraph(out, "", rule->why);
        write_paragraph(out, "Silent on:", rule->silent_on);
        write_example(out, "Reported:", rule->bad);
        write_example(out, "Fixed:", rule->fixed);
        separator = "\n";
    }
}

static const char *markdown_paragraph(struct arena *arena, const char *lead, const char *text)
{
    return text ? arena_printf(arena, "\n%s%s\n", lead, text) : "";
}

static const char *markdown_example(struct arena *arena, const char *title, const char *code)
{
    return code ? arena_printf(arena, "\n%s\n\n```cuda\n%s%s```\n", title, code, ends_with(code, "\n") ? "" : "\n")
                : "";
}

const char *rule_markdown(struct arena *arena, const struct rule *rule)
{
    return arena_printf(arena, "%s\n%s%s%s%s", rule->summary, markdown_paragraph(arena, "", rule->why),
                        markdown_paragraph(arena, "**Silent on:** ", rule->silent_on),
                        markdown_example(arena, "Reported:", rule->bad),
                        markdown_example(arena, "Fixed:", rule->fixed));
}

void write_rule_reference(FILE *out, struct arena *arena)
{
    fputs(
        "<!-- Made from the rules' own files by `make update-docs`. -->\n"
        "# Rules\n\n"
        "`ptxlint --explain=RULE` prints the same text. An *error* was shown to go wrong, a *warning* very likely\n"
        "does, and a *note* is worth a look. A rule that is *off* runs only when enabled, and then gives warnings.\n\n"
        "| Rule | Level | Group | Reports |\n"
        "|---|---|---|---|\n",
        out);
    for (uint32_t i = 0; i < rule_count; i++)
        fprintf(out, "| [`%s`](#%s) | %s | %s | %s |\n", rules[i]->id, rules[i]->id, level_name(rules[i]->level),
                group_name(rules[i]->group), rules[i]->summary);
    for (uint32_t i = 0; i < rule_count; i++)
        fprintf(out, "\n## %s\n\n%s", rules[i]->id, rule_markdown(arena, rules[i]));
    fputs("\n## Assumptions\n\n"
          "A fault is [conditional](findings.md#verdicts) if every run that shows it breaks one of these.\n\n"
          "| Assumption | The fault happens unless |\n"
          "|---|---|\n",
          out);
    for (unsigned each = NO_ASSUMPTION + 1; each < ASSUMPTION_COUNT; each++)
        fprintf(out, "| `%s` | %s |\n", assumptions[each].id, assumptions[each].unless);
}
