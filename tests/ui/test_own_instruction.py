"""An instruction of one's own, as a notebook shows it."""

from playwright.sync_api import expect

CELLS = [
    """import isalab
from isalab import Instruction
from isalab.paths import KERNELS
mine = isalab.extend("sw64",
    Instruction("ldwx rc,(rb,ra)", meaning="rc = sext32(mem32[rb + ra * 4])", latency=4),
    Instruction("rol ra,lit,rc", meaning="rc = rotl(ra, lit)", encoding="like sll"),
    Instruction("pop ra,disp(rb)", meaning="ra = mem64[rb]; rb = rb + disp"))
mine""",
    'plain = isalab.compile(KERNELS / "crc32.c")\nisalab.candidates(plain)',
    'program = isalab.compile(KERNELS / "crc32.c", mine)\ndisplay(isalab.explain(program))\n'
    "isalab.compare(plain, program)",
    'isalab.formats("sw64")',
]


def test_bit_fields_candidates_and_explanations(lab):
    lab.run(*CELLS)
    outputs = lab.page.locator(".jp-OutputArea")

    def show(number, name):
        lab.page.evaluate(
            "n => { const it = jupyterapp.shell.currentWidget.content;"
            "return it.scrollToItem(n, 'start') }",
            number,
        )
        lab.screenshot(f"own-instruction-{name}")

    show(0, "target")
    opcode, first = (outputs.locator(f"[title^='bits {b}']").first for b in ("31-26", "25-21"))
    expect(opcode).to_contain_text("010000")
    assert opcode.bounding_box()["x"] < first.bounding_box()["x"]
    show(1, "candidates")
    outputs.locator("summary", has_text="(ra ^ rb) & 255").click()
    expect(outputs.get_by_text("isalab.Instruction('xor_and ")).to_be_visible()
    lab.screenshot("own-instruction-candidates")
    lab.set_theme("Dark")
    show(2, "comparison")
    expect(outputs.get_by_text("Your 'ldwx rc,(rb,ra)' ran 65,561 times")).to_be_visible()
    show(3, "formats")
    expect(outputs.get_by_text("Free opcodes")).to_be_visible()
    lab.set_theme("Light")
