#include "device/checked/fiber.h"

#include "base/vector.h"

#include <sys/mman.h>

enum { SAVED_REGISTERS = 6, CACHE_LINE = 64, PAGE = 4096, PAGE_COLOURS = 512 };

/* Stacks are kept for good. The newest idle one goes first, since its pages are warm. */
static struct { VECTOR(char *) all, idle; } stacks;

__asm__(".pushsection .text\n"
        ".globl fiber_switch\n"
        ".hidden fiber_switch\n"
        ".type fiber_switch, @function\n"
        "fiber_switch:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n" /* which the processor predicts, like the returns after it, when both fibers wait at one place */
        ".size fiber_switch, . - fiber_switch\n"
        ".popsection");

static char *take_stack(void) {
  if (stacks.idle.count)
    return stacks.idle.items[--stacks.idle.count];
  if (!VECTOR_RESERVE(&stacks.all, 1) || !VECTOR_RESERVE(&stacks.idle, stacks.all.count + 1))
    return NULL;
  /* Tops whose page numbers were alike in their low bits would fight for one set of the TLB. */
  size_t size = FIBER_STACK_SIZE + (size_t)PAGE_COLOURS * PAGE;
  char *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED)
    return NULL;
  madvise(stack, size, MADV_NOHUGEPAGE);
  stack += (stacks.all.count - (uintptr_t)stack / PAGE) % PAGE_COLOURS * PAGE;
  return stacks.all.items[stacks.all.count++] = stack;
}

bool fiber_create(struct fiber *fiber, void (*body)(void)) {
  if (!(fiber->stack = take_stack()))
    return false;
  /* The same goes for their offsets in those pages, and the cache. */
  size_t stagger = (uintptr_t)fiber->stack / PAGE * 7 * CACHE_LINE % PAGE;
  uintptr_t *top = (uintptr_t *)(fiber->stack + FIBER_STACK_SIZE - stagger);
  *--top = 0; /* where `body` would return to */
  *--top = (uintptr_t)body;
  for (int i = 0; i < SAVED_REGISTERS; i++)
    *--top = 0;
  fiber->saved = top;
  return true;
}

void fiber_destroy(struct fiber *fiber) {
  if (fiber->stack)
    stacks.idle.items[stacks.idle.count++] = fiber->stack;
  fiber->stack = NULL;
}

bool fibers_hold(uintptr_t address) {
  VECTOR_EACH (char *, stack, &stacks.all)
    if (fiber_holds(&(struct fiber){.stack = *stack}, address))
      return true;
  return false;
}
