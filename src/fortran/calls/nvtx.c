/* The module nvtx. It calls the functions that a profiler has given to the runtime, so it needs no part of CUDA. */
#include "trace/nvtx.h"
#include "fortran/calls/arguments.h"

enum { NO_PROFILER = -2, LABEL_SIZE = 1024 };

static const char *as_label(const struct argument *label, char text[LABEL_SIZE]) {
  size_t size = label->element_size < LABEL_SIZE ? label->element_size : LABEL_SIZE - 1;
  while (size && ((const char *)label->data)[size - 1] == ' ')
    size--;
  text[size] = '\0';
  return memcpy(text, label->data, size);
}

#define LABEL(label) as_label(label, (char[LABEL_SIZE]){0})

CALL(int, gpuld_nvtxRangePush, (const struct argument *label)) {
  int (*push)(const char *) = (int (*)(const char *))gpuld_nvtx_function(NVTX_RANGE_PUSH);
  return push ? push(LABEL(label)) : NO_PROFILER;
}

CALL(int, gpuld_nvtxRangePop, (void)) {
  int (*pop)(void) = (int (*)(void))gpuld_nvtx_function(NVTX_RANGE_POP);
  return pop ? pop() : NO_PROFILER;
}

/* nvtxEventAttributes_t, with a colour as ARGB and a message as ASCII. */
struct event {
  uint16_t version, size;
  uint32_t category, has_colour, colour, payload[4], has_message;
  const char *message;
};

CALL(void, gpuld_nvtxStartRange, (const struct argument *label, const struct argument *id)) {
  ROUTINE("nvtxStartRange");
  static const uint32_t colours[] = {0xff4e9a06, 0xff3465a4, 0xffedd400, 0xff75507b,
                                     0xff06989a, 0xffcc0000, 0xfff57900};
  int (*push)(const struct event *) = (int (*)(const struct event *))gpuld_nvtx_function(NVTX_RANGE_PUSH_EVENT);
  if (!id || !push) {
    gpuld_nvtxRangePush(label);
    return;
  }
  uint32_t colour = colours[(uint64_t)as_long(GIVEN(id)) % (sizeof colours / sizeof *colours)];
  push(&(struct event){NVTX_VERSION, sizeof(struct event), .has_colour = 1, colour, .has_message = 1, LABEL(label)});
}

CALL(void, gpuld_nvtxEndRange, (void)) {
  gpuld_nvtxRangePop();
}

CALL(uint64_t, gpuld_nvtxRangeStart, (const struct argument *label)) {
  uint64_t (*start)(const char *) = (uint64_t(*)(const char *))gpuld_nvtx_function(NVTX_RANGE_START);
  return start ? start(LABEL(label)) : 0;
}

CALL(void, gpuld_nvtxRangeEnd, (uint64_t id)) {
  void (*end)(uint64_t) = (void (*)(uint64_t))gpuld_nvtx_function(NVTX_RANGE_END);
  if (end)
    end(id);
}

CALL(void, gpuld_nvtxMark, (const struct argument *label)) {
  void (*mark)(const char *) = (void (*)(const char *))gpuld_nvtx_function(NVTX_MARK);
  if (mark)
    mark(LABEL(label));
}
