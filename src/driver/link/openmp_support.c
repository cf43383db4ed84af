/* All 32 lanes of a warp run this code with the same values, so they meet between reading a count and changing it. */
#include "driver/link/openmp_support.h"

#include "format/manifest.h"
#include "tool/pool.h"

#define TEXT_OF(number) #number
#define NUMBER(macro) TEXT_OF(macro)

#define HEADER ".version 6.0\n.target sm_70\n.address_size 64\n"

#define DEVICE_NUMBER(name)                                                                                            \
  ".visible .func (.param .u32 %out) " name "\n"                                                                       \
  "{\n"                                                                                                                \
  ".reg .u32 %number;\n"                                                                                               \
  "ld.shared.u32 %number,[" TEAM_STATE TEAM_DEVICE "];\n"                                                              \
  "st.param.u32 [%out],%number;\n"                                                                                     \
  "ret;\n"                                                                                                             \
  "}\n"

/* Only plain code calls gpuld_soft_stack, in place of alloca, and no kernel that could do so is ever run. */
static const char state[] =
    HEADER ".visible .shared .align 8 .u64 " TEAM_STATE "[4];\n" DEVICE_NUMBER("omp_get_device_num")
        DEVICE_NUMBER("omp_get_device_num_") ".visible .func (.param .u64 %out) gpuld_soft_stack\n{\ntrap;\n}\n";

/* The heap serves a team's first thread, outside `simd` loops, and starts again whenever it is empty. */
static const char heap[] = HEADER
    ".extern .shared .u64 " TEAM_STATE "[4];\n"
    ".extern .shared .u32 __nvptx_uni[32];\n"
    ".extern .func (.param .u64 %out) gomp_malloc (.param .u64 %in);\n"
    ".extern .func __nvptx_free (.param .u64 %in);\n"
    ".visible .func (.param .u64 %out) " TEAM_ALLOCATE " (.param .u64 %in)\n"
    "{\n"
    ".reg .u64 %size, %block, %start, %end;\n"
    ".reg .u32 %warp, %mask, %used, %live;\n"
    ".reg .pred %elsewhere;\n"
    "ld.param.u64 %size,[%in];\n"
    "mov.u32 %warp,%tid.y;\n"
    "ld.shared.u32 %mask,[__nvptx_uni];\n"
    "or.b32 %mask,%mask,%warp;\n"
    "setp.ne.u32 %elsewhere,%mask,0;\n"
    "@%elsewhere bra $from_gpu;\n"
    "bar.warp.sync 0xffffffff;\n"
    "ld.shared.v2.u32 {%used,%live},[" TEAM_STATE TEAM_HEAP_USE "];\n"
    "bar.warp.sync 0xffffffff;\n"
    "setp.eq.u32 %elsewhere,%live,0;\n"
    "selp.u32 %used,0,%used,%elsewhere;\n"
    "cvt.u64.u32 %start,%used;\n"
    "add.u64 %end,%start,%size;\n"
    "add.u64 %end,%end,63;\n"
    "and.b64 %end,%end,-64;\n"
    "setp.gt.u64 %elsewhere,%end," NUMBER(
        OPENMP_TEAM_HEAP) ";\n"
                          "@%elsewhere bra $from_gpu;\n"
                          "cvt.u32.u64 %used,%end;\n"
                          "add.u32 %live,%live,1;\n"
                          "st.shared.v2.u32 [" TEAM_STATE TEAM_HEAP_USE "],{%used,%live};\n"
                          "ld.shared.u64 %block,[" TEAM_STATE TEAM_HEAP "];\n"
                          "add.u64 %block,%block,%start;\n"
                          "bra $done;\n"
                          "$from_gpu:\n"
                          "{\n"
                          ".param .u64 %passed;\n"
                          ".param .u64 %returned;\n"
                          "st.param.u64 [%passed],%size;\n"
                          "call (%returned),gomp_malloc,(%passed);\n"
                          "ld.param.u64 %block,[%returned];\n"
                          "}\n"
                          "$done:\n"
                          "st.param.u64 [%out],%block;\n"
                          "ret;\n"
                          "}\n"
                          ".visible .func " TEAM_FREE " (.param .u64 %in)\n"
                          "{\n"
                          ".reg .u64 %block, %offset;\n"
                          ".reg .u32 %used, %live;\n"
                          ".reg .pred %elsewhere;\n"
                          "ld.param.u64 %block,[%in];\n"
                          "ld.shared.u64 %offset,[" TEAM_STATE TEAM_HEAP "];\n"
                          "sub.u64 %offset,%block,%offset;\n"
                          "setp.ge.u64 %elsewhere,%offset," NUMBER(
                              OPENMP_TEAM_HEAP) ";\n"
                                                "@%elsewhere bra $to_gpu;\n"
                                                "bar.warp.sync 0xffffffff;\n"
                                                "ld.shared.v2.u32 {%used,%live},[" TEAM_STATE TEAM_HEAP_USE "];\n"
                                                "bar.warp.sync 0xffffffff;\n"
                                                "sub.u32 %live,%live,1;\n"
                                                "st.shared.v2.u32 [" TEAM_STATE TEAM_HEAP_USE "],{%used,%live};\n"
                                                "ret;\n"
                                                "$to_gpu:\n"
                                                "{\n"
                                                ".param .u64 %passed;\n"
                                                "st.param.u64 [%passed],%block;\n"
                                                "call __nvptx_free,(%passed);\n"
                                                "}\n"
                                                "ret;\n"
                                                "}\n";

const char *openmp_support_define(const char *name) {
  if (text_is(name, EMPTY_POOL))
    return HEADER ".visible " EMPTY_POOL_DECLARATION;
  if (text_is_among(name, TEAM_STATE " omp_get_device_num omp_get_device_num_ gpuld_soft_stack"))
    return state;
  return text_is_among(name, TEAM_ALLOCATE " " TEAM_FREE) ? heap : NULL;
}
