#include "app/cli/command.h"

// clang-format off
#define COMMANDS(X) \
    X(tui) \
    X(devices) \
    X(list) \
    X(run) \
    X(tune) \
    X(bench) \
    X(source) \
    X(emit) \
    X(check) \
    X(resolve) \
    X(undo) \
    X(compare) \
    X(lookup) \
    X(coverage) \
    X(export) \
    X(merge_driver)
// clang-format on

#define DECLARE(name) extern const Command name##_command;
COMMANDS(DECLARE)

#define LIST(name) &name##_command,
const Command *const commands[] = {COMMANDS(LIST) NULL};
