"""The language server on CUDA source."""

import json
import os
import select
import shutil
import sys
import unittest

from harness import SOURCE
from lsp_client import NARROW_ATOMIC, PATIENCE, RELOAD, ServerTest, codes, frame, position, span

ATOMIC = "atomicAdd_block(&hits, blockIdx.x);"


class CudaTest(ServerTest):
    def connect(self, *words, **options):
        return super().connect(f"--cache-dir={self.folder / 'cache'}", *words, **options)

    def save(self, client, name, text):
        self.write(name, text)
        client.change(name, text)
        client.request("$/wait")  # so that what the change itself published has come
        client.set_aside.clear()
        client.tell("didSave", name, text=text)
        return client.diagnostics(name)


@unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
class WithNvcc(CudaTest):
    def write_build(self, folder, flags):
        step = {"directory": str(self.folder), "file": "src/k.cu", "command": f"nvcc {flags} -c src/k.cu"}
        self.write(f"{folder}/compile_commands.json", json.dumps([step]))

    def test_findings_follow_edits_until_the_save(self):
        client = self.connect()
        text = NARROW_ATOMIC.replace(ATOMIC, f"/* é😀 */ {ATOMIC}")
        (found,) = client.check(self.write("k.cu", text))
        self.assertEqual((found["code"], found["range"]), ("atomic-scope", span(text, ATOMIC)))
        client.change("k.cu", "\n\n", span(text, ""))
        text = "\n\n" + text
        self.assertEqual(client.diagnostics("k.cu")[0]["range"], span(text, ATOMIC))
        self.assertIn("atomic-scope", client.ask("hover", "k.cu", position=position(text, ATOMIC))["contents"]["value"])
        self.assertEqual(self.save(client, "k.cu", "#define WIDE\n" + text), [])
        (failure,) = self.save(client, "k.cu", text.replace("&hits", "&misses"))
        self.assertIn('"misses" is undefined', failure["message"])

    def test_a_save_stops_the_compile_before_it_and_leaves_no_files(self):
        temporary = self.folder / "tmp"
        temporary.mkdir()
        os.mkfifo(self.folder / "endless.h")
        client = self.connect(env=os.environ | {"TMPDIR": str(temporary)})
        client.open(self.write("k.cu", '#include "endless.h"\n' + NARROW_ATOMIC))
        with open(self.folder / "endless.h", "w"):  # opens when the preprocessor does, which then waits for text
            self.assertNotEqual(os.listdir(temporary), [])
            self.assertEqual(self.save(client, "k.cu", NARROW_ATOMIC)[0]["range"], span(NARROW_ATOMIC, ATOMIC))
        self.assertEqual(os.listdir(temporary), [])

    def test_unsaved_text_at_open(self):
        self.write("k.cu", NARROW_ATOMIC)
        text = "// not saved yet\n" + NARROW_ATOMIC
        self.assertEqual(self.connect().check("k.cu", text)[0]["range"], span(text, ATOMIC))

    def test_findings_outlast_unsaved_edits_on_both_sides_and_another_save(self):
        client = self.connect()
        client.check(self.write("k.cu", NARROW_ATOMIC))
        text = "// above\n" + NARROW_ATOMIC + "// below\n\n"
        client.change("k.cu", text)
        self.assertEqual([found["range"] for found in client.diagnostics("k.cu")], [span(text, ATOMIC)])
        client.check(self.write("other.cu", "\n"))
        self.save(client, "other.cu", "\n\n")
        self.assertEqual([found["range"] for found in client.diagnostics("k.cu")], [span(text, ATOMIC)])

    def test_file_saved_in_latin_1(self):
        text = NARROW_ATOMIC.replace(ATOMIC, f"{ATOMIC[:-1]} /* 20 \xb5s, \xf6 */;")
        (found,) = self.connect().check(self.write("k.cu", text.encode("latin-1")), text)
        self.assertEqual(found["range"], span(text, text.splitlines()[4].strip()))

    def test_quick_fix_is_checked_on_the_unsaved_text_when_asked_for(self):
        client = self.connect()
        client.check(self.write("k.cu", SOURCE))
        client.change("k.cu", "// not saved\n" + SOURCE)
        where = client.diagnostics("k.cu")[0]["range"]
        (passing,) = client.ask("codeAction", "k.cu", range=where, context={"triggerKind": 2})
        fix, ignore = client.ask("codeAction", "k.cu", range=where, context={"triggerKind": 1})
        self.assertEqual((fix["title"], ignore), ("Add __syncthreads() before line 6 of k.cu", passing))
        point = {"line": 5, "character": 0}
        edit = {"range": {"start": point, "end": point}, "newText": "    __syncthreads();\n"}
        self.assertEqual(fix["edit"]["changes"], {client.uri("k.cu"): [edit]})
        self.assertEqual((self.folder / "k.cu").read_text(), SOURCE)

    def test_quick_fix_is_dropped_on_a_change_or_a_cancellation(self):
        client = self.connect()
        (found,) = client.check(self.write("k.cu", SOURCE))
        document = {"uri": client.uri("k.cu")}
        params = {"textDocument": document, "range": found["range"], "context": {}}
        change = {"textDocument": document | {"version": 2}, "contentChanges": [{"text": SOURCE}]}
        endings = [(-32800, "$/cancelRequest", {"id": "a"}), (-32801, "textDocument/didChange", change)]
        for code, method, then in endings:
            request = {"jsonrpc": "2.0", "id": "a", "method": "textDocument/codeAction", "params": params}
            client.send_bytes(frame(request) + frame({"jsonrpc": "2.0", "method": method, "params": then}))
            self.assertEqual(client.response("a")["error"]["code"], code)

    def test_flags_of_the_nearest_build_or_the_named_one(self):
        self.write("src/k.cu", NARROW_ATOMIC)
        self.write_build("build", "-DWIDE")
        self.write_build("other", "")
        self.assertEqual(self.connect().check("src/k.cu"), [])
        self.assertEqual(codes(self.connect("-p", "other").check("src/k.cu")), ["atomic-scope"])

    def test_header(self):
        helper = f"__device__ unsigned hits;\n__device__ inline void hit()\n{{\n    {ATOMIC}\n}}\n"
        caller = '#include "hit.cuh"\n__global__ void count()\n{\n    hit();\n}\n'
        self.write_build(".", "")
        self.write("src/hit.cuh", helper)
        client = self.connect()
        (at_call,) = client.check(self.write("src/k.cu", caller))
        self.assertEqual(at_call["range"], span(caller, "hit();"))
        self.assertRegex(at_call["message"], r"^in hit\.cuh:4: ")
        location = {"uri": client.uri("src/hit.cuh"), "range": span(helper, ATOMIC)}
        self.assertEqual([related["location"] for related in at_call["relatedInformation"]], [location])
        self.assertEqual([found["range"] for found in client.check("src/hit.cuh")], [location["range"]])
        self.assertEqual(self.save(client, "src/hit.cuh", helper.replace("_block", "")), [])
        self.assertEqual(client.diagnostics("src/k.cu"), [])

    def test_kernel_that_is_all_in_a_header(self):
        self.write("count.cuh", NARROW_ATOMIC)
        client = self.connect()
        (found,) = client.check(self.write("k.cu", '#include "count.cuh"\n'))
        self.assertRegex(found["message"], r"^in count\.cuh:5: ")
        self.assertEqual(client.ask("codeAction", "k.cu", range=found["range"], context={}), [])


class WithoutNvcc(CudaTest):
    def test_missing_compiler_is_said(self):
        (found,) = self.connect("--nvcc=./gone").check(self.write("k.cu", NARROW_ATOMIC))
        self.assertIn("gone", found["message"])

    def test_other_languages_are_passed_over(self):
        client = self.connect()
        client.open("host.cpp", "int main() {}", "cpp")
        self.assertIsNone(client.ask("documentSymbol", "host.cpp"))

    def test_a_compiler_that_never_ends_holds_nothing_up_and_is_stopped(self):
        os.mkfifo(self.folder / "alive")
        script = f"signal.signal(signal.SIGINT, signal.SIG_DFL)\npipe = open('alive', 'w')\ntime.sleep({2 * PATIENCE})"
        self.write("nvcc", f"#!{sys.executable}\nimport signal, time\n{script}\n")
        (self.folder / "nvcc").chmod(0o755)
        client = self.connect("--nvcc=./nvcc")

        def assert_closes(pipe):
            self.assertTrue(select.select([pipe], [], [], PATIENCE)[0], "the compiler still runs")

        client.open(self.write("k.cu", NARROW_ATOMIC))
        with open(self.folder / "alive") as pipe:
            self.assertEqual(codes(client.check("k.ptx", RELOAD)), ["cas-reload"])
            self.assertIsNone(client.ask("hover", "k.cu", position=position(NARROW_ATOMIC, ATOMIC)))
            client.tell("didClose", "k.cu")
            assert_closes(pipe)
        client.open("k.cu")
        with open(self.folder / "alive") as pipe:
            self.assertEqual(client.leave(), 0)
            assert_closes(pipe)
