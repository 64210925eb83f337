"""A plain model of the same cores, which steps through the cycles and through the stages in each.

It shares no timing code with the engine. It is given only the references that a run made, and works
out each instruction's registers from the table. Unlike the engine, it issues from real queues, lets
caches see accesses in the order of time, and gives a free miss entry to the oldest that waits. Like
it, it sends operations that are not pipelined to their units in program order. Random replacement
cannot be matched draw for draw, so its caches are LRU.
"""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from math import inf

import numpy as np

from isalab import targets
from isalab.isa.evaluate import instantiate, substitute
from isalab.isa.expr import GOTO, Op, Reg


@dataclass(eq=False)
class Instruction:
    address: int
    timing: str
    reads: set
    bases: set  # of a store
    writes: list
    branch: str  # "", "conditional", "likely", "direct", "indirect" or "return"
    is_call: bool
    after: int  # where it goes on if it is not taken
    target: int
    data: range = range(0)
    is_store: bool = False
    destination: int = 0  # of a branch
    is_taken: bool = False
    producers: list = field(default_factory=list)
    decoded: float = inf
    addressed: float = inf
    issued: float = inf
    done: float = inf
    committed: float = inf
    written: float = inf


@dataclass(eq=False)
class Miss:
    delay: int
    arrival: float = inf  # known once it has an entry
    waiting: list = field(default_factory=list)


def registers_in(expr):
    if isinstance(expr, Op):
        return set().union(*map(registers_in, expr.args))
    return {expr} if isinstance(expr, Reg) else set()


def describe(result, address):
    isa = result.isa
    row, operands = isa.decode(result.launch.word_at(address), address)
    effects = instantiate(row.effects, operands, address, isa)
    reads, bases = (
        set(),
        set().union(*(registers_in(e.dest) for e in effects if type(e.dest) is Op)),
    )
    for dest, value, when in row.effects:
        for expr in (value, when, dest) if isinstance(dest, Op) else (value, when):
            reads |= registers_in(substitute(expr, operands))
    writes = [effect.dest for effect in effects if isinstance(effect.dest, Reg)]
    branch, target = "", 0
    for _, target, when in (effect for effect in effects if effect.dest == GOTO):
        if isinstance(target, Reg):
            returns = targets.load(isa.name).linux.return_registers
            branch = "return" if target.number in returns else "indirect"
        else:
            branch = "likely" if row.is_likely else "direct" if when == 1 else "conditional"
    after = address + 4 + 4 * row.delay_slots
    is_call = bool(branch and writes and target != after)
    return (
        address,
        row.timing,
        reads - isa.zero_registers,
        bases,
        writes,
        branch,
        is_call,
        after,
        target,
    )


def instructions_of(result):
    program, known = [], {}
    for chunk in result.references():
        for kind, address, size in np.transpose(chunk[:3]).tolist():
            if kind == 2:
                if address not in known:
                    known[address] = describe(result, address)
                program.append(Instruction(*known[address]))
            else:
                program[-1].data, program[-1].is_store = range(address, address + size), kind == 1
    return program


class Cache:
    def __init__(self, level):
        self.level, self.sets = level, defaultdict(dict)

    def set_and_line(self, address):
        line = address // self.level.block
        return self.sets[line % (self.level.size // self.level.block // self.level.ways)], line

    def access(self, address):
        lines, line = self.set_and_line(address)
        is_hit = lines.pop(line, False)
        lines[line] = True
        if len(lines) > self.level.ways:
            del lines[next(iter(lines))]
        return is_hit


class Predictor:
    def __init__(self, machine):
        self.machine, self.kind = machine, machine["branch.predictor"]
        self.counters = defaultdict(lambda: 1)
        self.histories = defaultdict(int)
        self.targets = {}
        self.returns = deque([0] * machine["branch.returns"])

    def counter(self, table, index, outcome):
        key = table, index % self.machine["branch.counters"]
        value = self.counters[key]
        self.counters[key] = min(value + 1, 3) if outcome else max(value - 1, 0)
        return value >= 2

    def history(self, key, outcome):
        bits = self.histories[key]
        self.histories[key] = (bits * 2 + outcome) % 2 ** self.machine["branch.history"]
        return 0 if self.kind == "bimodal" else bits

    def direction(self, branch, is_taken):
        if self.kind == "static":
            return branch.target < branch.after
        word = branch.address // 4
        guess = self.counter("global", word ^ self.history("global", is_taken), is_taken)
        if self.kind == "tournament":
            own = self.history(word % self.machine["branch.counters"], is_taken)
            local = self.counter("local", word ^ own, is_taken)
            if local != guess and self.counter("chooser", word, local == is_taken):
                return local
        return guess

    def is_right(self, branch):
        is_taken, is_right = branch.is_taken, True
        if branch.branch == "conditional":
            is_right = self.direction(branch, is_taken) == is_taken
        elif branch.branch == "likely":
            is_right = is_taken
        elif branch.branch == "return" and self.returns:
            is_right = self.returns[-1] == branch.destination
            self.returns.rotate(1)
        elif branch.branch != "direct":
            entries = self.machine["branch.targets"]
            entry = branch.address // 4 % max(entries, 1)
            is_right = entries > 0 and self.targets.get(entry) == branch.destination
            self.targets[entry] = branch.destination
        if branch.is_call and is_taken and self.returns:
            self.returns.rotate(-1)
            self.returns[-1] = branch.after
        return is_right or self.kind == "perfect"


class CycleModel:
    def __init__(self, result):
        self.machine = machine = result.machine
        self.p = {key: parameter.value for key, parameter in machine.parameters.items()}
        self.to_fetch = deque(instructions_of(result))
        self.front, self.reorder, self.waiting, self.stores = deque(), deque(), [], deque()
        self.caches = {name: Cache(level) for name, level in machine.caches.items()}
        self.predictor = Predictor(machine)
        self.classes = {}
        self.held = Counter()  # entries in use, by the name of their queue or bank
        self.rings = defaultdict(deque)  # the load, store and branch queues, which empty in order
        self.writers, self.unit_free, self.fills = {}, Counter(), {}
        self.requests, self.renamed = [], 0
        self.misses = [0] * machine["memory.misses"]
        self.cycle = self.fetch_from = self.mispredicts = 0
        self.branch = self.mispredicted = self.barrier = None

    def run(self):
        while self.to_fetch or self.front or self.reorder:
            # Later stages free entries, which the earlier ones may use from the next cycle.
            self.rename()
            self.fetch()
            self.issue()
            self.start_misses()
            self.commit()
            self.cycle += 1
        return self.cycle

    def miss_delay(self, address):
        delay = 0
        for name in ("l2", "l3"):
            if name in self.caches:
                delay += self.p[f"{name}.latency"]
                if self.caches[name].access(address):
                    return delay
        return delay + self.p["memory.latency"]

    def fetch(self):
        p = self.p
        if self.mispredicted and self.mispredicted.issued < inf:
            refill = p["branch.penalty"] - p["fetch.stages"] - 1
            self.fetch_from = max(self.fetch_from, self.mispredicted.issued + refill)
            self.mispredicted = None
        room = p["fetch.width"] * p["fetch.stages"] + p["fetch.queue"] - len(self.front)
        if self.mispredicted or self.cycle < self.fetch_from or room < p["fetch.width"]:
            return
        if not self.to_fetch:
            return
        address = self.to_fetch[0].address
        cycle = self.cycle + (0 if self.caches["l1i"].access(address) else self.miss_delay(address))
        self.fetch_from = cycle + 1
        for _ in range(p["fetch.width"]):
            self.front.append(instruction := self.to_fetch.popleft())
            instruction.decoded = cycle + p["fetch.stages"]
            if not self.to_fetch or self.ends_group(instruction, self.to_fetch[0].address):
                break

    def ends_group(self, instruction, following):
        if instruction.branch:
            self.branch = instruction
        if self.branch and (
            instruction.address + 4 == self.branch.after or following == self.branch.after
        ):
            branch, self.branch = self.branch, None
            branch.destination, branch.is_taken = following, following != branch.after
            if branch.branch == "likely":  # only then does its delay slot run
                branch.is_taken = instruction is not branch
            if not self.predictor.is_right(branch):
                self.mispredicted = branch
                self.mispredicts += 1
                return True
            if branch.is_taken:
                self.fetch_from += self.p["fetch.taken_bubble"]
            if branch.is_taken or self.p["fetch.one_branch"]:
                return True
        return following % min(self.p["fetch.boundary"], self.p["l1i.block"]) == 0

    def class_of(self, instruction):
        name = instruction.timing
        if name not in self.classes:
            latency, repeat, ports = self.machine.timing(name)
            ports = [port for port in self.machine.ports if port in ports]
            queues = self.machine.issue_queue(name), self.machine.order_queue(name)
            self.classes[name] = latency, repeat, ports, *(f"queues.{queue}" for queue in queues)
        return self.classes[name]

    def needs(self, instruction):
        """What it holds until it commits."""
        banks = {register.bank for register in instruction.writes}
        bank = ["registers.integer"] * ("int" in banks) + ["registers.float"] * ("float" in banks)
        return ["queues.reorder", *bank[:1]]

    def ordering(self, instruction):
        if instruction.timing.endswith("hilo"):
            return self.p["core.hilo"]
        return "stall" if instruction.timing == "system" else "renamed"

    def rename(self):
        for _ in range(self.p["core.rename_width"]):
            if not self.front or self.front[0].decoded > self.cycle:
                return
            if self.barrier and self.barrier.issued == inf and not self.is_oldest(self.barrier):
                return
            self.barrier, instruction = None, self.front[0]
            needs = [*self.needs(instruction), self.class_of(instruction)[3]]
            if any(self.held[n] + 32 * n.startswith("registers") >= self.p[n] for n in needs):
                return
            if (ring := self.class_of(instruction)[4]) in self.p:
                if len(self.rings[ring]) == self.p[ring]:
                    return
                self.rings[ring].append(instruction)
            self.held.update(needs)
            self.renamed += 1
            instruction.renamed, instruction.number = self.cycle, self.renamed
            instruction.producers = [
                self.writers[r] for r in instruction.reads if r in self.writers
            ]
            instruction.base_producers = [
                self.writers[r] for r in instruction.bases if r in self.writers
            ]
            self.writers.update(dict.fromkeys(instruction.writes, instruction))
            if instruction.is_store:
                self.stores.append(instruction)
            elif instruction.data:
                instruction.older_stores = list(self.stores)
            self.reorder.append(self.front.popleft())
            self.waiting.append(instruction)
            if self.ordering(instruction) == "stall":
                self.barrier = instruction
                return

    def is_oldest(self, instruction):
        return self.reorder[0] is instruction

    def may_pass_stores(self, load):
        stores = [store for store in load.older_stores if store.written > self.cycle]
        if self.p["memory.unknown_stores"] == "wait" and any(
            s.addressed >= self.cycle for s in stores
        ):
            return False
        wanted = set(load.data)
        for store in reversed(stores):
            if overlap := wanted.intersection(store.data):
                is_whole = len(overlap) == len(load.data)
                if store.done > self.cycle or not (is_whole or self.p["memory.merge_stores"]):
                    return False
                wanted -= overlap
        return True

    def is_ready(self, instruction):
        return (
            instruction.renamed < self.cycle
            and all(producer.done <= self.cycle for producer in instruction.producers)
            and (self.ordering(instruction) == "renamed" or self.is_oldest(instruction))
            and (instruction.is_store or not instruction.data or self.may_pass_stores(instruction))
        )

    def issue(self):
        for store in () if self.p["core.in_order"] else self.stores:
            known = all(producer.done <= self.cycle for producer in store.base_producers)
            if store.addressed == inf and store.renamed < self.cycle and known:
                self.access(store)
        busy, claimed = [], set()
        for instruction in list(self.waiting):
            latency, repeat, ports, queue, _ = self.class_of(instruction)
            if len(busy) < self.p["core.issue_width"] and self.is_ready(instruction):
                for port in ports:
                    has_unit = port not in claimed and self.unit_free[port] <= self.cycle
                    if port not in busy and (repeat == 1 or has_unit):
                        busy.append(port)
                        if repeat > 1:
                            self.unit_free[port] = self.cycle + repeat
                        self.held[queue] -= 1
                        self.start(instruction, latency)
                        break
            if repeat > 1 and instruction.issued == inf:
                claimed.update(ports)
            if self.p["core.in_order"] and instruction.issued == inf:
                return

    def start(self, instruction, latency):
        self.waiting.remove(instruction)
        instruction.issued, instruction.done = self.cycle, self.cycle + latency
        if instruction.data and instruction.addressed == inf:
            self.access(instruction)
        if instruction.data and not instruction.is_store:
            instruction.done = instruction.arrival + latency

    def access(self, instruction):
        address = instruction.data[0]
        line = address // self.p["l1d.block"]
        if not self.caches["l1d"].access(address):
            self.fills[line] = Miss(self.miss_delay(address))
            self.requests.append(self.fills[line])
        miss = self.fills[line]
        instruction.addressed, instruction.arrival = self.cycle, max(self.cycle, miss.arrival)
        if miss.arrival == inf:
            miss.waiting.append(instruction)

    def start_misses(self):
        while self.requests and min(self.misses) <= self.cycle:
            miss = min(self.requests, key=lambda miss: min(i.number for i in miss.waiting))
            self.requests.remove(miss)
            self.misses.sort()
            self.misses[0] = miss.arrival = self.cycle + miss.delay
            for instruction in miss.waiting:
                instruction.arrival = miss.arrival
                if not instruction.is_store:
                    instruction.done = miss.arrival + self.class_of(instruction)[0]

    def commit(self):
        for _ in range(self.p["core.commit_width"]):
            if not self.reorder or self.reorder[0].done + self.p["core.commit_stages"] > self.cycle:
                break
            instruction = self.reorder.popleft()
            instruction.committed = self.cycle
            self.held.subtract(self.needs(instruction))
        while self.stores and self.stores[0].committed < inf:
            if self.stores[0].arrival > self.cycle + 1:
                break
            self.stores.popleft().written = self.cycle + 1
        for ring in self.rings.values():
            while ring and (ring[0].written if ring[0].is_store else ring[0].committed) < inf:
                ring.popleft()
