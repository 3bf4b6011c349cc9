/* Compiling and disassembling a config without opening its device. Any thread may call these. */
#pragma once

#include "tuner/program.h"
#include "tuner/session.h"

/* A GPU of that architecture, such as gfx942 or sm_90a, which the machine need not have. */
bool offline_device(const char *arch, Device *device, GError **error);

/* They share their cache with the device's sessions. */
Compilers *offline_compilers(const Device *device, GError **error);

/*
 * The instructions of the config's kernels, which it compiles if need be. Fails with the compiler's
 * messages, or with the disassembler to install.
 */
char *offline_disassemble(const Device *device, const Workload *workload, const Config *config,
                          const Cancel *cancel, GError **error);
