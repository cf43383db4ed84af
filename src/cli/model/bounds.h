/* How much input the tool accepts. docs/doctor.md lists the same numbers. */
#ifndef GPULD_CLI_MODEL_BOUNDS_H
#define GPULD_CLI_MODEL_BOUNDS_H

#define DEPENDENCY_DEPTH_LIMIT 64
#define MODULE_LIMIT 8192 /* in one process */
#define FOLDER_DEPTH_LIMIT 32
#define WHEEL_MEMBER_GIB_LIMIT 4
#define WHEEL_GIB_LIMIT 16 /* of all its ELF members, unpacked */

#endif
