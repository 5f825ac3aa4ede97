/*
 * The scanner. It never backs up: every prefix of a token matches some rule, if only one that rejects it, and the
 * build checks this. Common tokens take the white space after them, which saves a turn of the scanner's loop.
 * Opcodes are not keywords, and a dotted name such as `ld.shared.u32` is one token.
 */
%top{
#include "grammar/limits.h"
#include "grammar/parser.h"
#include "grammar/scanner.h"

#define YYSTYPE union meaning

/* Flex scans a token anew after each read. Filling its doubling buffer every time keeps long tokens linear. */
#define YY_READ_BUF_SIZE INT32_MAX
}

%option reentrant bison-bridge prefix="ptx_" extra-type="struct scanner *"
%option full 8bit batch never-interactive nodefault warn
%option noyywrap noinput nounput nounistd

%{
#define YY_INPUT(buffer, result, room) ((result) = copy_text(yyextra, buffer, (size_t)(room)))
#define YY_USER_ACTION (yyextra->start = yyextra->end, yyextra->end += (text_offset)yyleng);
#define YY_FATAL_ERROR(message) ((void)yy_fatal_error, out_of_memory())

#define WORD(token) (yylval->word = latest_word(yyextra), (token))
#define BAD(message) (yyextra->problem = (message), TOKEN_BAD)
#define NAME(token) (yyleng > MAX_NAME_BYTES ? BAD("this name is longer than the limit of 1 MiB") : WORD(token))

enum { WARP_SIZE = 32, BYTE_ORDER_MARK_SIZE = 3 };

/* A NUL becomes a space, as dumps of C strings end in one. */
static int copy_text(struct scanner *scanner, char *buffer, size_t room)
{
    size_t size = scanner->length - scanner->copied < room ? scanner->length - scanner->copied : room;
    if (size)
        memcpy(buffer, scanner->text + scanner->copied, size);
    for (char *nul = buffer; (nul = memchr(nul, '\0', size - (size_t)(nul - buffer)));)
        *nul = ' ';
    scanner->copied += (text_offset)size;
    return (int)size;
}

static struct word latest_word(const struct scanner *scanner)
{
    text_offset end = scanner->end;
    while ((unsigned char)scanner->text[end - 1] <= ' ')
        end--;
    return (struct word){scanner->text + scanner->start, end - scanner->start, scanner->start};
}

/* What is not a number may still be a modifier, such as `.2d`. */
static int number(struct scanner *scanner, union meaning *meaning)
{
    struct word word = latest_word(scanner);
    meaning->constant.offset = word.offset;
    scanner->problem = constant_read(&meaning->constant, word.text, word.length);
    if (!scanner->problem)
        return TOKEN_NUMBER;
    meaning->word = word;
    return word.text[0] == '.' ? TOKEN_MODIFIER : TOKEN_BAD;
}

static bool starts_line(const struct scanner *scanner)
{
    const char *line = scanner->text + scanner->start;
    while (line > scanner->text && (line[-1] == ' ' || line[-1] == '\t'))
        line--;
    return line <= scanner->text + BYTE_ORDER_MARK_SIZE || line[-1] == '\n' || line[-1] == '\0';
}

static bool goes_on_with(const struct scanner *scanner, const char *text)
{
    return scanner->length - scanner->start >= strlen(text) &&
           memcmp(scanner->text + scanner->start, text, strlen(text)) == 0;
}

/* The line that opens or closes a block of code in Markdown: three marks, and perhaps the name of a language. */
static bool starts_fence(const struct scanner *scanner)
{
    if (!(goes_on_with(scanner, "```") || goes_on_with(scanner, "~~~")) || !starts_line(scanner))
        return false;
    const char *at = scanner->text + scanner->start, *limit = scanner->text + scanner->length;
    while (at < limit && *at != '\n' && *at != ';')
        at++;
    return at == limit || *at == '\n';
}

/* cuobjdump writes `Fatbin ptx code:` above a module, and `member lib.a:file.o:` above those of an object file. */
static bool starts_banner(const struct scanner *scanner)
{
    const char *end = scanner->text + scanner->end;
    const char *limit = scanner->text + scanner->length;
    if (!starts_line(scanner) || end == limit || *end != ' ')
        return false;
    while (end < limit && *end && *end != '\n' && *end != ';')
        end++;
    while (end[-1] == '\r' || end[-1] == ' ')
        end--;
    return end[-1] == ':';
}

static bool is_line_marker(const char *line)
{
    line += 1 + strspn(line + 1, " \t");
    return is_digit(*line) || strncmp(line, "line", 4) == 0;
}

static uint32_t count_commas(const char *text, int length)
{
    uint32_t count = 0;
    for (int i = 0; i < length; i++)
        count += text[i] == ',';
    return count;
}
%}

%x BANNER MACHINE_CODE FENCE DATA OPAQUE SOURCE

blank       [ \t\n\r\f\v\x1a]
digit       [0-9]
follower    [A-Za-z0-9_$]
name        [A-Za-z]{follower}*|[_$%]{follower}+
modifiers   \.[A-Za-z0-9_$.:]*
decimal     ({digit}+\.?{digit}*|\.{digit}+)([eE][-+]?{digit}*)?
in_comment  ([^*]|\*+[^*/])*
in_string   ([^"\\\n]|\\.)*

%%

{blank}+                    ;
\xef\xbb\xbf|\xc2?\xa0      ; /* a byte order mark, and the no-break space of a web page */
"@@"[^\n]*                  ; /* @@DWARF */
"#"[^\n]*                   {
                                if (!is_line_marker(yytext))
                                    return BAD("this line is for the C preprocessor: run the file through cpp first");
                            }

<INITIAL,DATA,OPAQUE>{
"//"[^\r\n]*                ;
"/*"{in_comment}\*+"/"      ;
"/*"{in_comment}\**         return BAD("this comment is never closed");
}

[-+*%^?:,;()\[\]{}<>=!&|/]{blank}*  return yytext[0];
[`~]                        {
                                if (!starts_fence(yyextra))
                                    return yytext[0] == '~' ? '~' : TOKEN_STRAY;
                                BEGIN(FENCE);
                            }
[@_]                        return WORD(yytext[0]);
"<<"                        return TOKEN_SHIFT_LEFT;
">>"                        return TOKEN_SHIFT_RIGHT;
"<="                        return TOKEN_LESS_EQUAL;
">="                        return TOKEN_GREATER_EQUAL;
"=="                        return TOKEN_EQUAL;
"!="                        return TOKEN_NOT_EQUAL;
"&&"                        return TOKEN_AND;
"||"                        return TOKEN_OR;

".version"                  return WORD(TOKEN_VERSION);
".target"                   return WORD(TOKEN_TARGET);
".address_size"             return WORD(TOKEN_ADDRESS_SIZE);
".file"                     return WORD(TOKEN_FILE);
".loc"                      return WORD(TOKEN_LOC);
".loc_intermediate"         return WORD(TOKEN_LOC_INTERMEDIATE);
".section"                  return WORD(TOKEN_SECTION);
".pragma"                   return WORD(TOKEN_PRAGMA);
".entry"                    return WORD(TOKEN_ENTRY);
".func"                     return WORD(TOKEN_FUNC);
".alias"                    return WORD(TOKEN_ALIAS);
".align"                    return WORD(TOKEN_ALIGN);
".attribute"                return WORD(TOKEN_ATTRIBUTE);
".callprototype"            return WORD(TOKEN_CALLPROTOTYPE);
".calltargets"              return WORD(TOKEN_CALLTARGETS);
".branchtargets"            return WORD(TOKEN_BRANCHTARGETS);
\.(metadata|nv_intermediate_source)_section   { yyextra->data_depth = 0; BEGIN(OPAQUE); }
\.(visible|extern|weak|common)               return WORD(TOKEN_LINKAGE);
\.(reg|param|local|shared|global|const|tex)  return WORD(TOKEN_SPACE);
\.[A-Za-z_][A-Za-z0-9_$:]*  return NAME(TOKEN_MODIFIER);

"WARP_SZ"                   {
                                yylval->constant = (struct constant){WARP_SIZE, CONSTANT_SIGNED, yyextra->start};
                                return TOKEN_NUMBER;
                            }
"Fatbin"|"member"           {
                                if (!starts_banner(yyextra))
                                    return WORD(TOKEN_NAME);
                                scanner_unread(yyextra);
                                BEGIN(BANNER);
                            }
"call"                      return WORD(TOKEN_CALL);
"call"{modifiers}{blank}*   return NAME(TOKEN_DOTTED_CALL);
{name}                      return NAME(TOKEN_NAME);
{name}{modifiers}{blank}*   return NAME(TOKEN_DOTTED);
"ld.const["{digit}*(\]{modifiers}?)?  return NAME(TOKEN_DOTTED); /* a constant bank, before ISA 2.2 */

{decimal}|\.?{digit}{follower}*  return number(yyextra, yylval);

\"{in_string}\"             return WORD(TOKEN_STRING);
\"{in_string}\\?            return BAD("this string is not closed on its line");

\xef\xbb?|.                 return TOKEN_STRAY;

<BANNER>{
{blank}+                    ;
[A-Za-z=][^\n]*             { if (goes_on_with(yyextra, "Fatbin elf code:")) BEGIN(MACHINE_CODE); }
.                           { scanner_unread(yyextra); BEGIN(INITIAL); }
}

    /* What `cuobjdump -sass` and `-elf` print lasts until the next module, with its banner or without. */
<MACHINE_CODE>{
{blank}+                    ;
[^ \t\n\r\f\v\x1a][^\n]*     {
                                if (goes_on_with(yyextra, "Fatbin ptx code:") || goes_on_with(yyextra, ".version") ||
                                    goes_on_with(yyextra, ".visible") || goes_on_with(yyextra, ".entry")) {
                                    scanner_unread(yyextra);
                                    BEGIN(INITIAL);
                                }
                            }
}

<FENCE>{
[^\n]+                      ;
\n                          BEGIN(INITIAL);
}

<DATA>{
[^{};/]+|"/"                yyextra->data_commas += yyextra->data_depth == 1 ? count_commas(yytext, yyleng) : 0;
"{"                         yyextra->data_depth++;
"}"                         {
                                if (--yyextra->data_depth == 0) {
                                    BEGIN(INITIAL);
                                    yylval->count = yyextra->data_commas + 1;
                                    return '}';
                                }
                            }
";"                         { BEGIN(INITIAL); return ';'; }
}

    /* Sections for other tools, which hold strings and even text in another language, yield no tokens. */
<OPAQUE>{
"{"                         yyextra->data_depth++;
"}"                         { if (yyextra->data_depth-- <= 1) BEGIN(INITIAL); }
".source_begin"             BEGIN(SOURCE);
[^{}/."]+|"/"|\.{follower}*|\"{in_string}[\\"]?  ;
}

<SOURCE>{
".source_end"               BEGIN(OPAQUE);
[^.]+|\.{follower}*         ;
}

<OPAQUE,SOURCE><<EOF>>      {
                                yyextra->start = yyextra->length;
                                BEGIN(INITIAL);
                                return BAD("the text is cut off: expected the '}' that ends a section");
                            }
<<EOF>>                     { yyextra->start = yyextra->length; return TOKEN_END; }

%%

void scanner_open(struct scanner *scanner, const char *text, text_offset length)
{
    *scanner = (struct scanner){.text = text, .length = length};
    if (yylex_init_extra(scanner, &scanner->flex) != 0)
        out_of_memory();
}

void scanner_close(struct scanner *scanner)
{
    yylex_destroy(scanner->flex);
}

void scanner_unread(struct scanner *scanner)
{
    struct yyguts_t *yyg = scanner->flex;
    if (scanner->start < scanner->end)
        yyless(0);
    scanner->end = scanner->start;
}

void scanner_skip_data(struct scanner *scanner)
{
    struct yyguts_t *yyg = scanner->flex;
    scanner->data_depth = 1;
    scanner->data_commas = 0;
    BEGIN(DATA);
}
