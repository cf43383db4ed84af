/* A hidden jump to libgpuld, which no other runtime in the process can capture. It is weak, so a user's own function of
 * the same name wins. */
#ifndef GPULD_SHIM_FORWARD_H
#define GPULD_SHIM_FORWARD_H

#define FORWARD(name, target)                                                                                          \
  __asm__(".pushsection .text." #name ",\"ax\",@progbits\n"                                                            \
          ".weak " #name "\n"                                                                                          \
          ".hidden " #name "\n"                                                                                        \
          ".type " #name ",@function\n" #name ":\n"                                                                    \
          "endbr64\n"                                                                                                  \
          "jmp " #target "@PLT\n"                                                                                      \
          ".size " #name ",.-" #name "\n"                                                                              \
          ".popsection");

#endif
