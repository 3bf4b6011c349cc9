#include "app/cli/command.h"

#define COMMANDS(X) X(tui) X(check) X(resolve) X(undo) X(lookup) X(coverage) X(merge_driver)

#define DECLARE(name) extern const Command name##_command;
COMMANDS(DECLARE)

#define LIST(name) &name##_command,
const Command *const commands[] = {COMMANDS(LIST) NULL};
