/* An interpreter for the PTX in asm statements: straight-line code with local registers. */
#ifndef FAKE_PTX_H
#define FAKE_PTX_H

#include "machine.h"

#include <string.h>

enum { PTX_MESSAGE_SIZE = 256, PTX_OPCODE_SIZE = 160 };

/* Targets. SM_90A is sm_90a alone; the others include what came later. */
enum { SM_ANY = 0, SM_80 = 80, SM_90 = 90, SM_90A = -90 };

typedef struct {
    const char *pattern; /* for fnmatch, with ?(optional) and @(one|other) */
    int target;
    int least_operands, most_operands;
    void (*run)(thread *self);
    int detail; /* for `run`, to tell apart the instructions that share it */
} ptx_instruction;

/* Each ends with an empty entry. */
extern const ptx_instruction scalar_instructions[], sync_instructions[], mbarrier_instructions[],
    copy_instructions[], tma_instructions[], mma_instructions[], wgmma_instructions[];

/* Operands are numbered as they are written, through braces and brackets. */
typedef struct {
    enum { CONSTANT, ARGUMENT, LOCAL } kind;
    int index, bytes;
    int64_t addend;
    bool is_negated, is_in_braces;
} ptx_operand;

typedef struct ptx_statement {
    const ptx_instruction *instruction;
    char opcode[PTX_OPCODE_SIZE];
    int m, n, k; /* the opcode's shape, if it has one */
    ptx_operand guard;
    ptx_operand *operands;
    int count;
} ptx_statement;

typedef struct ptx_program ptx_program;

/* Returns NULL and says why if the text is not understood, or not allowed on the target. Programs
 * last as long as the process. */
const ptx_program *ptx_parse(const char *text, const char *constraints, int target, char *why);

void ptx_execute(fake_site *site, void *const *operands);

static inline void *ptx_place(thread *who, const ptx_operand *operand) {
    return operand->kind == ARGUMENT ? who->operands[operand->index] : &who->locals[operand->index];
}

static inline uint64_t ptx_value(thread *who, const ptx_operand *operand) {
    if (operand->kind == CONSTANT)
        return operand->addend;
    const void *place = ptx_place(who, operand);
    uint64_t bits = operand->bytes == 4   ? *(const uint32_t *)place
                    : operand->bytes == 8 ? *(const uint64_t *)place
                                          : *(const uint16_t *)place;
    return operand->is_negated ? !bits : bits + operand->addend;
}

/* The bits of an operand of the statement that a thread is in. */
static inline uint64_t get(thread *who, int index) {
    return ptx_value(who, &who->statement->operands[index]);
}

static inline void put(thread *who, int index, uint64_t bits) {
    const ptx_operand *operand = &who->statement->operands[index];
    if (operand->kind == CONSTANT) /* the sink, _ */
        return;
    void *place = ptx_place(who, operand);
    if (operand->bytes == 4)
        *(uint32_t *)place = (uint32_t)bits;
    else if (operand->bytes == 8)
        *(uint64_t *)place = bits;
    else
        *(uint16_t *)place = (uint16_t)bits;
}

static inline int detail(const thread *who) {
    return who->statement->instruction->detail;
}

/* For hints, and for fences: memory here is always in order. */
void do_nothing(thread *self);

#endif
