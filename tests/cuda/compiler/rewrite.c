#include "rewrite.h"

#include "machine/ptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPERANDS = 256, MOST_TEXT = 8192 };

typedef struct {
    const char *start;
    int length;
} span;

#define SPAN(text) (text).length, (text).start

/* ---- Tokens ---- */

static bool is_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Line markers and pragmas count as space. */
static span peek(const char *at) {
    while (isspace((unsigned char)*at) || *at == '#')
        at += *at == '#' ? strcspn(at, "\n") : 1;
    const char *end = at + (*at != '\0');
    if (*at == '"' || *at == '\'') {
        while (*end && *end != *at)
            end += *end == '\\' && end[1] ? 2 : 1;
        end += *end != '\0';
    } else if (is_word(*at)) {
        while (is_word(*end) || (*end == '\'' && isdigit((unsigned char)*at)))
            end++;
    }
    return (span){at, (int)(end - at)};
}

static span take(const char **at) {
    span token = peek(*at);
    *at = token.start + token.length;
    return token;
}

static bool is(span token, const char *text) {
    return token.length == (int)strlen(text) && memcmp(token.start, text, token.length) == 0;
}

static bool accept(const char **at, const char *text) {
    if (!is(peek(*at), text))
        return false;
    take(at);
    return true;
}

/* Takes a pair of parentheses and returns what is between them. */
static span take_group(const char **at) {
    span token = take(at);
    const char *start = *at;
    for (int depth = 1; depth > 0 && token.length > 0;) {
        token = take(at);
        depth += is(token, "(") - is(token, ")");
    }
    return (span){start, (int)(token.start - start)};
}

/* Joins neighbouring string literals. Escapes in PTX are only ever white space. */
static void take_strings(const char **at, char *text, int size) {
    int length = 0;
    while (*peek(*at).start == '"') {
        span literal = take(at);
        for (int i = 1; i < literal.length - 1 && length < size - 1; i++) {
            bool escaped = literal.start[i] == '\\';
            text[length++] = escaped ? ' ' : literal.start[i];
            i += escaped;
        }
    }
    text[length] = '\0';
}

static int count_lines(const char *from, const char *to) {
    int lines = 0;
    for (; from < to; from++)
        lines += *from == '\n';
    return lines;
}

/* ---- asm statements ---- */

typedef struct {
    char text[MOST_TEXT];
    char constraints[MOST_OPERANDS + 1];
    span values[MOST_OPERANDS];
    int count, outputs;
} assembly;

static void take_operands(const char **at, assembly *code) {
    if (!accept(at, ":"))
        return;
    while (*peek(*at).start == '"' && code->count < MOST_OPERANDS) {
        char constraint[8];
        take_strings(at, constraint, sizeof constraint);
        code->constraints[code->count] = constraint[strspn(constraint, "=+&")];
        code->values[code->count++] = take_group(at);
        accept(at, ",");
    }
}

static const char *register_type(char constraint) {
    switch (constraint) {
    case 'h':
        return "unsigned short";
    case 'r':
        return "unsigned";
    case 'f':
        return "float";
    case 'd':
        return "double";
    default:
        return "unsigned long";
    }
}

/* An expression again, on one line. */
static void write_flat(span value, FILE *out) {
    for (int i = 0; i < value.length; i++)
        fputc(value.start[i] == '\n' ? ' ' : value.start[i], out);
}

static void write_size_check(span value, const char *type, FILE *out) {
    fputs("static_assert(sizeof(fake_decay(", out);
    write_flat(value, out);
    fprintf(out, ")) == sizeof(%s), \"an asm operand's size does not match its constraint\"); ",
            type);
}

/* Outputs go by their own address, since wgmma writes them long after the statement. */
static void write_call(const assembly *code, FILE *out) {
    fprintf(out, "({ static fake_site fake_here = {\"%s\", \"%s\", __LINE__}; ", code->text,
            code->constraints);
    for (int i = 0; i < code->count; i++) {
        const char *type = register_type(code->constraints[i]);
        bool is_constant = code->constraints[i] == 'n';
        if (!is_constant)
            write_size_check(code->values[i], type, out);
        if (i < code->outputs)
            continue;
        fprintf(out, "%s auto fake_%d = (%s)(", is_constant ? "constexpr" : "const", i, type);
        write_flat(code->values[i], out);
        fputs("); ", out);
    }
    fputs("void *const fake_operands[] = {", out);
    for (int i = 0; i < code->count; i++) {
        fputs("(void *)&(", out);
        if (i < code->outputs)
            write_flat(code->values[i], out);
        else
            fprintf(out, "fake_%d", i);
        fputs("), ", out);
    }
    fputs("nullptr}; fake_link.execute(&fake_here, fake_operands); })", out);
}

static void rewrite_asm(const char **at, int target, FILE *out) {
    if (!accept(at, "volatile"))
        accept(at, "__volatile__");
    const char *inside = take_group(at).start;
    assembly code = {0};
    take_strings(&inside, code.text, sizeof code.text);
    take_operands(&inside, &code);
    code.outputs = code.count;
    take_operands(&inside, &code);

    char why[PTX_MESSAGE_SIZE];
    if (!ptx_parse(code.text, code.constraints, target, why))
        fprintf(out, "({ static_assert(false, \"%s\"); })", why);
    else if (*code.text)
        write_call(&code, out);
    else
        fputs("(void)0", out);
}

/* ---- Shared memory: extern __shared__ ATTRIBUTES TYPE name[] ---- */

static void rewrite_shared(const char **at, FILE *out) {
    span word = {"", 0};
    span name = word;
    fputs("using fake_element = ", out);
    while ((word = take(at)).length > 0 && !is(word, "[")) {
        if (is(word, "__attribute__")) {
            take_group(at);
            continue;
        }
        fprintf(out, "%.*s ", SPAN(name));
        name = word;
    }
    accept(at, "]");
    fprintf(out, "; fake_element *const %.*s = (fake_element *)(*fake_link.running)->shared",
            SPAN(name));
}

/* ---- Kernels ---- */

typedef struct {
    bool is_open; /* between __global__ and the name */
    span bounds, cluster;
} kernel_head;

static void describe_kernel(const kernel_head *head, span name, FILE *out) {
    fprintf(out,
            "extern \"C\" __attribute__((visibility(\"default\"))) const fake_kernel "
            "fake_kernel_%.*s = {{%.*s}, {%.*s}, fake_entry<%.*s>::count, "
            "fake_entry<%.*s>::bytes, fake_entry<%.*s>::call};\n",
            SPAN(name), SPAN(head->bounds), SPAN(head->cluster), SPAN(name), SPAN(name),
            SPAN(name));
}

void rewrite_for_host(const char *source, int target, FILE *out) {
    const kernel_head no_head = {false, {"", 0}, {"", 0}};
    kernel_head head = no_head;
    char *descriptions = NULL;
    size_t size = 0;
    FILE *ending = checked(open_memstream(&descriptions, &size));
    for (const char *at = source; *at;) {
        const char *space = at;
        span token = take(&at);
        fwrite(space, 1, token.start - space, out);
        if (is(token, "asm") || is(token, "__asm__")) {
            rewrite_asm(&at, target, out);
        } else if (is(token, "extern") && accept(&at, "__shared__")) {
            rewrite_shared(&at, out);
        } else if (is(token, "__shared__")) {
            fputs("static_assert(false, \"only extern __shared__ is modelled\");", out);
        } else if (is(token, "__global__")) {
            head.is_open = true;
        } else if (is(token, "__launch_bounds__")) {
            head.bounds = take_group(&at);
        } else if (is(token, "__cluster_dims__")) {
            head.cluster = take_group(&at);
        } else {
            fwrite(token.start, 1, token.length, out);
            if (head.is_open && is(peek(at), "(")) {
                describe_kernel(&head, token, ending);
                head = no_head;
            }
        }
        for (int lines = count_lines(token.start, at); lines > 0; lines--)
            fputc('\n', out);
    }
    fclose(ending);
    fprintf(out, "\n%s", descriptions);
    free(descriptions);
}
