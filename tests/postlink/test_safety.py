"""Code that is hard to understand must go on working, under QEMU."""

import pytest

import isalab
from isalab.postlink import optimise
from tests.postlink.support import PROGRAMS, code_of, gcc, under_qemu

BARE = [PROGRAMS / "bare.c", "-nostdlib"]
ROUTINES = """falls_on enters_middle entered likely overwrites_test into_slot computed
    own_convention reads_table overwrites_target""".split()  # noqa: SIM905


def built(folder, text, *flags):
    (folder / "main.c").write_text(text)
    return gcc(folder, [folder / "main.c"], *flags)


def profile_of(path, *args):
    program = isalab.load(path)
    return isalab.record_profile(program, program.run(args=args, timing=False))


def test_handwritten_assembly(tmp_path):
    calls = "".join(f'printf("%x\\n", {name}(n));' for name in ROUTINES)
    text = f"int main() {{ for (int n = 0; n < 6; n++) {{ {calls} }} return 0; }}"
    path = built(tmp_path, text, "-O2", PROGRAMS / "handwritten.s", *BARE)
    expected = under_qemu(tmp_path, path.read_bytes())
    assert expected[0] == 0 and b"0411FFF8" in expected[1]
    assert code_of(optimise(path, opt=0).executable) == code_of(isalab.load(path).executable)
    for options in {}, {"low_addresses": False}, {"opt": 0, "function_order": "c3"}:
        result = optimise(path, profile_of(path), **options)
        assert under_qemu(tmp_path, result.elf) == expected
    assert "middle" in result.kept["entered"] and "delay slot" in result.kept["into_slot"]
    assert "computes" in result.kept["computed"] and any("data" in r for r in result.kept.values())
    assert {"falls_on", "enters_middle", "likely", "overwrites_test"}.isdisjoint(result.kept)


def test_sixteen_bit_branches_overflow_and_are_repaired(tmp_path):
    """Once its cold blocks are moved past a large hot function, a branch cannot reach them."""
    text = r"""
        volatile int sum;
        __attribute__((noinline)) void large(void) { asm(".rept 33000; ssnop; .endr"); }
        int main(int argc) {
            for (int i = 0; i < 9; i++) {
                if (argc == 1) printf("%x\n", sum += i);
                large();
            }
            return sum;
        }"""
    path = built(tmp_path, text, "-O2", *BARE)
    profile, expected = profile_of(path, "quiet"), under_qemu(tmp_path, path.read_bytes())
    one_ended = optimise(path, profile, two_ended=False)
    assert one_ended.repairs == len(one_ended.out_of_range(16)) > 0
    two_ended = optimise(path, profile)
    assert two_ended.repairs < one_ended.repairs
    assert under_qemu(tmp_path, one_ended.elf) == under_qemu(tmp_path, two_ended.elf) == expected


def test_a_program_that_unwinds_keeps_its_tables_true(tmp_path):
    text = r"""
        #include <execinfo.h>
        #include <pthread.h>
        #include <stdio.h>
        static void clean(int *n) { printf("cleaned %d\n", *n); }
        __attribute__((noinline)) void descend(int n) {
            int mine __attribute__((cleanup(clean))) = n;
            void *frames[20];
            if (n) return descend(n - 1);
            printf("%d frames\n", backtrace(frames, 20));
            pthread_exit(0);
        }
        static void *work(void *unused) { descend(2); return 0; }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, 0, work, 0);
            return pthread_join(thread, 0);
        }"""
    path = built(tmp_path, text, "-O2", "-fexceptions", "-Wl,--gc-sections,--eh-frame-hdr")
    result, expected = optimise(path), under_qemu(tmp_path, path.read_bytes())
    assert b"cleaned 2" in expected[1] and "unwind" in result.kept["descend"]
    assert under_qemu(tmp_path, result.elf) == expected


def test_code_may_outgrow_its_place(tmp_path):
    branches = "".join(f"if (v == {n}) v = {n + 1};" for n in range(60))
    text = f'volatile int v; int main() {{ {branches} printf("%x", v); return 0; }}'
    path = built(tmp_path, text, "-O2", *BARE)
    result = optimise(path, opt=0, offset_bits=4)
    assert result.text_bytes > result.old_text_bytes
    assert under_qemu(tmp_path, result.elf) == (0, b"0000003C")


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["-mxgot"], "not supported"), (["-s"], "no relocations"), (["-DBOUNDS"], "'__stop_own'")],
)
def test_what_cannot_be_kept_working_is_refused(tmp_path, flags, message):
    (tmp_path / "main.c").write_text("""
        extern char __stop_own[];
        __attribute__((section("own"))) int main() { return printf("%x", 1); }
        #ifdef BOUNDS
        char *end = __stop_own;
        #endif
    """)
    path = gcc(tmp_path, [tmp_path / "main.c", *BARE], *flags, emit_relocs="-s" not in flags)
    with pytest.raises(isalab.InputError, match=message):
        optimise(path)
