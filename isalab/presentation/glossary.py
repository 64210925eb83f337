"""The lab's terms, each with the one sentence that a view shows when it is pointed at."""

import re
from html import escape

# What a cycle can be charged to, in the order of sim.causes.Cause.
CAUSES = {
    "base": "what the instructions would take at the core's full width",
    "fetch": "short fetch groups, and the bubbles after taken branches",
    "instruction cache": "waiting for code to arrive",
    "misprediction": "refilling the pipeline after a wrong guess",
    "full queue": "no room in a queue, or no free register, to rename into",
    "dependence": "waiting for the result of a simple instruction",
    "busy port": "ready, but the unit was taken",
    "earlier store": "a load waiting for a store",
    "serialisation": "waiting for older instructions to commit",
    "load latency": "the time of a load that hits",
    "multiply/divide": "the time of an integer multiply or divide",
    "floating point": "the time of a floating-point operation",
    "data cache": "waiting for data to arrive",
}

TERMS = {
    **{cause: f"Cycles spent on this cause: {words}." for cause, words in CAUSES.items()},
    # Runs and machines
    "simulated": "Worked out on a model of the machine, and not measured on hardware.",
    "cycle": "One tick of the processor's clock.",
    "IPC": "Instructions per cycle: how many finish, on average, in one tick of the clock.",
    "CPI stack": "A run's cycles, divided among the causes that they were spent on.",
    "cause": "What a cycle was spent on; every cycle is charged to one cause and one instruction.",
    "mispredicted branch": "A branch whose direction or target the machine guessed wrongly.",
    "sourced": "Taken from a published description of the machine.",
    "assumed": "Chosen by us, since no published description of the machine gives it.",
    # The pipeline
    "fetch stage": "The instruction is being fetched and decoded, or is held before renaming.",
    "wait stage": "The instruction is renamed, and sits in a queue until it can issue.",
    "execute stage": "The instruction has issued to a port, and its result is not ready yet.",
    "miss stage": "The instruction is executing, and its data was not in the first-level cache.",
    "late hit": "A load whose block is still on its way, after an earlier miss.",
    "done stage": "The instruction has finished, and waits to commit in program order.",
    "commit": "An instruction's result becomes final, and it leaves the pipeline.",
    "stall": "Cycles in which the run waited for this instruction to commit.",
    "arrow": "A dependence: it leads from a result to the instruction that uses it.",
    "issue": "An instruction whose operands are ready leaves its queue and starts to execute.",
    "port": "A way into the execution units, which takes one instruction a cycle.",
    "queue": "Where instructions wait between stages; a full one holds up all that follow.",
    "latency": "The cycles from when an instruction issues until its result can be used.",
    # Caches
    "reference": "One load, store or instruction fetch, as a cache sees it.",
    "hit": "A reference that finds its block in the cache.",
    "miss": "A reference that does not find its block in the cache.",
    "miss ratio": "The share of references that miss.",
    "compulsory miss": "The block had never been used before.",
    "capacity miss": "A fully associative cache of this size would have missed too.",
    "conflict miss": "A fully associative cache of this size would have hit.",
    "cache size": "The bytes that a cache holds.",
    "block": "The bytes that a cache keeps together, and that a miss brings in.",
    "set": "The few places where a block may be kept, chosen by the middle bits of its address.",
    "way": "One of the places in a set; a cache with one way is direct-mapped.",
    "fully associative": "Having one set, so that any block may be kept anywhere.",
    "tag": "The high bits of an address, which tell its block from others that share the set.",
    "block offset": "The low bits of an address, which choose the byte within the block.",
    "replacement": "Which block leaves a full set: the least recently used, the oldest, or any.",
    "LRU": "Least recently used: the block that has gone unused longest leaves a full set.",
    "evicted": "Pushed out of the cache to make room for another block.",
    "owner": "The variable, function or region of memory that an address lies in.",
    "jump": "A fetch that does not follow on from the one before, as after a taken branch.",
    "instruction fetch": "The reading of one instruction from the instruction cache.",
    "load forwarding": "A miss fills from its own instruction to the block's end, and no more.",
    "bytes moved": "The traffic from memory into the cache.",
    # Run-time disambiguation
    "distance d": "The address that the loads start from, less the one that the stores start from.",
    "step h": "The bytes that each pointer moves on one trip of the loop.",
    "iterations N": "How many iterations' stores a load is moved ahead of.",
    "modulus": "The size of a page, if two addresses a whole number of pages apart may be one.",
    "residue": "What is left of the distance d after whole multiples of the modulus are removed.",
    "accepted": "The check lets the reordered loop run at this distance.",
    "refused": "The check sends this distance to the loop in its original order.",
    "collision": "A load that was moved ahead reads a byte that an overtaken store writes.",
    "closed form": "An answer as a formula in the names given, which holds for all their values.",
    # Layout and linking
    "basic block": "A run of instructions that is entered at the top and left at the bottom.",
    "trace": "A sequence of basic blocks that usually run one after another.",
    "profile": "Counts of how often each instruction and branch ran in an earlier run.",
    "inlining": "Putting a copy of a function's body in the place of a call to it.",
    "chain": "Functions or basic blocks that will lie next to each other, in this order.",
    "relative": "A part that is joined to this one by a branch, or by a call that ran.",
    "part": "A function, or the blocks of one that never ran, which are placed apart from it.",
    "training": "The run that the profile was recorded from.",
    "edge": "A call or a branch, weighted by how often it was taken.",
    "ELF": "The format of Linux's executable files.",
    "section": "A named part of an executable, such as its code or its data.",
    "relocation": "A record of a place that holds an address, so that its target can be moved.",
    "branch offset": "The field of a branch that says how many instructions away its target is.",
    "repair": "A branch that cannot reach is replaced by a short branch around a longer jump.",
    # The compiler
    "pass": "One step of the compiler, which reads the program and rewrites it.",
    "remark": "A pass's own account of something that it did, or weighed and declined.",
    "applied": "The pass made this change.",
    "missed": "The pass weighed this change and declined it.",
    "GIMPLE": "The compiler's first form of the program: simple statements, for any target.",
    "SSA": "Static single assignment: each variable is given a value in exactly one place.",
    "assembly": "The instructions that the processor runs, written as text.",
    "insn": "One instruction in RTL, whose operands may still be pseudo registers.",
    "spill": "A value that gets no register is kept in the function's frame, in memory.",
    "switch": "An option of the compiler, which most often turns one pass on or off.",
    "legitimacy check": "The test of whether a load or store can use an address as it is.",
    "exit status": "The number that `main` returned; 0 means success.",
    "RTL": "The compiler's second form of the program: the target's own instructions.",
    # Stepping
    "breakpoint": "A line or instruction at which Continue stops, in either direction.",
    "instruction number": "How many instructions have run. Type a number to go there.",
    "source pane": "The line that runs next is marked. Click a line to set a breakpoint.",
    "disassembly": "The machine code, read back as assembly. Click one to set a breakpoint.",
    "register": "A 64-bit value inside the processor. Those that the last move changed are marked.",
    "delay slot": "The instruction after a jump, which runs before the jump takes effect.",
    "bit field": "The instruction's 32 bits. Each field of them holds an operand or an opcode.",
    "meaning": "What the instruction does, as its row in the target's table says.",
    "variable": "This function's locals, each with the register that holds it, and then globals.",
    "global variable": "One that has a fixed address. This is what its memory holds now.",
    "call stack": "The calls that have not returned yet, the outermost first.",
    "stack frame": "Each open call's own memory, 8 bytes a row, from the stack pointer (sp) up.",
    "return address": "Where this function goes back to, kept here while it makes other calls.",
    "memory pane": "The program's memory, 8 bytes a row. A number's lowest byte comes first.",
    "output pane": "What the program has written so far, to standard output and standard error.",
}

# For HTML outside a view, where no script runs: a term that has the focus spells itself out.
FOCUS_STYLE = """<style>.isalab-result abbr { cursor: help }
.isalab-result abbr:focus::after { content: " (" attr(title) ")"; font-weight: normal }</style>"""
_MARK = re.compile(r"\[(.+?)\]")


def meaning(name: str) -> str:
    """The sentence for a term, which may be in the plural or start with a capital."""
    stems = (name, name.removesuffix("s"), name.removesuffix("es"))
    for stem in (*stems, *map(str.lower, stems)):
        if stem in TERMS:
            return TERMS[stem]
    raise KeyError(f"the glossary has no '{name}'")


def explained(words: str, sentence: str) -> str:
    """HTML for words that explain themselves to the pointer, and to the Tab key."""
    return f'<abbr tabindex="0" title="{escape(sentence)}">{escape(words)}</abbr>'


def term(name: str, words: str = "") -> str:
    """HTML for a term, or for other `words` that stand for it."""
    return explained(words or name, meaning(name))


def marked(sentence: str) -> str:
    """HTML for one of the lab's own sentences, with its [terms] or [term|other words] explained."""
    parts = _MARK.split(sentence)
    return "".join(term(*p.split("|")) if i % 2 else escape(p) for i, p in enumerate(parts))


def unmarked(sentence: str) -> str:
    """The same sentence as plain text."""
    return _MARK.sub(lambda found: found[1].split("|")[-1], sentence)
