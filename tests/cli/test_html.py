"""The HTML report, in headless Chromium."""

from browser import BrowserTest, webdriver
from harness import CLEAN, HEADER, SOURCE, entry, loc, module, race
from lsp_client import RELOAD
from toolchain import needs

UNSET = "    add.u32 %r7, %r7, %r8;\n"  # an `undefined-register`


class PageTest(BrowserTest):
    def tearDown(self):
        """A script's error would show here, and so would any attempt to load something."""
        self.assertEqual(self.browser.get_log("browser"), [])

    def load(self, *words, status):
        self.write("report.html", self.ptxlint("--format=html", *words, status=status).stdout)
        self.browser.get((self.folder / "report.html").as_uri())

    def settle(self):
        """Waits for the events that the page has queued."""
        self.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")


class Page(PageTest):
    def test_source_and_ptx_side_by_side(self):
        self.write("k.cu", "void k()\n{\n    sum += unset;\n}\n")
        self.load(self.write("k.ptx", module(entry(loc(3) + UNSET))), status=1)
        (finding,) = self.findings("k.ptx", status=1)
        self.assertEqual(self.one("#detail h2").text, finding["message"])
        self.assertEqual(self.one(".fix dd").text, finding["help"].replace("`", ""))
        self.assertIn("sum += unset;", [text.strip() for text in self.texts(".source .marked .text")])
        self.assertEqual(self.texts(".source .number"), ["1", "2", "3", "4"])
        self.assertEqual(self.one(".ptx .marked.first .number").text, str(finding["ptx"]["line"]))
        source, ptx = self.one(".pane.source").rect, self.one(".pane.ptx").rect
        self.assertEqual(source["y"], ptx["y"])
        self.assertLess(source["x"] + source["width"], ptx["x"])
        self.assertIn("Silent on", self.one(".rule").text)

    def test_filters(self):
        self.write("pop.ptx", RELOAD)
        self.write("sum.ptx", module(entry(UNSET, name="sum")))
        self.write("bad.ptx", HEADER + "]")
        self.load(".", status=2)
        self.assertEqual(self.texts(".row .faint"), ["syntax", "cas-reload", "undefined-register"])
        self.one("#levels .error").click()
        self.assertEqual(self.texts(".row .faint"), ["cas-reload", "undefined-register"])
        self.one("#text").send_keys("SUM")
        self.assertEqual(self.texts(".row .faint"), ["undefined-register"])
        self.assertEqual(self.one("#shown").text, "1 of 3 findings")
        self.one("option[value=cas-reload]").click()
        self.assertEqual(self.one("#detail").text, "No finding matches the filters.")
        self.one("#text").send_keys("\b\b\b")
        self.assertEqual(self.texts(".row .faint"), ["cas-reload"])

    def test_thousands_of_findings_with_keys_and_links(self):
        kernels = [entry(UNSET, name=f"k{number}_", line=number + 1) for number in range(3000)]
        self.load(self.write("k.ptx", module(*kernels)), status=1)
        self.assertEqual(self.one("#shown").text, "3000 of 3000 findings")
        self.assertLess(len(self.all("#findings *")), 2000)
        self.assertLess(len(self.all(".card")), 300)
        self.one("body").send_keys("jjk")
        self.assertEqual(self.one(".kernels code").text, "k1_")
        self.one("body").send_keys("/")
        self.browser.switch_to.active_element.send_keys("k2999_")
        self.one(".row").click()
        self.browser.refresh()
        self.assertEqual(self.one("#shown").text, "3000 of 3000 findings")
        self.assertEqual(self.one(".kernels code").text, "k2999_")

    def load_twins(self):
        """Findings that differ only in their folder."""
        for folder in ("first", "second", "third"):
            self.write(f"{folder}/pop.ptx", RELOAD)
        self.load(".", status=1)

    def test_a_link_names_the_finding_itself(self):
        self.load_twins()
        for folder in ("third", "second", "first"):
            self.one("#text").send_keys(folder)
            self.browser.refresh()
            self.assertIn(folder, self.one("#detail .tags .where").text)
            self.assertEqual(self.one("#shown").text, "3 of 3 findings")

    def test_a_link_outranks_the_filters(self):
        self.load_twins()
        self.all(".row")[1].click()
        link = self.browser.current_url
        self.one("#text").send_keys("third")
        self.browser.get(link)
        self.settle()
        self.assertIn("second", self.one("#detail .tags .where").text)
        self.browser.get(f"{link}0")
        self.settle()
        self.assertIn("not in this report", self.one("#detail .notice").text)

    def test_the_code_is_a_key_or_two_away(self):
        def focus_is(selector):
            return self.browser.switch_to.active_element == self.one(selector)

        keys = webdriver.Keys
        self.load(self.write("k.ptx", module(*(entry(UNSET, f"k{at}_", at + 1) for at in range(400)))), status=1)
        self.press("/", "k", keys.ENTER, keys.DOWN)
        self.assertTrue(focus_is(".row:nth-child(2)"))
        self.press(keys.TAB)
        self.assertTrue(focus_is(".pane .scroll"))
        self.press(keys.TAB, holding=[keys.SHIFT])
        self.press(keys.END, keys.ENTER)
        self.assertTrue(focus_is(".pane .scroll"))
        self.assertEqual(self.one(".kernels code").text, "k399_")
        self.press(keys.ESCAPE, keys.HOME)
        self.assertTrue(focus_is(".row"))

    def test_no_findings(self):
        self.load(self.write("k.ptx", CLEAN), status=0)
        self.assertRegex(self.one("#summary").text, "^No findings in 1 kernel")
        self.assertEqual(self.texts("#cards .level"), ["clean"])
        self.one("[data-view=findings]").click()
        self.assertEqual(self.one("#detail").text, self.one("#summary").text + ".")

    def test_incomplete_kernels_and_bad_inputs(self):
        self.load(self.write("k.ptx", module(entry("    frobnicate.b32 %r7, %r1;\n"))), "gone.ptx", status=2)
        self.one("[data-view=kernels]").click()
        self.assertRegex(self.one("#kernels .card").text, r"(?s)^unknown\nk\n.*k\.ptx.*unknown instruction.* line \d+")
        self.one("[data-view=problems]").click()
        self.assertRegex(self.one("#problems .card").text, r"(?s)gone\.ptx.*No such file")

    def test_verdicts_and_conditions(self):
        scatter = "    mad.wide.u32 %rd2, %r1, 4, %rd1;\n    ld.global.u32 %r2, [%rd2];\n    mov.u32 %r3, s;\n"
        scatter += "    mad.lo.u32 %r3, %r2, 4, %r3;\n    st.shared.u32 [%r3], %r1;\n"
        self.write("k.ptx", module(entry("", "sound"), entry(scatter, "scatter"), entry(race(), "racy")))
        kernels = {kernel["name"]: kernel for kernel in self.report("--block=128", "k.ptx", status=1)["kernels"]}
        self.load("--block=128", "k.ptx", status=1)
        self.one("[data-view=kernels]").click()
        self.browser.refresh()
        self.assertEqual(self.texts("#cards h3"), ["racy", "scatter", "sound"])
        self.assertEqual(self.texts("#cards .level"), ["faulty", "conditional", "clean"])
        self.assertIn("128x1x1 block (as given)", self.one("#cards .card").text)
        condition = kernels["scatter"]["conditions"][0]
        expected = f"{condition['message']} [{condition['assumption']}] PTX line {condition['ptx']['line']}"
        self.assertEqual(self.one(".conditions li").text, expected)
        self.one("#verdicts .clean").click()
        self.one("#kernel-text").send_keys("C")
        self.assertEqual(self.texts("#cards h3"), ["racy", "scatter"])
        self.one("#cards a").click()
        self.settle()
        self.assertEqual(self.one("#detail .kernels code").text, "racy")
        self.browser.back()
        self.settle()
        self.assertTrue(self.one("#kernels").is_displayed())

    def test_proofs(self):
        self.load("--block=128", self.write("k.ptx", CLEAN), status=0)
        (kernel,) = self.report("--block=128", "k.ptx", status=0)["kernels"]
        self.assertEqual(kernel["proved"], ["convergence", "shared-races"])
        self.assertRegex(self.one(".proved dd").text, r"^No barrier.* this launch\nNo race .* shared .* this launch$")
        self.load("k.ptx", status=0)
        self.assertIn("if the block is as guessed", self.one(".proved dd").text)

    @needs("nvcc")
    def test_launch_site(self):
        self.write("k.cuh", SOURCE)
        self.write("main.cu", '#include "k.cuh"\nvoid run(int *out, int rows)\n{\n    k<<<rows, 128>>>(out);\n}\n')
        self.load("--no-cache", "main.cu", status=1)
        self.assertEqual(self.texts(".launch h4"), ["main.cu"])
        self.assertEqual(self.one(".launch .marked .text").text.strip(), "k<<<rows, 128>>>(out);")
        self.one("[data-view=kernels]").click()
        self.assertEqual(self.one(".launched dd").text, "<<<(rows, 1, 1), (128, 1, 1)>>> main.cu:4")

    @needs("nvcc")
    def test_fix(self):
        self.write("k.cu", SOURCE.replace("^ 64];", "^ 64]; // <b>").replace("\n", "\r\n"))
        self.load("--no-cache", "--diff", "--block=256", "k.cu", status=1)
        self.assertEqual([line.rstrip() for line in self.texts(".patch .added")], ["+    __syncthreads();"])
        self.assertIn("^ 64]; // <b>\n", self.one(".patch pre").text)
        self.assertIn("__syncthreads()", self.one(".patch h4").text)

    def test_text_stays_text(self):
        markup = "</script><!--<script><img src=x>&amp;"
        self.write(f"{markup}.cu", f"{markup} \u202e \x1b é\n".encode() + b"\xff\nk();\n")
        self.load(self.write("k.ptx", module(entry(UNSET), files=[f"{markup}.cu"])), f"{markup}.ptx", status=2)
        self.assertEqual(self.one(".source h4").text, f"{markup}.cu")
        self.assertEqual(self.texts(".source .text")[:2], [markup + r" \xe2\x80\xae \x1b é", r"\xff"])
        self.one("[data-view=problems]").click()
        self.assertEqual(self.one("#problems .where").text, f"{markup}.ptx")
        self.assertEqual((len(self.all("script")), self.all("img")), (2, []))

    def test_light_and_dark(self):
        def is_dark():
            colour = self.one("body").value_of_css_property("background-color")
            return int(colour.split("(")[1].split(",")[0]) < 128

        for scheme in ("dark", "light"):
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
            self.load(self.write("k.ptx", RELOAD), status=1)
            self.assertEqual(is_dark(), scheme == "dark")
            self.one("#theme").click()
            self.assertEqual(is_dark(), scheme != "dark")


class Pictures(PageTest):
    def assert_witnesses_are_marked(self, witness):
        """Each marker lies on the cell that names its thread."""
        for tone, thread in zip(("first", "second"), witness["threads"]):
            name = self.browser.execute_script(
                """const {x, y, width, height} = arguments[0].getBoundingClientRect();
                const under = document.elementsFromPoint(x + width / 2, y + height / 2);
                return under.find(element => element.matches('.thread')).textContent;""",
                self.one(f"circle.{tone}"),
            )
            self.assertEqual(name, "({},{},{})".format(*thread))

    def test_race_between_two_barriers(self):
        body = f"{loc(2)}    bar.sync 0;\n" + race().replace("    bar.sync", f"{loc(6)}    bar.sync")
        self.write("k.ptx", module(entry(body)))
        self.load("--block=256", "k.ptx", status=1)
        (finding,) = self.findings("--block=256", "k.ptx", status=1)
        self.assertEqual((len(self.all(".thread")), len(self.all(".thread.odd"))), (256, 128))
        self.assert_witnesses_are_marked(finding["witness"])
        self.assertEqual(self.texts(".interval .bar"), ["barrier at line 2", "barrier at line 6"])
        self.assertEqual(self.texts(".interval .heading"), ["1 · line 5", "2 · line 4"])
        self.assertEqual(self.texts("dd")[:2], [finding["witness"]["story"], finding["witness"]["given"]])

    def test_blocks_of_other_shapes(self):
        self.write("k.ptx", module(entry("    mov.u32 %r1, %tid.y;\n    st.shared.u32 [s], %r1;\n")))
        for block, count in (("16,16", 256), ("5,7,3", 105), ("64,16", 1024)):
            self.load(f"--block={block}", "k.ptx", status=1)
            self.assertEqual(len(self.all(".thread")), count)
            self.assert_witnesses_are_marked(self.findings(f"--block={block}", "k.ptx", status=1)[0]["witness"])

    def test_race_between_blocks(self):
        body = "    mov.u32 %r7, %ctaid.x;\n"  # every block then stores its number in the same words
        self.load("--block=32", "--grid=2", self.write("k.ptx", module(entry(body))), status=1)
        self.assertEqual([len(grid.find_elements("tag name", "circle")) for grid in self.all(".threads")], [1, 1])
        self.assertEqual(self.all(".bar:not(.open)"), [])

    def test_branch_around_a_barrier(self):
        branch = f"{loc(2)}    setp.lt.u32 %p1, %r1, 32;\n    @%p1 bra PAST;\n{loc(3)}    bar.sync 0;\n"
        self.write("k.ptx", module(entry(f"{branch}PAST:\n{loc(5)}    bar.sync 0;\n")))
        self.load("--block=64", "k.ptx", status=1)
        boxes = {box.text.split("line ")[1]: box.rect["y"] for box in self.all(".branch .box")}
        self.assertLess(boxes["1\nmov.u32"], boxes["2\nbra"])
        self.assertLess(boxes["2\nbra"], boxes["3\nbar.sync"])
        self.assertEqual(boxes["3\nbar.sync"], boxes["5\nbar.sync"])
