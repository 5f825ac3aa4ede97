"""The language server on PTX, by protocol."""

import os
import random
from pathlib import Path

from harness import HEADER, RACY, SOURCE
from lsp_client import RELOAD, ServerTest, codes, frame, position, span

LOAD = "ld.relaxed.gpu.u32 %r4, [top];"
ATOM = "atom.global.cas.b32 %r3, [top], %r1, %r2;"


class Lifecycle(ServerTest):
    def test_stages(self):
        client = self.launch()
        self.assertEqual(client.request("textDocument/hover")["error"]["code"], -32002)
        client.open("early.ptx", "nonsense")
        result = client.request("initialize", {"capabilities": {}})["result"]
        self.assertEqual(result["serverInfo"]["name"], "ptxlint")
        self.assertEqual(result["capabilities"]["textDocumentSync"]["change"], 2)
        self.assertEqual(client.request("initialize")["error"]["code"], -32600)
        self.assertEqual(client.request("$/unheard")["error"]["code"], -32601)
        self.assertIsNone(client.ask("documentSymbol", "early.ptx"))
        self.assertIsNone(client.request("shutdown")["result"])
        self.assertEqual(client.request("textDocument/hover")["error"]["code"], -32600)
        client.notify("exit")
        self.assertEqual(client.wait(), 0)

    def test_exit_without_shutdown(self):
        client = self.connect()
        client.notify("exit")
        self.assertEqual(client.wait(), 1)

    def test_editor_goes_away_in_mid_message(self):
        client = self.connect()
        client.open("k.ptx", RELOAD)
        client.send_bytes(b"Content-Length: 100\r\n\r\n{")
        client.process.stdin.close()
        self.assertEqual(client.wait(), 1)


class BadMessages(ServerTest):
    def test_each_is_refused_and_the_next_is_served(self):
        client = self.connect()
        for data, code in [
            (frame(b"{not json"), -32700),
            (frame(b'"\xff"'), -32700),
            (frame(b""), -32700),
            (frame(b"[" * 100000), -32700),
            (b"Content-Length: many\r\n\r\n{}", -32700),
            (b"Content-Length: -1\r\n\r\n{}", -32700),
            (b"Content-Length: 99999999999999999999999\r\n\r\n{}", -32700),
            (b"Content-Length: 2" + b" " * 5000, -32700),
            (frame([]), -32600),
            (frame({"method": 7}), -32600),
            (frame({"id": {}, "method": "shutdown"}), -32600),
        ]:
            client.send_bytes(data)
            self.assertEqual(client.response(None)["error"]["code"], code, data[:50])
            self.assertIsNone(client.ask("documentSymbol", "none.ptx"))

    def test_wrong_types_anywhere_in_the_parameters(self):
        client = self.connect()
        chance = random.Random(1)
        junk = [None, -1, 2**40, 1.5, "", "\0", "file:///%", [], [None], {}, True]

        def spoil(value):
            if chance.random() < 0.12:
                return chance.choice(junk)
            if isinstance(value, list):
                return [spoil(item) for item in value]
            return {key: spoil(item) for key, item in value.items()} if isinstance(value, dict) else value

        where = span(RELOAD, LOAD)
        good = {
            "textDocument": {"uri": client.uri("k.ptx"), "languageId": "ptx", "version": 0, "text": RELOAD},
            "position": where["start"],
            "range": where,
            "context": {"only": ["quickfix"]},
            "contentChanges": [{"range": where, "text": "ret;"}],
        }
        for _ in range(300):
            client.notify("textDocument/did" + chance.choice(["Open", "Change", "Save", "Close"]), spoil(good))
            method = chance.choice(["hover", "definition", "documentSymbol", "codeAction"])
            answer = client.request(f"textDocument/{method}", spoil(good))
            self.assertTrue("result" in answer or answer["error"]["code"] == -32602, answer)
        self.assertEqual(codes(client.check("other.ptx", RELOAD)), ["cas-reload"])


class Diagnostics(ServerTest):
    def test_finding_with_its_related_place(self):
        client = self.connect()
        (found,) = client.check("never saved/ü #1.ptx", RELOAD)
        self.assertEqual((found["code"], found["severity"], found["source"]), ("cas-reload", 2, "ptxlint"))
        self.assertEqual(found["range"], span(RELOAD, LOAD))
        self.assertIn("\nhelp: ", found["message"])
        self.assertEqual(
            [related["location"] for related in found["relatedInformation"]],
            [{"uri": client.uri("never saved/ü #1.ptx"), "range": span(RELOAD, ATOM)}],
        )

    def test_race_with_its_witness_and_its_source(self):
        client = self.connect()
        self.write("k.cu", SOURCE)
        (found,) = client.check("k.ptx", RACY)
        self.assertEqual((found["code"], found["severity"]), ("shared-race", 1))
        self.assertRegex(found["message"], r"\nwitness: thread .*\ngiven: ")
        write, source = (related["location"] for related in found["relatedInformation"])
        self.assertEqual(write["range"], span(RACY, "st.shared.u32 [%r3], %r1;"))
        self.assertEqual((source["uri"], source["range"]["start"]), (client.uri("k.cu"), position(SOURCE, "out[")))

    def test_columns_count_utf16(self):
        client = self.connect()
        text = RELOAD.replace(LOAD, f"/* é 漢 😀 */ {LOAD} // 😀")
        self.assertEqual(client.check("k.ptx", text)[0]["range"], span(text, LOAD))
        client.change("k.ptx", "%r99", span(text, "%r4"))
        (found,) = client.diagnostics("k.ptx")
        self.assertEqual((found["code"], found["range"]["start"]), ("syntax", position(text, "%r4")))

    def test_line_ends_and_bom_change_nothing(self):
        client = self.connect()
        for number, text in enumerate([RELOAD.replace("\n", "\r\n"), RELOAD.replace("\n", "\r"), "\ufeff" + RELOAD]):
            self.assertEqual([found["range"] for found in client.check(f"{number}.ptx", text)], [span(RELOAD, LOAD)])

    def test_as_typed_until_closed(self):
        client = self.connect()
        self.assertEqual(codes(client.check("untitled:1", RELOAD, "ptx")), ["cas-reload"])
        client.change("untitled:1", "mov.u32 %r4, %r3;", span(RELOAD, LOAD))
        self.assertEqual(client.diagnostics("untitled:1"), [])
        client.change("untitled:1", RELOAD)
        self.assertEqual(codes(client.diagnostics("untitled:1")), ["cas-reload"])
        client.tell("didClose", "untitled:1")
        self.assertEqual(client.diagnostics("untitled:1"), [])

    def test_results_always_fit_their_version(self):
        client = self.connect()
        client.open("k.ptx", RELOAD)
        for _ in range(200):
            client.change("k.ptx", "\n", span(RELOAD, ""))
        version = 0
        while version < 201:
            published = client.take(lambda message: "method" in message)["params"]
            self.assertGreater(published["version"], version)
            version = published["version"]
            line = position(RELOAD, LOAD)["line"] + version - 1
            self.assertEqual([found["range"]["start"]["line"] for found in published["diagnostics"]], [line])

    def test_more_documents_than_checks_at_a_time(self):
        client = self.connect()
        for number in range(20):
            client.open(f"{number}.ptx", RELOAD)
        self.assertEqual([codes(client.diagnostics(f"{number}.ptx")) for number in range(20)], [["cas-reload"]] * 20)

    def test_nearest_configuration_is_read_at_each_check(self):
        client = self.connect()
        self.write(".ptxlint.json", {"version": 1, "disable": ["cas-reload"]})
        self.write("strict/.ptxlint.json", {"version": 1, "levels": {"cas-reload": "error"}})
        self.assertEqual(client.check("k.ptx", RELOAD), [])
        self.assertEqual(client.check("strict/k.ptx", RELOAD)[0]["severity"], 1)
        self.write("strict/.ptxlint.json", "{")
        client.notify("workspace/didChangeWatchedFiles", {"changes": []})
        self.assertRegex(client.diagnostics("strict/k.ptx")[0]["message"], r"\.ptxlint\.json:1: not valid JSON")

    def test_options_hold(self):
        self.assertEqual(self.connect("--disable=atomics").check("k.ptx", RELOAD), [])

    def test_memory_is_flat_over_a_thousand_edits(self):
        asan = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0:thread_local_quarantine_size_kb=0"
        client = self.connect(env=os.environ | {"ASAN_OPTIONS": asan})
        text = RELOAD + "// padding, so that a copy that is kept would show\n" * 400
        client.open("k.ptx", text)
        digit = {"start": position(text, "1;\n    atom"), "end": position(text, ";\n    atom")}
        process = Path(f"/proc/{client.process.pid}")

        def edit(times):
            for number in range(times):
                client.change("k.ptx", str(number % 9 + 1), digit)
                self.assertEqual(codes(client.diagnostics("k.ptx")), ["cas-reload"])
                self.assertTrue(client.ask("hover", "k.ptx", position=position(text, "%r4")))
            resident = int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
            return resident, len(list((process / "fd").iterdir()))

        (memory, descriptors), (later_memory, later_descriptors) = edit(100), edit(1000)
        self.assertLess(later_memory - memory, 256 << 10)
        self.assertEqual(later_descriptors, descriptors)


NESTED = f"""\
{HEADER}.shared .b32 tile[4];
.func (.reg .b32 f) twice(.reg .b32 a) {{ add.u32 f, a, a; ret; }}
.entry _Z1kv()
{{
    .reg .b32 x, y; .reg .v2 .b32 v; .reg .b32 %r<3>;
    mov.u32 x, 1;
    {{ .reg .b32 x /* inner */;
      mov.u32 x, %tid.x;
      bra.uni L; /* in */
      L: mov.u32 v.y, x; }}
    call (y), twice, (x);
    mov.u32 v.x, %ctaid.x;
    st.shared.v2.u32 [tile], {{%r2, v.y}};
    bra.uni L; /* out */
L:  ret;
}}
"""


class Queries(ServerTest):
    def hover(self, client, text, needle, skip=0):
        result = client.ask("hover", "k.ptx", position=position(text, needle, skip))
        return result and result["contents"]["value"]

    def test_hover_gives_uniformity(self):
        client = self.connect()
        client.open("k.ptx", RELOAD)
        self.assertEqual(self.hover(client, RELOAD, "%rd1, [out]"), "`%rd1`: the same in every thread of the grid\n")
        self.assertEqual(self.hover(client, RELOAD, "%r5", 2), "`%r5`: the same in every thread of a block\n")
        self.assertEqual(self.hover(client, RELOAD, "%p1 bra"), "`%p1`: may differ between the lanes of a warp\n")
        self.assertIsNone(self.hover(client, RELOAD, "ret;"))
        self.assertIsNone(client.ask("hover", "k.ptx", position={"line": 999, "character": 999}))
        client.change("k.ptx", NESTED)
        self.assertIn("`x`: may differ", self.hover(client, NESTED, "x; }"))
        self.assertIn("`x`: the same", self.hover(client, NESTED, "(x)", 1))
        self.assertIn("`v.x`: the same in every thread of a block", self.hover(client, NESTED, "v.x"))

    def test_hover_explains_the_rule_of_a_finding_or_a_comment(self):
        client = self.connect()
        text = RELOAD + "// ptxlint: ignore[mask-compare]\n"
        client.check("k.ptx", text)
        self.assertRegex(self.hover(client, text, LOAD), r"(?s)^\*\*cas-reload\*\*: .*Silent on")
        self.assertIn("**mask-compare**", self.hover(client, text, "mask-compare"))

    def test_definitions_follow_scopes(self):
        client = self.connect()
        text = HEADER + ".entry first() { ret; }\n" + NESTED
        client.open("k.ptx", text)
        for use, definition in {
            "x, 1": "x, y",
            "x, %tid": "x /* inner",
            "x);": "x, y",
            "L; /* in": "L: mov",
            "L; /* out": "L:  ret",
            "%r2": "%r<3>",
            "v.y}": "v; .reg",
            "tile]": "tile[4]",
            "twice, ": "twice(",
            "a, a": "a) {",
        }.items():
            found = client.ask("definition", "k.ptx", position=position(text, use))
            self.assertEqual(found["range"]["start"], position(text, definition), use)
        self.assertIsNone(client.ask("definition", "k.ptx", position=position(text, "%tid")))

    def test_symbols_nested_or_flat(self):
        client = self.connect()
        client.open("k.ptx", NESTED)
        twice, kernel = client.ask("documentSymbol", "k.ptx")
        self.assertEqual((twice["name"], twice["selectionRange"]), ("twice", span(NESTED, "twice")))
        self.assertEqual((kernel["name"], kernel["selectionRange"]), ("k()", span(NESTED, "_Z1kv")))
        self.assertEqual([label["name"] for label in kernel["children"]], ["L", "L"])
        plain = self.connect(capabilities={})
        plain.open("k.ptx", NESTED)
        symbols = plain.ask("documentSymbol", "k.ptx")
        self.assertEqual([symbol["name"] for symbol in symbols if "location" in symbol], ["twice", "k()", "L", "L"])

    def test_queries_on_text_cut_short_anywhere(self):
        client = self.connect()
        client.open("k.ptx", "")

        def corners(where):
            return [(where[end]["line"], where[end]["character"]) for end in ("start", "end")]

        for length in range(len(NESTED)):
            client.change("k.ptx", NESTED[:length])
            cursor = position(NESTED, "", max(length - 2, 0))
            client.ask("hover", "k.ptx", position=cursor)
            client.ask("definition", "k.ptx", position=cursor)
            for symbol in client.ask("documentSymbol", "k.ptx"):
                (start, end), (name_start, name_end) = corners(symbol["range"]), corners(symbol["selectionRange"])
                self.assertTrue(symbol["name"] and start <= name_start <= name_end <= end, symbol)

    def test_code_action_silences_the_finding(self):
        client = self.connect()
        for name, line_end in (("unix.ptx", "\n"), ("windows.ptx", "\r\n")):
            client.check(name, RELOAD.replace("\n", line_end))
            self.assertEqual(client.ask("codeAction", name, range=span(RELOAD, ATOM), context={}), [])
            self.assertEqual(client.ask("codeAction", name, range=span(RELOAD, LOAD), context={"only": ["source"]}), [])
            (action,) = client.ask("codeAction", name, range=span(RELOAD, LOAD), context={"diagnostics": []})
            (edit,) = action["edit"]["changes"][client.uri(name)]
            self.assertEqual(edit["newText"], "    // ptxlint: ignore[cas-reload]" + line_end)
            client.change(name, edit["newText"], edit["range"])
            self.assertEqual(client.diagnostics(name), [])


class Editors(ServerTest):
    def test_stdio_is_accepted(self):
        self.assertEqual(codes(self.connect("--stdio").check("k.ptx", RELOAD)), ["cas-reload"])

    def test_server_asks_to_hear_of_changed_files(self):
        client = self.connect(capabilities={"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}})
        request = client.take(lambda message: message.get("method") == "client/registerCapability")
        (registration,) = request["params"]["registrations"]
        self.assertEqual(registration["method"], "workspace/didChangeWatchedFiles")
        self.assertIn({"globPattern": "**/.ptxlint.json"}, registration["registerOptions"]["watchers"])
        client.send_bytes(frame({"jsonrpc": "2.0", "id": request["id"], "result": None}))
        self.assertEqual(codes(client.check(self.write("k.ptx", RELOAD))), ["cas-reload"])
        self.write(".ptxlint.json", {"disable": ["atomics"]})
        client.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": client.uri(".ptxlint.json"), "type": 1}]})
        self.assertEqual(client.diagnostics("k.ptx"), [])

    def test_plain_text_has_no_markdown(self):
        client = self.connect(capabilities={})
        (found,) = client.check("k.ptx", RELOAD)
        contents = client.ask("hover", "k.ptx", position=found["range"]["start"])["contents"]
        self.assertEqual(contents["kind"], "plaintext")
        self.assertIn("cas-reload", contents["value"])
        self.assertNotRegex(contents["value"], r"\*\*|```")
