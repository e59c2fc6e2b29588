#include "ptx.h"

#include <ctype.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { ANY_TARGET = -1, NAME_SIZE = 32 };

struct ptx_program {
    ptx_program *next;
    char *text, *constraints;
    int target;
    queue statements;
};

typedef struct {
    const char *at, *constraints;
    int target;
    char locals[MOST_LOCALS][NAME_SIZE];
    int local_count;
    char *why;
} parser;

static const ptx_instruction *const tables[] = {
    scalar_instructions, sync_instructions, mbarrier_instructions, copy_instructions,
    tma_instructions,    mma_instructions,  wgmma_instructions};

static bool refuse(parser *in, const char *reason, const char *subject) {
    snprintf(in->why, PTX_MESSAGE_SIZE, "%s: %.*s", reason, (int)strcspn(subject, ";"), subject);
    return false;
}

static void skip(parser *in, const char *letters) {
    in->at += strspn(in->at, letters);
}

static void take_word(parser *in, const char *ends, char *word, size_t size) {
    int length = (int)strcspn(in->at, ends);
    snprintf(word, size, "%.*s", length, in->at);
    in->at += length;
}

static int64_t take_number(parser *in) {
    char *end;
    bool is_float = strncasecmp(in->at, "0f", 2) == 0;
    int64_t number = (int64_t)strtoull(in->at + 2 * is_float, &end, is_float ? 16 : 0);
    in->at = end;
    return number;
}

/* .reg .type name, name */
static bool parse_declaration(parser *in) {
    for (skip(in, " ,"); *in->at && *in->at != ';'; skip(in, " ,")) {
        if (in->local_count == MOST_LOCALS)
            return refuse(in, "too many PTX registers", in->at);
        take_word(in, " ,;", in->locals[in->local_count], NAME_SIZE);
        in->local_count += *in->locals[in->local_count] != '.';
    }
    return true;
}

static bool parse_argument(parser *in, ptx_operand *operand) {
    const char *start = in->at++;
    int index = (int)take_number(in);
    if (index >= (int)strlen(in->constraints) || !strchr("hrfldn", in->constraints[index]))
        return refuse(in, "no such asm operand or constraint", start);
    char letter = in->constraints[index];
    operand->kind = ARGUMENT;
    operand->index = index;
    operand->bytes = letter == 'h' ? 2 : letter == 'r' || letter == 'f' ? 4 : 8;
    return true;
}

static bool parse_name(parser *in, ptx_operand *operand) {
    const char *start = in->at;
    char name[NAME_SIZE];
    take_word(in, " ,;]}+|", name, sizeof name);
    for (int i = 0; i < in->local_count; i++)
        if (strcmp(name, in->locals[i]) == 0) {
            operand->kind = LOCAL;
            operand->index = i;
            operand->bytes = sizeof(uint64_t);
            return true;
        }
    return strcmp(name, "_") == 0 || refuse(in, "unknown PTX operand", start);
}

static bool parse_operand(parser *in, ptx_operand *operand) {
    operand->is_negated = *in->at == '!';
    skip(in, "!");
    if (isdigit((unsigned char)in->at[*in->at == '-'])) {
        operand->addend = take_number(in);
        return true;
    }
    bool is_argument = *in->at == '%' && isdigit((unsigned char)in->at[1]);
    if (!(is_argument ? parse_argument(in, operand) : parse_name(in, operand)))
        return false;
    skip(in, " ");
    if (*in->at == '+') {
        skip(in, "+ ");
        operand->addend = take_number(in);
    }
    return true;
}

static bool parse_operands(parser *in, ptx_statement *statement) {
    queue operands = {0};
    bool is_in_braces = false;
    for (skip(in, " ,[]"); *in->at && *in->at != ';'; skip(in, " ,[]|")) {
        if (*in->at == '{' || *in->at == '}') {
            is_in_braces = *in->at++ == '{';
            continue;
        }
        ptx_operand *operand = queue_push(&operands, sizeof *operand);
        *operand = (ptx_operand){.is_in_braces = is_in_braces};
        statement->operands = operands.items;
        statement->count = operands.count;
        if (!parse_operand(in, operand))
            return false;
    }
    return *in->at == ';' || refuse(in, "no semicolon after", statement->opcode);
}

static const ptx_instruction *find_instruction(const char *opcode) {
    for (int i = 0; i < COUNT(tables); i++)
        for (const ptx_instruction *entry = tables[i]; entry->pattern; entry++)
            if (fnmatch(entry->pattern, opcode, FNM_EXTMATCH) == 0)
                return entry;
    return NULL;
}

static bool allows(int target, int needed) {
    return target == ANY_TARGET || (needed == SM_90A ? target == SM_90A : abs(target) >= needed);
}

static bool parse_statement(parser *in, ptx_statement *statement) {
    *statement = (ptx_statement){.guard.addend = true};
    if (*in->at == '@') {
        skip(in, "@");
        statement->guard.addend = 0;
        if (!parse_operand(in, &statement->guard))
            return false;
    }
    const char *opcode = statement->opcode;
    take_word(in, " ;{[", statement->opcode, sizeof statement->opcode);
    const ptx_instruction *found = statement->instruction = find_instruction(opcode);
    if (!found)
        return refuse(in, "unknown PTX instruction", opcode);
    if (!allows(in->target, found->target))
        return refuse(in, "this architecture lacks the PTX instruction", opcode);
    for (const char *part = opcode; (part = strstr(part + 1, ".m"));)
        sscanf(part, ".m%dn%dk%d", &statement->m, &statement->n, &statement->k);
    if (!parse_operands(in, statement))
        return false;
    return (statement->count >= found->least_operands &&
            statement->count <= found->most_operands) ||
           refuse(in, "wrong number of operands", opcode);
}

static bool parse_program(parser *in, queue *statements) {
    for (skip(in, " ;{}"); *in->at; skip(in, " ;{}")) {
        bool parsed = strncmp(in->at, ".reg", strlen(".reg")) == 0
                          ? parse_declaration(in)
                          : parse_statement(in, queue_push(statements, sizeof(ptx_statement)));
        if (!parsed)
            return false;
    }
    return true;
}

static const ptx_program *find_or_parse(parser *in) {
    static ptx_program *known;
    for (const ptx_program *old = known; old; old = old->next)
        if (old->target == in->target && strcmp(old->text, in->at) == 0 &&
            strcmp(old->constraints, in->constraints) == 0)
            return old;
    const char *text = in->at;
    queue statements = {0};
    if (!parse_program(in, &statements)) {
        for (int i = 0; i < statements.count; i++)
            free(((ptx_statement *)statements.items)[i].operands);
        free(statements.items);
        return NULL;
    }
    ptx_program *made = checked(malloc(sizeof *made));
    *made = (ptx_program){known, checked(strdup(text)), checked(strdup(in->constraints)),
                          in->target, statements};
    return known = made;
}

const ptx_program *ptx_parse(const char *text, const char *constraints, int target, char *why) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    parser in = {.at = text, .constraints = constraints, .target = target, .why = why};
    pthread_mutex_lock(&lock);
    const ptx_program *program = find_or_parse(&in);
    pthread_mutex_unlock(&lock);
    return program;
}

void ptx_execute(fake_site *site, void *const *operands) {
    if (!site->program) {
        char why[PTX_MESSAGE_SIZE];
        site->program = ptx_parse(site->text, site->constraints, ANY_TARGET, why);
        if (!site->program)
            fault(ILLEGAL_INSTRUCTION, "%s", why);
    }
    thread *self = running();
    const ptx_statement *statements = site->program->statements.items;
    self->site = site;
    self->operands = operands;
    for (int i = 0; i < site->program->statements.count; i++) {
        self->statement = &statements[i];
        if (ptx_value(self, &statements[i].guard))
            statements[i].instruction->run(self);
    }
    self->site = NULL;
}

void do_nothing(thread *self) {
    (void)self;
}
