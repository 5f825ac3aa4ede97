/* From a dotted name to a row of the instruction table and its modifiers. Words that bear on no verdict are ignored. */
#include "grammar/mnemonic.h"

#include "grammar/limits.h"

struct words {
    struct word items[MAX_MNEMONIC_WORDS];
    uint32_t count;
};

/* Which instructions a word has its meaning in. */
enum context { IN_ANY, IN_COMPARISON, IN_VOTE, IN_FENCE, IN_WMMA, IN_SHF, IN_PRMT };

/* The first row that fits is taken. */
static const struct modifier_word {
    const char *text;
    enum context context;
    uint32_t modifiers;
    enum compare compare;
    enum mode mode;
    enum order order;
    enum scope scope;
    uint16_t k;
} MODIFIER_WORDS[] = {
    {"eq", .compare = CMP_EQ},
    {"ne", .compare = CMP_NE},
    {"lt", .compare = CMP_LT},
    {"le", .compare = CMP_LE},
    {"gt", .compare = CMP_GT},
    {"ge", .compare = CMP_GE},
    {"lo", IN_COMPARISON, MOD_UNSIGNED, .compare = CMP_LT},
    {"ls", IN_COMPARISON, MOD_UNSIGNED, .compare = CMP_LE},
    {"hi", IN_COMPARISON, MOD_UNSIGNED, .compare = CMP_GT},
    {"hs", IN_COMPARISON, MOD_UNSIGNED, .compare = CMP_GE},
    {"equ", IN_COMPARISON, MOD_UNORDERED, .compare = CMP_EQ},
    {"neu", IN_COMPARISON, MOD_UNORDERED, .compare = CMP_NE},
    {"ltu", IN_COMPARISON, MOD_UNORDERED, .compare = CMP_LT},
    {"leu", IN_COMPARISON, MOD_UNORDERED, .compare = CMP_LE},
    {"gtu", IN_COMPARISON, MOD_UNORDERED, .compare = CMP_GT},
    {"geu", IN_COMPARISON, MOD_UNORDERED, .compare = CMP_GE},
    {"num", IN_COMPARISON, .compare = CMP_NUM},
    {"nan", IN_COMPARISON, .compare = CMP_NAN},

    {"and", .mode = MODE_AND},
    {"or", .mode = MODE_OR},
    {"xor", .mode = MODE_XOR},
    {"add", .mode = MODE_ADD},
    {"min", .mode = MODE_MIN},
    {"max", .mode = MODE_MAX},
    {"inc", .mode = MODE_INC},
    {"dec", .mode = MODE_DEC},
    {"exch", .mode = MODE_EXCH},
    {"cas", .mode = MODE_CAS},
    {"popc", .mode = MODE_POPC},
    {"up", .mode = MODE_UP},
    {"down", .mode = MODE_DOWN},
    {"bfly", .mode = MODE_BFLY},
    {"idx", .mode = MODE_IDX},
    {"all", IN_VOTE, .mode = MODE_ALL},
    {"any", IN_VOTE, .mode = MODE_ANY},
    {"uni", IN_VOTE, .mode = MODE_UNI},
    {"ballot", IN_VOTE, .mode = MODE_BALLOT},
    {"l", IN_SHF, .mode = MODE_LEFT},
    {"r", IN_SHF, .mode = MODE_RIGHT},
    {"a", IN_WMMA, .mode = MODE_A},
    {"b", IN_WMMA, .mode = MODE_B},
    {"c", IN_WMMA, .mode = MODE_C},
    {"d", IN_WMMA, .mode = MODE_D},
    {"f4e", IN_PRMT, .mode = MODE_OTHER},
    {"b4e", IN_PRMT, .mode = MODE_OTHER},
    {"rc8", IN_PRMT, .mode = MODE_OTHER},
    {"rc16", IN_PRMT, .mode = MODE_OTHER},
    {"ecl", IN_PRMT, .mode = MODE_OTHER},
    {"ecr", IN_PRMT, .mode = MODE_OTHER},

    {"weak", .order = ORDER_WEAK},
    {"volatile", .order = ORDER_VOLATILE},
    {"relaxed", .order = ORDER_RELAXED},
    {"acquire", .order = ORDER_ACQUIRE},
    {"release", .order = ORDER_RELEASE},
    {"acq_rel", .order = ORDER_ACQ_REL},
    {"sc", .order = ORDER_SC},
    {"cta", .scope = SCOPE_BLOCK},
    {"cluster", .scope = SCOPE_CLUSTER},
    {"gpu", .scope = SCOPE_GPU},
    {"gl", .scope = SCOPE_GPU},
    {"sys", .scope = SCOPE_SYSTEM},

    {"lo", .modifiers = MOD_LO},
    {"hi", .modifiers = MOD_HI},
    {"wide", .modifiers = MOD_WIDE},
    {"rni", .mode = MODE_NEAREST},
    {"rzi", .mode = MODE_TRUNCATE},
    {"rmi", .mode = MODE_FLOOR},
    {"rpi", .mode = MODE_CEILING},
    {"sat", .modifiers = MOD_SAT},
    {"satfinite", .modifiers = MOD_SAT},
    {"relu", .modifiers = MOD_SAT},
    {"cc", .modifiers = MOD_CC},
    {"clamp", .modifiers = MOD_CLAMP},
    {"shiftamt", .modifiers = MOD_SHIFTAMT},
    {"to", .modifiers = MOD_TO},
    {"uni", .modifiers = MOD_UNI},
    {"sync", .modifiers = MOD_SYNC},
    {"aligned", .modifiers = MOD_ALIGNED},
    {"nc", .modifiers = MOD_NC},
    {"cg", .modifiers = MOD_BYPASS_L1},
    {"cv", .modifiers = MOD_BYPASS_L1},
    {"mmio", .modifiers = MOD_BYPASS_L1},
    {"parity", .modifiers = MOD_PARITY},
    {"expect_tx", .modifiers = MOD_EXPECT_TX},
    {"noinc", .modifiers = MOD_NOINC},
    {"noComplete", .modifiers = MOD_NO_COMPLETE},
    {"read", .modifiers = MOD_READ},
    {"mbarrier::complete_tx::bytes", .modifiers = MOD_COMPLETE_TX},
    {"multicast::cluster", .modifiers = MOD_MULTICAST},
    {"multicast::cluster::all", .modifiers = MOD_MULTICAST},
    {"multicast::cluster::16b", .modifiers = MOD_MULTICAST},
    {"multicast::cluster::32b", .modifiers = MOD_MULTICAST},
    {"async", IN_FENCE, .modifiers = MOD_ASYNC},
    {"async::generic", IN_FENCE, .modifiers = MOD_ASYNC},
    {"col", .modifiers = MOD_COLUMN_MAJOR},
    {"cta_group::2", .modifiers = MOD_CTA_PAIR},
    {"pack", .modifiers = MOD_PACK},
    {"pack::16b", .modifiers = MOD_PACK},
    {"unpack::16b", .modifiers = MOD_PACK},
    {"sync_restrict::shared::cta", .modifiers = MOD_SHARED_ONLY},
    {"sync_restrict::shared::cluster", .modifiers = MOD_SHARED_ONLY},
    {"ws", .modifiers = MOD_STATIONARY},
    {"im2col::w", .modifiers = MOD_HALO},
    {"im2col::w::128", .modifiers = MOD_HALO},
    {"L2::cache_hint", .modifiers = MOD_CACHE_HINT},
    {"kind::tf32", .k = 8},
    {"kind::f16", .k = 16},
    {"kind::i8", .k = 32},
    {"kind::f8f6f4", .k = 32},
    {"kind::mxf8f6f4", .k = 32},
    {"sp", .modifiers = MOD_SPARSE},
    {"sp::ordered_metadata", .modifiers = MOD_SPARSE},
};

static enum context context_of(enum opcode opcode)
{
    switch (opcode) {
    case OP_SET:
    case OP_SETP: return IN_COMPARISON;
    case OP_VOTE:
    case OP_MATCH: return IN_VOTE;
    case OP_WMMA_LOAD:
    case OP_WMMA_STORE: return IN_WMMA;
    case OP_SHF: return IN_SHF;
    case OP_PRMT: return IN_PRMT;
    default: return opcode_table[opcode].effect == EFFECT_FENCE ? IN_FENCE : IN_ANY;
    }
}

enum space decode_space(struct word word)
{
    static const struct {
        const char *text;
        enum space space;
    } SPACES[] = {
        {"reg", SPACE_REG},
        {"param", SPACE_PARAM},
        {"global", SPACE_GLOBAL},
        {"shared", SPACE_SHARED},
        {"local", SPACE_LOCAL},
        {"const", SPACE_CONST},
        {"tex", SPACE_TEX},
        {"shared::cta", SPACE_SHARED},
        {"shared::cluster", SPACE_CLUSTER},
        {"param::entry", SPACE_PARAM},
        {"param::func", SPACE_PARAM},
    };
    word = word_before(word, '['); /* the bank in `const[2]` */
    for (size_t i = 0; i < COUNT_OF(SPACES); i++)
        if (word_is(word, SPACES[i].text))
            return SPACES[i].space;
    return SPACE_GENERIC;
}

/* Takes `prefix` and a number of up to four digits from the front of the word, or else nothing. */
static bool take_number(struct word *word, const char *prefix, uint16_t *number)
{
    uint32_t start = 0;
    for (; prefix[start]; start++)
        if (start == word->length || word->text[start] != prefix[start])
            return false;
    uint32_t end = start;
    uint32_t value = 0;
    for (; end < word->length && end < start + 4 && is_digit(word->text[end]); end++)
        value = 10 * value + (uint32_t)(word->text[end] - '0');
    if (end == start)
        return false;
    *number = (uint16_t)value;
    *word = word_after(*word, end);
    return true;
}

/* Small floats name their exponent and mantissa, as `e4m3` does. Those of six bits are kept in a byte. */
static struct type take_element_type(struct word *word)
{
    static const struct {
        const char *prefix;
        enum type_kind kind;
    } PREFIXES[] = {{"b", TYPE_BITS},  {"u", TYPE_UNSIGNED}, {"s", TYPE_SIGNED},
                    {"f", TYPE_FLOAT}, {"bf", TYPE_FLOAT},   {"tf", TYPE_FLOAT}};
    uint16_t bits;
    uint16_t fraction;
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        if (!take_number(word, PREFIXES[i].prefix, &bits))
            continue;
        if (take_number(word, "f", &fraction)) /* fixed point, as in `s2f6` */
            bits += fraction;
        return (struct type){PREFIXES[i].kind, bits};
    }
    if ((take_number(word, "e", &bits) || take_number(word, "ue", &bits)) && take_number(word, "m", &fraction))
        return (struct type){TYPE_FLOAT, bits + fraction < 4 ? 4 : 8};
    return (struct type){TYPE_NONE, 0};
}

struct type decode_type(struct word word)
{
    enum { WIDEST = 1024 };
    if (word_is(word, "pred"))
        return (struct type){TYPE_PRED, 1};
    if (word_is(word, "texref") || word_is(word, "samplerref") || word_is(word, "surfref"))
        return (struct type){TYPE_HANDLE, 64};

    struct type type = take_element_type(&word);
    uint16_t count = 1;
    uint16_t padding = 0;
    bool is_packed = take_number(&word, "x", &count);
    take_number(&word, "_p", &padding);
    uint32_t bits = (uint32_t)type.bits * count + padding;
    if (word.length || !type.bits || !count || bits > WIDEST)
        return (struct type){TYPE_NONE, 0};
    return (struct type){is_packed ? TYPE_PACKED : type.kind, (uint16_t)bits};
}

/* `.v4`, `.x2`, `.m16n8k16` and `.32x32b` */
static bool apply_size(struct mnemonic *mnemonic, struct word word)
{
    uint16_t number;
    if (take_number(&word, "v", &number) && !word.length && number && number <= UINT8_MAX) {
        mnemonic->vector = (uint8_t)number;
    } else if (take_number(&word, "x", &number) && !word.length && number && number <= UINT8_MAX) {
        mnemonic->repeat = (uint8_t)number;
    } else if (take_number(&word, "m", &number) && take_number(&word, "n", &mnemonic->n)) {
        mnemonic->m = number;
        take_number(&word, "k", &mnemonic->k);
    } else if (take_number(&word, "", &number) && take_number(&word, "x", &mnemonic->n)) {
        mnemonic->m = number;
    } else {
        return false;
    }
    return true;
}

static void apply_keyword(struct mnemonic *mnemonic, struct word word)
{
    enum context context = context_of(mnemonic->opcode);
    for (const struct modifier_word *row = MODIFIER_WORDS; row < MODIFIER_WORDS + COUNT_OF(MODIFIER_WORDS); row++) {
        if (!word_is(word, row->text) || (row->context != IN_ANY && row->context != context))
            continue;
        mnemonic->modifiers |= row->modifiers;
        mnemonic->compare = mnemonic->compare ? mnemonic->compare : row->compare;
        mnemonic->mode = mnemonic->mode ? mnemonic->mode : row->mode;
        mnemonic->order = mnemonic->order ? mnemonic->order : row->order;
        mnemonic->scope = mnemonic->scope ? mnemonic->scope : row->scope;
        mnemonic->k = mnemonic->k ? mnemonic->k : row->k;
        return;
    }
}

static void apply_modifier(struct mnemonic *mnemonic, struct word word)
{
    struct type type = decode_type(word);
    if (type.kind != TYPE_NONE) {
        if (mnemonic->types[1].kind == TYPE_NONE)
            mnemonic->types[mnemonic->types[0].kind != TYPE_NONE] = type;
        return;
    }
    enum space space = decode_space(word);
    if (space != SPACE_GENERIC) {
        if (mnemonic->spaces[1] == SPACE_GENERIC)
            mnemonic->spaces[mnemonic->spaces[0] != SPACE_GENERIC] = space;
        return;
    }
    if (!apply_size(mnemonic, word))
        apply_keyword(mnemonic, word);
}

static const char *split(struct words *words, const char *text)
{
    struct word rest = {text, (uint32_t)strlen(text), 0};
    for (words->count = 0; words->count < MAX_MNEMONIC_WORDS;) {
        struct word word = word_before(rest, '.');
        if (!word.length || word.text[word.length - 1] == ':')
            return "has an incomplete modifier";
        words->items[words->count++] = word;
        if (word.length == rest.length)
            return NULL;
        rest = word_after(rest, word.length + 1);
    }
    return "has more modifiers than any instruction";
}

/* `wait` also matches `wait::ld`. */
static bool matches_part(struct word word, const char *part, size_t length)
{
    return word.length >= length && memcmp(word.text, part, length) == 0 &&
           (word.length == length || word.text[length] == ':');
}

/* The set of the words that spell the row, as bits, or 0. Only the first has a fixed place. */
static uint32_t match_row(const struct words *words, const char *spelling)
{
    uint32_t matched = 0;
    do {
        size_t length = strcspn(spelling, ".");
        uint32_t i = matched ? 1 : 0;
        uint32_t end = matched ? words->count : 1;
        while (i < end && !matches_part(words->items[i], spelling, length))
            i++;
        if (i == end)
            return 0;
        matched |= 1U << i;
        spelling += length;
    } while (*spelling++);
    return matched;
}

/* The row with the most words wins, and of two such the one whose words come first: `mbarrier.arrive.expect_tx`. */
static uint32_t match_opcode(const struct words *words, enum opcode *opcode)
{
    uint32_t best = 0;
    for (int row = OP_UNKNOWN + 1; row < OPCODE_COUNT; row++) {
        const char *spelling = opcode_table[row].spelling;
        uint32_t matched = spelling[0] == words->items[0].text[0] ? match_row(words, spelling) : 0;
        if (!matched)
            continue;
        int gain = __builtin_popcount(matched) - __builtin_popcount(best);
        if (gain > 0 || (gain == 0 && matched < best)) {
            best = matched;
            *opcode = (enum opcode)row;
        }
    }
    return best;
}

const char *decode_mnemonic(struct mnemonic *mnemonic, const char *text)
{
    struct words words;
    *mnemonic = (struct mnemonic){.text = text, .vector = 1, .repeat = 1};
    if (text[0] == '%' || text[0] == '$')
        return "is not an instruction: expected an opcode, or a ':' after a label";
    const char *problem = split(&words, text);
    if (problem)
        return problem;

    uint32_t matched = match_opcode(&words, &mnemonic->opcode);
    if (!matched && word_is(words.items[0], "bar")) {
        words.items[0] = (struct word){"barrier", sizeof "barrier" - 1, 0};
        matched = match_opcode(&words, &mnemonic->opcode);
        mnemonic->modifiers = MOD_ALIGNED;
    }
    for (uint32_t i = 1; i < words.count; i++)
        if (!(matched >> i & 1) || word_is(words.items[i], "sync"))
            apply_modifier(mnemonic, words.items[i]);
    return NULL;
}
