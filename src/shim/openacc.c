/* The OpenACC API as hidden jumps to libgpuld, which no other runtime in the process can capture. They are weak, so a
 * user's own function of the same name wins. */
#define FORWARD(name, target)                                                                                          \
  __asm__(".pushsection .text." #name ",\"ax\",@progbits\n"                                                            \
          ".weak " #name "\n"                                                                                          \
          ".hidden " #name "\n"                                                                                        \
          ".type " #name ",@function\n" #name ":\n"                                                                    \
          "endbr64\n"                                                                                                  \
          "jmp " #target "@PLT\n"                                                                                      \
          ".size " #name ",.-" #name "\n"                                                                              \
          ".popsection");
#include "shim/openacc.def"
