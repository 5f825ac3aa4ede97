#include "lsp/session.h"

#include "config.h"

#include <string.h>

enum error_code {
    ERROR_PARSE = -32700,
    ERROR_INVALID_REQUEST = -32600,
    ERROR_METHOD_NOT_FOUND = -32601,
    ERROR_INVALID_PARAMS = -32602,
    ERROR_NOT_INITIALIZED = -32002,
    ERROR_CANCELLED = -32800,
    ERROR_CONTENT_MODIFIED = -32801,
};

enum { SYNC_INCREMENTAL = 2, TRIGGERED_AUTOMATICALLY = 2 };

static void reply(struct session *session, json_t *id, json_t *result)
{
    write_message(session->out, json_pack("{s:s, s:O, s:o}", "jsonrpc", "2.0", "id", id, "result", result));
}

static void refuse(struct session *session, json_t *id, enum error_code code, const char *message)
{
    write_message(session->out, json_pack("{s:s, s:O?, s:{s:i, s:s}}", "jsonrpc", "2.0", "id", id, "error", "code",
                                          code, "message", message));
}

void session_publish(struct session *session, const struct document *document)
{
    write_message(session->out, json_pack("{s:s, s:s, s:{s:s, s:I, s:O}}", "jsonrpc", "2.0", "method",
                                          "textDocument/publishDiagnostics", "params", "uri", document->uri, "version",
                                          document->version, "diagnostics", document->diagnostics));
}

void session_continue_fixing(struct session *session)
{
    if (!fixer_continue(&session->fixer))
        return;
    reply(session, session->fixer.id, json_incref(session->fixer.actions));
    fixer_stop(&session->fixer);
}

static void abandon_fixing(struct session *session, enum error_code code, const char *reason)
{
    if (session->fixer.id)
        refuse(session, session->fixer.id, code, reason);
    fixer_stop(&session->fixer);
}

static void cancel_request(struct session *session, const json_t *params)
{
    if (json_equal(session->fixer.id, json_object_get(params, "id")))
        abandon_fixing(session, ERROR_CANCELLED, "the request was cancelled");
}

static void text_changed(struct session *session)
{
    abandon_fixing(session, ERROR_CONTENT_MODIFIED, "a document changed while the fix was being checked");
}

static const char *uri_in(const json_t *params)
{
    return json_string_value(member_at(params, "textDocument.uri"));
}

static struct tab *find_tab(const struct session *session, const json_t *params)
{
    const char *uri = uri_in(params);
    vec_each (tab, &session->tabs)
        if (uri && strcmp(tab->document->uri, uri) == 0)
            return tab;
    return NULL;
}

static void check_again(struct tab *tab)
{
    checker_stop(&tab->checker);
    tab->needs_check = true;
}

static void close_tab(struct session *session, struct tab *tab)
{
    text_changed(session);
    checker_stop(&tab->checker);
    document_close(tab->document);
    *tab = vec_pop(&session->tabs);
}

static void close_all_tabs(struct session *session)
{
    while (session->tabs.count)
        close_tab(session, session->tabs.items);
}

static void did_open(struct session *session, const json_t *params)
{
    struct tab *tab = find_tab(session, params);
    if (tab)
        close_tab(session, tab);
    struct document *document = document_open(json_object_get(params, "textDocument"));
    if (document)
        vec_push(&session->arena, &session->tabs, (struct tab){.document = document, .needs_check = true});
}

/* CUDA is checked only as it was saved, so until the next save its diagnostics just move with their lines. */
static void did_change(struct session *session, const json_t *params)
{
    struct tab *tab = find_tab(session, params);
    if (!tab)
        return;
    text_changed(session);
    struct document *document = tab->document;
    bool had_diagnostics = json_array_size(document->diagnostics);
    const json_t *changes = json_object_get(params, "contentChanges");
    for (size_t i = 0; document_change(document, json_array_get(changes, i));)
        i++;
    document->version = json_integer_value(member_at(params, "textDocument.version"));
    if (document->language == LANGUAGE_PTX)
        check_again(tab);
    else if (had_diagnostics)
        session_publish(session, document);
}

/* Any document may include the file that changed, or be governed by it. */
static void files_changed(struct session *session, const json_t *params)
{
    (void)params;
    vec_each (tab, &session->tabs)
        check_again(tab);
}

/* The whole text comes with a save, which mends the server's copy if a change to it was lost. */
static void did_save(struct session *session, const json_t *params)
{
    struct tab *tab = find_tab(session, params);
    if (tab)
        document_change(tab->document, params);
    files_changed(session, params);
}

static void did_close(struct session *session, const json_t *params)
{
    struct tab *tab = find_tab(session, params);
    if (!tab)
        return;
    json_array_clear(tab->document->diagnostics);
    session_publish(session, tab->document);
    close_tab(session, tab);
}

/* An editor tells of changes on disk, such as a checkout or a new configuration, only if it is asked to. */
static void watch_files(struct session *session, const json_t *params)
{
    static const char *const globs[] = {"**/.ptxlint.json", "**/compile_commands.json", "**/*baseline*",
                                        "**/*.{cu,cuh,h,hh,hpp,hxx,inl,inc,ipp,tpp}"};
    (void)params;
    if (!session->abilities.watches_files)
        return;
    json_t *watchers = json_array();
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        json_array_append_new(watchers, json_pack("{s:s}", "globPattern", globs[i]));
    json_t *registration = json_pack("{s:s, s:s, s:{s:o}}", "id", "files", "method", "workspace/didChangeWatchedFiles",
                                     "registerOptions", "watchers", watchers);
    write_message(session->out, json_pack("{s:s, s:s, s:s, s:{s:[o]}}", "jsonrpc", "2.0", "id", "watch-files", "method",
                                          "client/registerCapability", "params", "registrations", registration));
}

static const struct notification {
    const char *method;
    void (*handle)(struct session *session, const json_t *params);
} notifications[] = {
    {"$/cancelRequest", cancel_request},
    {"initialized", watch_files},
    {"textDocument/didOpen", did_open},
    {"textDocument/didChange", did_change},
    {"textDocument/didSave", did_save},
    {"textDocument/didClose", did_close},
    {"workspace/didChangeWatchedFiles", files_changed},
};

static const struct request {
    const char *method;
    const char *capability;
    query_handler *answer;
} requests[] = {
    {"textDocument/hover", "hoverProvider", answer_hover},
    {"textDocument/definition", "definitionProvider", answer_definition},
    {"textDocument/documentSymbol", "documentSymbolProvider", answer_symbols},
    {"textDocument/codeAction", "codeActionProvider", answer_code_actions},
};

static json_t *initialize(struct session *session, const json_t *params)
{
    const json_t *editor = member_at(params, "capabilities.textDocument");
    session->stage = STAGE_SERVING;
    session->abilities = (struct abilities){
        .markdown = array_has(member_at(editor, "hover.contentFormat"), "markdown"),
        .nested_symbols = json_is_true(member_at(editor, "documentSymbol.hierarchicalDocumentSymbolSupport")),
        .code_actions = json_is_object(member_at(editor, "codeAction.codeActionLiteralSupport")),
        .watches_files =
            json_is_true(member_at(params, "capabilities.workspace.didChangeWatchedFiles.dynamicRegistration")),
    };
    json_t *capabilities = json_pack("{s:s, s:{s:b, s:i, s:{s:b}}}", "positionEncoding", "utf-16", "textDocumentSync",
                                     "openClose", true, "change", SYNC_INCREMENTAL, "save", "includeText", true);
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        json_object_set_new(capabilities, requests[i].capability, json_true());
    return json_pack("{s:o, s:{s:s, s:s}}", "capabilities", capabilities, "serverInfo", "name", PACKAGE_NAME, "version",
                     PACKAGE_VERSION);
}

static json_t *shut_down(struct session *session)
{
    session->stage = STAGE_SHUT_DOWN;
    close_all_tabs(session);
    return json_null();
}

/* An editor also asks by itself whenever the cursor moves, which is no reason to compile. */
static bool start_fixing(struct session *session, const struct query *query, json_t *id, json_t *actions)
{
    struct fix_request request = {query->document};
    if (json_integer_value(member_at(query->params, "context.triggerKind")) == TRIGGERED_AUTOMATICALLY ||
        !wants_quick_fixes(query, &request.first_line, &request.last_line))
        return false;
    const struct document **open = arena_array(query->arena, const struct document *, session->tabs.count);
    vec_each (tab, &session->tabs)
        open[request.open_count++] = tab->document;
    request.open_documents = open;
    if (session->fixer.id)
        reply(session, session->fixer.id, json_incref(session->fixer.actions));
    fixer_stop(&session->fixer);
    return fixer_start(&session->fixer, &request, session->settings, id, actions);
}

/* Of a document that it does not follow, the server knows nothing, which is no error. */
static void serve_query(struct session *session, json_t *id, const char *method, const json_t *params)
{
    const struct request *request = requests;
    while (request < requests + COUNT_OF(requests) && strcmp(request->method, method) != 0)
        request++;
    if (request == requests + COUNT_OF(requests)) {
        refuse(session, id, ERROR_METHOD_NOT_FOUND, "ptxlint has no such method");
        return;
    }
    const struct tab *tab = find_tab(session, params);
    json_t *result = uri_in(params) ? json_null() : NULL;
    struct query query = {&session->scratch, &session->abilities, tab ? tab->document : NULL, params};
    if (tab)
        result = request->answer(&query);
    if (tab && result && request->answer == answer_code_actions && start_fixing(session, &query, id, result))
        json_decref(result);
    else if (result)
        reply(session, id, result);
    else
        refuse(session, id, ERROR_INVALID_PARAMS, "the document, position or range is missing or malformed");
}

static void serve_request(struct session *session, json_t *id, const char *method, const json_t *params)
{
    bool is_first = strcmp(method, "initialize") == 0;
    if (session->stage == STAGE_NEW && is_first)
        reply(session, id, initialize(session, params));
    else if (session->stage == STAGE_NEW)
        refuse(session, id, ERROR_NOT_INITIALIZED, "'initialize' must come first");
    else if (session->stage == STAGE_SHUT_DOWN)
        refuse(session, id, ERROR_INVALID_REQUEST, "only 'exit' may follow 'shutdown'");
    else if (is_first)
        refuse(session, id, ERROR_INVALID_REQUEST, "'initialize' may come only once");
    else if (strcmp(method, "shutdown") == 0)
        reply(session, id, shut_down(session));
    else
        serve_query(session, id, method, params);
}

static void serve_notification(struct session *session, const char *method, const json_t *params)
{
    session->has_exited |= strcmp(method, "exit") == 0;
    for (size_t i = 0; i < COUNT_OF(notifications); i++)
        if (session->stage == STAGE_SERVING && strcmp(method, notifications[i].method) == 0)
            notifications[i].handle(session, params);
}

void session_receive(struct session *session, struct message message)
{
    const json_t *content = message.content, *params = json_object_get(content, "params");
    json_t *id = json_object_get(content, "id");
    const char *method = json_string_value(json_object_get(content, "method"));
    bool has_valid_id = json_is_integer(id) || json_is_string(id);
    bool is_response = json_object_get(content, "result") || json_object_get(content, "error");
    if (!content)
        refuse(session, NULL, ERROR_PARSE, message.problem);
    else if (method && has_valid_id)
        serve_request(session, id, method, params);
    else if (method && !id)
        serve_notification(session, method, params);
    else if (!is_response)
        refuse(session, has_valid_id ? id : NULL, ERROR_INVALID_REQUEST, "this is no request and no notification");
    json_decref(message.content);
    arena_free(&session->scratch);
}

void session_free(struct session *session)
{
    close_all_tabs(session);
    arena_free(&session->arena);
}
