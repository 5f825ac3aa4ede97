/* One thread waits for the editor and for the running checks at once. */
#include "lsp/server.h"

#include "lsp/session.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { MOST_CHECKS = 4 /* at a time in each language, so that PTX never waits for nvcc */ };

struct server {
    struct session session;
    struct message_reader reader;
    bool is_connected;
};

static void start_checks(struct server *server)
{
    struct session *session = &server->session;
    uint32_t running[LANGUAGE_COUNT] = {0};
    vec_each (tab, &session->tabs)
        running[tab->document->language] += tab->checker.process != 0;
    vec_each (tab, &session->tabs) {
        if (!tab->needs_check || running[tab->document->language] == MOST_CHECKS)
            continue;
        tab->needs_check = false;
        if (checker_start(&tab->checker, tab->document, session->settings))
            session_publish(session, tab->document);
        else
            running[tab->document->language]++;
    }
}

static void read_messages(struct server *server)
{
    server->is_connected = reader_feed_from(&server->reader, STDIN_FILENO);
    for (struct message message; !server->session.has_exited && reader_next(&server->reader, &message);)
        session_receive(&server->session, message);
}

/* The editor goes first, since what it says may put a finished check out of date. */
static void await_event(struct server *server)
{
    struct pollfd watched[2 + LANGUAGE_COUNT * MOST_CHECKS] = {{.fd = STDIN_FILENO, .events = POLLIN}};
    struct tab *owners[COUNT_OF(watched)];
    const struct checker *fixer = &server->session.fixer.checker;
    watched[1] = (struct pollfd){.fd = fixer->process ? fixer->results : -1, .events = POLLIN};
    nfds_t count = 2;
    vec_each (tab, &server->session.tabs) {
        if (tab->checker.process) {
            owners[count] = tab;
            watched[count++] = (struct pollfd){.fd = tab->checker.results, .events = POLLIN};
        }
    }
    if (poll(watched, count, -1) < 0) {
        server->is_connected = errno == EINTR;
    } else if (watched[0].revents) {
        read_messages(server);
    } else if (watched[1].revents) {
        session_continue_fixing(&server->session);
    } else {
        for (nfds_t i = 2; i < count; i++)
            if (watched[i].revents && checker_continue(&owners[i]->checker, owners[i]->document))
                session_publish(&server->session, owners[i]->document);
    }
}

/* Checks are stopped with SIGINT, so they must not inherit it as ignored or blocked. */
static void heed_interrupts(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGINT, SIG_DFL);
}

bool serve_editor(const struct settings *settings)
{
    heed_interrupts();
    struct server server = {.session = {stdout, settings}, .is_connected = true};
    while (server.is_connected && !server.session.has_exited && !ferror(stdout)) {
        start_checks(&server);
        await_event(&server);
    }
    session_free(&server.session);
    reader_free(&server.reader);
    return server.session.stage == STAGE_SHUT_DOWN;
}
