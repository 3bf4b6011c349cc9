#include "app/tui/tui.h"
#include "app/cli/command.h"
#include "app/tui/screen/terminal.h"

#include <signal.h>

static char *theme;

static const GOptionEntry options[] = {{"theme", 0, 0, G_OPTION_ARG_STRING, &theme,
                                        "dark, light, colour-blind, monochrome or one of your own",
                                        "NAME"},
                                       G_OPTION_ENTRY_NULL};

static ExitStatus run(const Invocation *invocation, GError **error)
{
    for (char **path = invocation->args; *path; path++)
        if (!g_file_test(*path, G_FILE_TEST_EXISTS))
            return trouble(error, "\"%s\" is neither a command nor a file; see kdeck --help",
                           *path);
    TuiOptions chosen = {.paths = invocation->args,
                         .family_files = invocation->family_files,
                         .kernel_files = invocation->kernel_files,
                         .python_files = invocation->python_files,
                         .device = invocation->device,
                         .db_path = invocation->db_path,
                         .theme = theme};
    int ending_signal = 0;
    if (!terminal_check(error) || !tui_run(&chosen, &ending_signal, error))
        return EXIT_TROUBLE;
    /* All is cleaned up, and the shell should still learn what ended the program. */
    if (ending_signal)
        raise(ending_signal);
    return EXIT_FINE;
}

const Command tui_command = {
    .arguments = "[COMMAND | PATH...]",
    .summary = "A workbench for the GPU kernels of LLM inference. With no command, it opens in "
               "the terminal; ? shows the keys.",
    .options = options,
    .uses_device = true,
    .run = run,
};
