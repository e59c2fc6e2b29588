/* Recursive descent, by Python's precedence. A function returns NULL after a failure, and the
 * first failure's message stays. */
#include "expression_tree.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_TEXT = 16384, DEEPEST = 100 };

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"

typedef struct {
    const char *text, *at;
    gt_arena *arena;
    int nesting;
    gt_status status;
} parser;

/* The operators of one level bind alike. Where one begins with another, the longer is first. */
static const struct {
    const char *spelling;
    int level;
    gt_operator what;
} operators[] = {
    {"**", 7, GT_POWER},         {"//", 6, GT_FLOOR_DIVIDE},
    {"*", 6, GT_MULTIPLY},       {"/", 6, GT_DIVIDE},
    {"%", 6, GT_MODULO},         {"+", 5, GT_ADD},
    {"-", 5, GT_SUBTRACT},       {"<<", 4, GT_SHIFT_LEFT},
    {">>", 4, GT_SHIFT_RIGHT},   {"&", 3, GT_BIT_AND},
    {"^", 2, GT_BIT_XOR},        {"|", 1, GT_BIT_OR},
    {"<=", 0, GT_LESS_OR_EQUAL}, {">=", 0, GT_GREATER_OR_EQUAL},
    {"<", 0, GT_LESS},           {">", 0, GT_GREATER},
    {"==", 0, GT_EQUAL},         {"!=", 0, GT_UNEQUAL},
};
enum { COMPARISON_LEVEL = 0, PRODUCT_LEVEL = 6, POWER_LEVEL = 7 };

static gt_node *fail(parser *in, const char *cause) {
    if (in->status == GT_OK && *in->at)
        in->status = gt_fail(GT_INVALID, "%s at character %d", cause, (int)(in->at - in->text) + 1);
    else if (in->status == GT_OK)
        in->status = gt_fail(GT_INVALID, "%s at the end", cause);
    return NULL;
}

static void skip(parser *in, size_t length) {
    in->at += length;
    in->at += strspn(in->at, " \t\r\n");
}

static bool take(parser *in, char symbol) {
    if (*in->at != symbol)
        return false;
    skip(in, 1);
    return true;
}

static size_t name_length(const char *text) {
    return strspn(text, LETTERS) ? strspn(text, LETTERS DIGITS) : 0;
}

static bool sees_word(const parser *in, const char *word) {
    return name_length(in->at) == strlen(word) && !strncmp(in->at, word, strlen(word));
}

static bool take_word(parser *in, const char *word) {
    if (!sees_word(in, word))
        return false;
    skip(in, strlen(word));
    return true;
}

static bool take_operator(parser *in, int level, int *what) {
    for (int i = 0; i < GT_COUNT(operators); i++) {
        size_t length = strlen(operators[i].spelling);
        if (strncmp(in->at, operators[i].spelling, length) != 0)
            continue;
        if (operators[i].level != level)
            return false;
        *what = operators[i].what;
        skip(in, length);
        return true;
    }
    return false;
}

static int depth_of(const gt_node *node) {
    int depth = 0;
    for (; node; node = node->next)
        depth = (int)gt_max(depth, node->depth);
    return depth;
}

static gt_node *make(parser *in, gt_node node) {
    if (in->status != GT_OK)
        return NULL;
    node.depth = 1 + (int)gt_max(depth_of(node.a), gt_max(depth_of(node.b), depth_of(node.c)));
    if (node.depth > DEEPEST)
        return fail(in, "the nesting is deeper than the limit of 100");
    gt_node *made = gt_arena_allocate(in->arena, sizeof *made);
    if (made)
        *made = node;
    else
        in->status = gt_out_of_memory();
    return made;
}

static gt_node *constant(parser *in, gt_object value) {
    return make(in, (gt_node){GT_NODE_CONSTANT, .value = value});
}

static gt_node *arithmetic(parser *in, int what, gt_node *a, gt_node *b) {
    return make(in, (gt_node){GT_NODE_ARITHMETIC, what, .a = a, .b = b});
}

static gt_object copy_text(parser *in, const char *text, size_t length) {
    const char *copy = gt_arena_print(in->arena, "%.*s", (int)length, text);
    if (!copy)
        in->status = gt_out_of_memory();
    return (gt_object){GT_IS_TEXT, .text = copy ? copy : ""};
}

/* Every way back into the grammar comes through here, which bounds the stack. */
static gt_node *nested(parser *in, gt_node *(*parse)(parser *)) {
    if (in->status != GT_OK || in->nesting == DEEPEST)
        return fail(in, "the nesting is deeper than the limit of 100");
    in->nesting++;
    gt_node *node = parse(in);
    in->nesting--;
    return node;
}

// NOLINTBEGIN(misc-no-recursion): nothing nests deeper than DEEPEST
static gt_node *parse_expression(parser *in);
static gt_node *parse_or(parser *in);

static gt_node *parse_number(parser *in) {
    bool is_hex = !strncasecmp(in->at, "0x", 2);
    char after_digits = in->at[strspn(in->at, DIGITS)];
    char *end;
    gt_object value;
    if (!is_hex && after_digits && strchr(".eE", after_digits)) {
        locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
        if (!plain)
            return fail(in, "out of host memory");
        errno = 0;
        value = gt_real(strtod_l(in->at, &end, plain));
        freelocale(plain);
    } else {
        errno = 0;
        value = gt_whole(strtoll(in->at, &end, is_hex ? 16 : 10));
    }
    if (end == in->at || strspn(end, LETTERS "."))
        return fail(in, "a number is misspelled");
    if (errno == ERANGE)
        return fail(in, "a number is out of range");
    skip(in, (size_t)(end - in->at));
    return constant(in, value);
}

static gt_node *parse_string(parser *in) {
    size_t length = strcspn(in->at + 1, (const char[]){*in->at, '\\', '\0'});
    if (in->at[1 + length] != *in->at)
        return fail(in, "a string is not closed, or holds a backslash,");
    gt_object text = copy_text(in, in->at + 1, length);
    skip(in, length + 2);
    return constant(in, text);
}

/* The clauses of a comprehension, with `item` inside the last. */
static gt_node *parse_clauses(parser *in, gt_node *item, int count) {
    gt_node clause = {.kind = GT_NODE_FILTER};
    if (count > GT_MOST_LOOPS)
        return fail(in, "a comprehension has more clauses than the limit of 8");
    if (take_word(in, "for")) {
        size_t length = name_length(in->at);
        clause = (gt_node){GT_NODE_FOR, .value = copy_text(in, in->at, length)};
        skip(in, length);
        if (length == 0 || !take_word(in, "in"))
            return fail(in, "'for' needs one name and 'in'");
    } else if (!take_word(in, "if")) {
        return item;
    }
    clause.a = nested(in, parse_or);
    clause.b = parse_clauses(in, item, count + 1);
    return make(in, clause);
}

static gt_node *close_with(parser *in, char closer, gt_node *node) {
    return take(in, closer) ? node : fail(in, closer == ')' ? "')' is missing" : "']' is missing");
}

/* What follows an opening bracket. `has_comma` tells a tuple from brackets that only group. */
static gt_node *parse_items(parser *in, char closer, bool *has_comma) {
    gt_node list = {.kind = GT_NODE_LIST};
    *has_comma = false;
    for (gt_node **link = &list.a; *in->at != closer; link = &(*link)->next) {
        if (!(*link = nested(in, parse_expression)))
            return NULL;
        if (list.which++ == 0 && sees_word(in, "for")) {
            gt_node *clauses = parse_clauses(in, list.a, 0);
            return close_with(in, closer, make(in, (gt_node){GT_NODE_COMPREHENSION, .a = clauses}));
        }
        if (!take(in, ','))
            break;
        *has_comma = true;
    }
    return close_with(in, closer, make(in, list));
}

static gt_node *parse_call(parser *in, const char *name) {
    bool has_comma;
    int function = gt_find_function(name);
    if (function < 0 && in->status == GT_OK)
        in->status = gt_fail(GT_INVALID, "there is no function '%.40s'", name);
    gt_node *arguments = parse_items(in, ')', &has_comma);
    if (arguments && arguments->kind == GT_NODE_COMPREHENSION)
        arguments = make(in, (gt_node){GT_NODE_LIST, 1, .a = arguments});
    return make(in, (gt_node){GT_NODE_CALL, function, .a = arguments});
}

static gt_node *parse_name(parser *in) {
    if (take_word(in, "True") || take_word(in, "true"))
        return constant(in, gt_truth(true));
    if (take_word(in, "False") || take_word(in, "false"))
        return constant(in, gt_truth(false));
    if (!strncmp(in->at, "math.", 5))
        in->at += 5;
    size_t length = name_length(in->at);
    gt_object name = copy_text(in, in->at, length);
    skip(in, length);
    return take(in, '(') ? parse_call(in, name.text)
                         : make(in, (gt_node){GT_NODE_VARIABLE, .value = name});
}

static gt_node *parse_atom(parser *in) {
    bool has_comma;
    if (take(in, '['))
        return parse_items(in, ']', &has_comma);
    if (take(in, '(')) {
        gt_node *list = parse_items(in, ')', &has_comma);
        return list && list->kind == GT_NODE_LIST && list->a && !has_comma ? list->a : list;
    }
    if (*in->at == '\'' || *in->at == '"')
        return parse_string(in);
    if (strspn(in->at, DIGITS "."))
        return parse_number(in);
    return name_length(in->at) ? parse_name(in) : fail(in, "a value is missing");
}

static gt_node *parse_unary(parser *in) {
    if (take(in, '-'))
        return arithmetic(in, GT_MULTIPLY, constant(in, gt_whole(-1)), nested(in, parse_unary));
    if (take(in, '+'))
        return arithmetic(in, GT_MULTIPLY, constant(in, gt_whole(1)), nested(in, parse_unary));
    if (take(in, '~'))
        return arithmetic(in, GT_BIT_XOR, constant(in, gt_whole(-1)), nested(in, parse_unary));
    gt_node *node = parse_atom(in);
    while (node && take(in, '[')) {
        gt_node *index = close_with(in, ']', nested(in, parse_expression));
        node = make(in, (gt_node){GT_NODE_INDEX, .a = node, .b = index});
    }
    int what;
    if (node && take_operator(in, POWER_LEVEL, &what))
        return arithmetic(in, what, node, nested(in, parse_unary));
    return node;
}

static gt_node *parse_level(parser *in, int level) {
    if (level > PRODUCT_LEVEL)
        return parse_unary(in);
    gt_node *node = parse_level(in, level + 1);
    for (int what; node && take_operator(in, level, &what);)
        node = arithmetic(in, what, node, parse_level(in, level + 1));
    return node;
}

static bool take_comparison(parser *in, int *what) {
    *what = take_word(in, "not") ? GT_NOT_IN : GT_IN;
    if (take_word(in, "in"))
        return true;
    if (*what == GT_NOT_IN)
        fail(in, "'in' is missing");
    return take_operator(in, COMPARISON_LEVEL, what);
}

static gt_node *parse_not(parser *in) {
    if (take_word(in, "not"))
        return make(in, (gt_node){GT_NODE_NOT, .a = nested(in, parse_not)});
    gt_node chain = {GT_NODE_COMPARISON, .a = parse_level(in, COMPARISON_LEVEL + 1)};
    gt_node **link = &chain.b;
    for (int what; chain.a && take_comparison(in, &what); link = &(*link)->next) {
        gt_node *operand = parse_level(in, COMPARISON_LEVEL + 1);
        if (!(*link = make(in, (gt_node){GT_NODE_LINK, what, .a = operand})))
            return NULL;
    }
    return chain.b ? make(in, chain) : chain.a;
}

static gt_node *parse_and(parser *in) {
    gt_node *node = parse_not(in);
    while (node && take_word(in, "and"))
        node = make(in, (gt_node){GT_NODE_AND, .a = node, .b = parse_not(in)});
    return node;
}

static gt_node *parse_or(parser *in) {
    gt_node *node = parse_and(in);
    while (node && take_word(in, "or"))
        node = make(in, (gt_node){GT_NODE_OR, .a = node, .b = parse_and(in)});
    return node;
}

static gt_node *parse_expression(parser *in) {
    gt_node *node = parse_or(in);
    if (!node || !take_word(in, "if"))
        return node;
    gt_node *test = parse_or(in);
    if (!take_word(in, "else"))
        return fail(in, "'else' is missing");
    gt_node *otherwise = nested(in, parse_expression);
    return make(in, (gt_node){GT_NODE_CHOICE, .a = test, .b = node, .c = otherwise});
}

/* Names are looked up afterwards, since an item comes before the loops that it is in. */
typedef struct {
    const char *const *names;
    int name_count;
    const char *loops[GT_MOST_LOOPS];
    uint64_t uses;
} scope;

static gt_status bind_variable(scope *known, gt_node *node, int loops) {
    const char *name = node->value.text;
    for (node->which = loops - 1; node->which >= 0; node->which--)
        if (!strcmp(known->loops[node->which], name)) {
            node->kind = GT_NODE_LOOP_VARIABLE;
            return GT_OK;
        }
    for (node->which = 0; node->which < known->name_count; node->which++)
        if (known->names[node->which] && !strcmp(known->names[node->which], name)) {
            known->uses |= UINT64_C(1) << node->which;
            return GT_OK;
        }
    return gt_fail(GT_INVALID, "the name '%.60s' is not known here", name);
}

static gt_status bind_names(scope *known, gt_node *node, int loops) {
    for (; node; node = node->next) {
        bool is_loop = node->kind == GT_NODE_FOR;
        if (node->kind == GT_NODE_VARIABLE)
            GT_TRY(bind_variable(known, node, loops));
        GT_TRY(bind_names(known, node->a, loops));
        if (is_loop && loops == GT_MOST_LOOPS)
            return gt_fail(GT_INVALID, "loops nest deeper than the limit of %d", GT_MOST_LOOPS);
        if (is_loop) {
            node->which = loops;
            known->loops[loops] = node->value.text;
        }
        GT_TRY(bind_names(known, node->b, loops + is_loop));
        GT_TRY(bind_names(known, node->c, loops));
    }
    return GT_OK;
}
// NOLINTEND(misc-no-recursion)

gt_status gt_expression_parse(gt_expression *expression, const char *text, const char *const *names,
                              int name_count, gt_arena *arena) {
    if (strlen(text) > LONGEST_TEXT)
        return gt_fail(GT_INVALID, "it is longer than the limit of %d characters", LONGEST_TEXT);
    parser in = {.text = text, .at = text, .arena = arena};
    scope known = {.names = names, .name_count = name_count};
    const char *copy = copy_text(&in, text, strlen(text)).text;
    skip(&in, 0);
    gt_node *root = parse_expression(&in);
    if (*in.at)
        fail(&in, "an operator is missing or unknown");
    GT_TRY(in.status);
    GT_TRY(bind_names(&known, root, 0));
    *expression = (gt_expression){copy, known.uses, root};
    return GT_OK;
}
