#include "app/tui/screen/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

enum { ESCAPE_DELAY_MS = 25, MAX_MOUSE_REPORTS = 8 };

static const int handled_signals[] = {SIGHUP, SIGINT, SIGTERM, SIGWINCH, SIGTSTP, SIGCONT};
static const int fatal_signals[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGABRT, SIGTRAP,
                                    SIGQUIT, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM};

/* A process has one terminal, and signal handlers must reach it. */
static struct {
    SCREEN *screen;
    TerminalListener listener;
    bool unicode;
    int signal_pipe[2];
    guint input_source, signal_source;
    struct termios shell_modes;
    GString *farewell; /* undoes what curses set up, for when curses cannot be called */
    struct sigaction previous[NSIG];
} terminal;

static void forward_signal(int number)
{
    int saved = errno;
    char byte = (char)number;
    G_GNUC_UNUSED ssize_t written = write(terminal.signal_pipe[1], &byte, 1);
    errno = saved;
}

static void restore_and_die(int number)
{
    G_GNUC_UNUSED ssize_t written =
        write(STDOUT_FILENO, terminal.farewell->str, terminal.farewell->len);
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.shell_modes);
    sigaction(number, &terminal.previous[number], NULL);
    raise(number);
}

/* With no handler, puts back what was there before. */
static void route_signals(const int *numbers, size_t count, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_ONSTACK};
    for (size_t i = 0; i < count; i++) {
        struct sigaction *previous = &terminal.previous[numbers[i]];
        sigaction(numbers[i], handler ? &action : previous, handler ? previous : NULL);
    }
}

static void prepare_farewell(void)
{
    terminal.farewell = g_string_new(has_mouse() ? "\033[?1006;1000l" : "");
    const char *const capabilities[] = {"sgr0", "rmkx", "cnorm", "rmcup"};
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++)
        if (tigetstr(capabilities[i]))
            g_string_append(terminal.farewell, tigetstr(capabilities[i]));
}

static void follow_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    terminal_repaint();
}

void terminal_repaint(void)
{
    clearok(curscr, TRUE);
    terminal.listener.redraw(terminal.listener.data);
}

static void overhear(G_GNUC_UNUSED int number) {}

/* Meanwhile Ctrl-C and Ctrl-\ are for the borrower alone, and Ctrl-Z stops both. */
void terminal_lend(void (*use)(void *data), void *data)
{
    static const int keyed[] = {SIGINT, SIGQUIT, SIGTSTP};
    struct sigaction ours[G_N_ELEMENTS(keyed)];
    endwin();
    for (size_t i = 0; i < G_N_ELEMENTS(keyed); i++)
        sigaction(keyed[i],
                  &(struct sigaction){.sa_handler = keyed[i] == SIGTSTP ? SIG_DFL : overhear,
                                      .sa_flags = SA_RESTART},
                  &ours[i]);
    use(data);
    for (size_t i = 0; i < G_N_ELEMENTS(keyed); i++)
        sigaction(keyed[i], &ours[i], NULL);
    refresh();
    follow_size();
}

static void stop_process_group(G_GNUC_UNUSED void *unused)
{
    kill(0, SIGTSTP);
}

void terminal_suspend(void)
{
    terminal_lend(stop_process_group, NULL);
}

static gboolean on_signal(int fd, G_GNUC_UNUSED GIOCondition condition, G_GNUC_UNUSED void *unused)
{
    char number;
    if (read(fd, &number, 1) != 1)
        return G_SOURCE_CONTINUE;
    if (number == SIGWINCH || number == SIGCONT)
        follow_size();
    else if (number == SIGTSTP)
        terminal_suspend();
    else
        terminal.listener.end(terminal.listener.data, number);
    return G_SOURCE_CONTINUE;
}

/* Curses announces reports that came together with one key, and hands them out newest first. */
static void read_mouse(void)
{
    MEVENT reports[MAX_MOUSE_REPORTS];
    int count = 0;
    while (count < MAX_MOUSE_REPORTS && getmouse(&reports[count]) == OK)
        count++;
    while (count--) {
        mmask_t buttons = reports[count].bstate;
        Event event = {.kind = buttons & BUTTON4_PRESSED   ? EVENT_WHEEL_UP
                               : buttons & BUTTON5_PRESSED ? EVENT_WHEEL_DOWN
                                                           : EVENT_CLICK,
                       .x = reports[count].x,
                       .y = reports[count].y};
        if (buttons & (BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED))
            terminal.listener.event(terminal.listener.data, &event);
    }
}

static bool name_key(Event *event, wint_t code, bool is_function_key)
{
    static const struct {
        wint_t function_key, character;
        const char *name;
    } names[] = {
        {KEY_UP, 0, "Up"},       {KEY_DOWN, 0, "Down"},  {KEY_LEFT, 0, "Left"},
        {KEY_RIGHT, 0, "Right"}, {KEY_PPAGE, 0, "PgUp"}, {KEY_NPAGE, 0, "PgDn"},
        {KEY_HOME, 0, "Home"},   {KEY_END, 0, "End"},    {KEY_BTAB, 0, "S-Tab"},
        {KEY_DC, 0, "Del"},      {KEY_F(1), 0, "F1"},    {KEY_ENTER, '\r', "Enter"},
        {0, '\n', "Enter"},      {0, '\t', "Tab"},       {0, '\033', "Esc"},
        {0, ' ', "Space"},       {0, '\b', "Backspace"}, {KEY_BACKSPACE, 127, "Backspace"},
    };
    if (!is_function_key && g_unichar_isprint(code)) {
        event->character = code;
        g_unichar_to_utf8(code, event->key);
    } else if (!is_function_key && code >= 1 && code <= 26) {
        g_snprintf(event->key, sizeof event->key, "C-%c", 'a' + code - 1);
    }
    for (size_t i = 0; code && i < G_N_ELEMENTS(names); i++)
        if (code == (is_function_key ? names[i].function_key : names[i].character))
            g_strlcpy(event->key, names[i].name, sizeof event->key);
    return event->key[0];
}

static gboolean on_input(G_GNUC_UNUSED int fd, GIOCondition condition, G_GNUC_UNUSED void *unused)
{
    if (condition & (G_IO_HUP | G_IO_ERR | G_IO_NVAL)) {
        terminal.listener.end(terminal.listener.data, SIGHUP);
        return G_SOURCE_CONTINUE;
    }
    wint_t code;
    for (int kind; (kind = get_wch(&code)) != ERR;) {
        Event event = {0};
        bool is_function_key = kind == KEY_CODE_YES;
        if (is_function_key && code == KEY_MOUSE)
            read_mouse();
        else if (name_key(&event, code, is_function_key))
            terminal.listener.event(terminal.listener.data, &event);
    }
    return G_SOURCE_CONTINUE;
}

bool terminal_check(GError **error)
{
    return (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) ||
           fail(error, "the workbench needs a terminal (try ssh -t or docker run -it); "
                       "kdeck --help lists the commands for scripts");
}

static bool start_curses(GError **error)
{
    tcgetattr(STDIN_FILENO, &terminal.shell_modes);
    terminal.screen = newterm(NULL, stdout, stdin);
    if (!terminal.screen || !tigetstr("cup")) {
        if (terminal.screen)
            endwin();
        return fail(error, "cannot draw on a terminal of type \"%s\"; try TERM=xterm-256color",
                    g_getenv("TERM") ? g_getenv("TERM") : "");
    }
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    typeahead(-1);
    curs_set(0);
    mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0);
    const char *no_colour = g_getenv("NO_COLOR");
    if (has_colors() && !(no_colour && *no_colour)) {
        start_color();
        use_default_colors();
    }
    return true;
}

bool terminal_open(TerminalListener listener, GError **error)
{
    if (!g_unix_open_pipe(terminal.signal_pipe, FD_CLOEXEC, error))
        return false;
    g_unix_set_fd_nonblocking(terminal.signal_pipe[1], TRUE, NULL);
    terminal.listener = listener;
    terminal.unicode = g_get_charset(NULL);
    /* Before curses starts, or it installs handlers that would run on any thread. */
    route_signals(handled_signals, G_N_ELEMENTS(handled_signals), forward_signal);
    if (!start_curses(error))
        return false;
    prepare_farewell();
    route_signals(fatal_signals, G_N_ELEMENTS(fatal_signals), restore_and_die);
    terminal.signal_source = g_unix_fd_add(terminal.signal_pipe[0], G_IO_IN, on_signal, NULL);
    terminal.input_source = g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP, on_input, NULL);
    return true;
}

void terminal_close(void)
{
    g_source_remove(terminal.input_source);
    g_source_remove(terminal.signal_source);
    endwin();
    route_signals(fatal_signals, G_N_ELEMENTS(fatal_signals), NULL);
    route_signals(handled_signals, G_N_ELEMENTS(handled_signals), NULL);
    delscreen(terminal.screen);
    g_string_free(terminal.farewell, TRUE);
    close(terminal.signal_pipe[0]);
    close(terminal.signal_pipe[1]);
}

int terminal_colours(void)
{
    /* Direct-colour terminals read a number above 7 as RGB, not as a place in the palette. */
    return COLORS > 256 ? 8 : COLORS;
}

Area terminal_begin(Canvas *canvas)
{
    return canvas_begin(canvas, COLS, LINES);
}

static void show_cell(int x, int y, gunichar character, Look look)
{
    attr_t attributes = (look.attributes & LOOK_BOLD ? A_BOLD : 0) |
                        (look.attributes & LOOK_DIM ? A_DIM : 0) |
                        (look.attributes & LOOK_UNDERLINE ? A_UNDERLINE : 0) |
                        (look.attributes & LOOK_REVERSE ? A_REVERSE : 0);
    int pair = terminal_colours() ? alloc_pair(look.foreground, look.background) : 0;
    wchar_t text[] = {wcwidth((wchar_t)character) > 0 ? (wchar_t)character : L'?', 0};
    cchar_t cell;
    setcchar(&cell, text, attributes, (short)MAX(pair, 0), NULL);
    mvadd_wch(y, x, &cell);
}

void terminal_show(const Canvas *canvas, const Theme *theme)
{
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++) {
            const CanvasCell *cell = canvas_cell(canvas, x, y);
            gunichar shown =
                terminal.unicode ? cell->character : (gunichar)canvas_ascii(cell->character);
            if (shown)
                show_cell(x, y, shown, theme_look(theme, cell->style, cell->highlight));
        }
    refresh();
}
