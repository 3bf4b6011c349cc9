/* Compiling and disassembling a config without opening its device. Any thread may call these. */
#pragma once

#include "tuner/session.h"

/* A GPU of that architecture, such as gfx942 or sm_90a, which the machine need not have. */
bool offline_device(const char *arch, Device *device, GError **error);

/* The plan_hash that a result of the config would have now. */
char *offline_plan_hash(const Device *device, const Workload *workload, const Config *config,
                        GError **error);

/*
 * The instructions of the config's kernels, which it compiles if need be. Fails with the compiler's
 * messages, or with the disassembler to install.
 */
char *offline_disassemble(const Device *device, const Workload *workload, const Config *config,
                          const Cancel *cancel, GError **error);
