#include "app/cli/command.h"
#include "app/cli/output.h"
#include "kernels/user/own_kernel.h"
#include "kernels/user/python_file.h"
#include "tuner/own_family.h"

#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const Command *find_command(const char *name)
{
    for (const Command *const *command = commands; *command; command++)
        if (g_strcmp0((*command)->name, name) == 0)
            return *command;
    return NULL;
}

static char *describe_commands(void)
{
    GString *text = g_string_new("Commands (each has --help):\n");
    for (const Command *const *command = commands; *command; command++)
        if ((*command)->name)
            g_string_append_printf(text, "  %-14s%s\n", (*command)->name, (*command)->summary);
    return g_string_free(text, FALSE);
}

/* Unknown options are refused here rather than by GLib, so that a negative size gets its own
 * message. */
static bool take_arguments(char **words, Invocation *invocation, GError **error)
{
    bool options_ended = false;
    invocation->args = g_new0(char *, g_strv_length(words) + 1);
    for (char **word = words; *word; word++) {
        const char *text = *word;
        if (!options_ended && g_str_equal(text, "--"))
            options_ended = true;
        else if (!options_ended && text[0] == '-' && text[1] && !g_ascii_isdigit(text[1]))
            return fail(error, "unknown option %s; see %s --help", text, g_get_prgname());
        else
            invocation->args[invocation->arg_count++] = g_strdup(text);
    }
    return true;
}

static bool parse_options(const Command *command, char **argv, Invocation *invocation,
                          GError **error)
{
    const GOptionEntry json[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &invocation->json, "Print the results as JSON", NULL},
        G_OPTION_ENTRY_NULL};
    const GOptionEntry device[] = {
        {"device", 0, 0, G_OPTION_ARG_STRING, &invocation->device,
         "hip:N, cuda:N, cpu or cpu:wave32 (default: an idle GPU)", "ID"},
        {"kernel", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &invocation->kernel_files,
         "Add a .hip file of your own as a variant", "FILE"},
        {"family", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &invocation->family_files,
         "Add a family from a C file of your own", "FILE"},
        {"python", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &invocation->python_files,
         "Add the variants of a Python file of your own", "FILE"},
        G_OPTION_ENTRY_NULL};
    const GOptionEntry db[] = {{"db", 0, 0, G_OPTION_ARG_FILENAME, &invocation->db_path,
                                "The database (default: $KDECK_DB, else the data folder)", "FILE"},
                               G_OPTION_ENTRY_NULL};
    g_autofree char *overview = describe_commands();
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, command->name ? command->details : overview);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    if (command->prints_json)
        g_option_context_add_main_entries(context, json, NULL);
    if (command->uses_device)
        g_option_context_add_main_entries(context, device, NULL);
    g_option_context_add_main_entries(context, db, NULL);

    g_auto(GStrv) words = g_strdupv(argv);
    return g_option_context_parse_strv(context, &words, error) &&
           take_arguments(words + 1, invocation, error);
}

static bool load_own_code(const Invocation *invocation, GError **error)
{
    for (char **path = invocation->family_files; path && *path; path++)
        if (!own_family_load(*path, error))
            return false;
    for (char **path = invocation->kernel_files; path && *path; path++)
        if (!own_kernel_load(*path, NULL, error))
            return false;
    for (char **path = invocation->python_files; path && *path; path++)
        if (!python_file_load(*path, NULL, error))
            return false;
    return true;
}

/* An earlier flush may have lost results too. A reader that left, as `head` does, wanted no more.
 */
static bool finish_results(GError **error)
{
    const char *cause =
        fflush(stdout) != 0 ? g_strerror(errno) : "standard output took only part of them";
    struct pollfd output = {.fd = STDOUT_FILENO};
    return !ferror(stdout) || (poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP)) ||
           fail(error, "cannot write the results: %s", cause);
}

static ExitStatus dispatch(char **argv, GError **error)
{
    const Command *named = argv[1] ? find_command(argv[1]) : NULL;
    const Command *command = named ? named : find_command(NULL);
    g_autofree char *program = g_strjoin(" ", "kdeck", command->name, NULL);
    g_set_prgname(program);

    Invocation invocation = {0};
    ExitStatus status = EXIT_TROUBLE;
    if (parse_options(command, named ? argv + 1 : argv, &invocation, error) &&
        (!command->uses_device || python_load_peers(error)) && load_own_code(&invocation, error))
        status = command->run(&invocation, error);
    g_strfreev(invocation.args);
    g_strfreev(invocation.family_files);
    g_strfreev(invocation.kernel_files);
    g_strfreev(invocation.python_files);
    g_free(invocation.device);
    g_free(invocation.db_path);
    return status == EXIT_TROUBLE || finish_results(error) ? status : EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
    /* Only the character set follows the locale: numbers in tables keep their decimal point. */
    setlocale(LC_CTYPE, "");
    /* A dead child is reported where it is written to. */
    signal(SIGPIPE, SIG_IGN);
    if (argc == 2 && g_str_equal(argv[1], "--version")) {
        output_line("kdeck " KDECK_VERSION);
        return EXIT_FINE;
    }

    g_autoptr(GError) error = NULL;
    ExitStatus status = dispatch(argv, &error);
    if (error)
        output_message("%s", error->message);
    return status;
}
