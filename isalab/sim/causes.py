"""The words in which the simulator explains time."""

from enum import IntEnum

from isalab.presentation import glossary


class Cause(IntEnum):
    """What a cycle is charged to. Every cycle has one cause and one instruction."""

    BASE = 0
    FETCH = 1
    INSTRUCTION_CACHE = 2
    MISPREDICTION = 3
    FULL_QUEUE = 4
    DEPENDENCE = 5
    BUSY_PORT = 6
    EARLIER_STORE = 7
    SERIALISATION = 8
    LOAD_LATENCY = 9
    MULTIPLY_DIVIDE = 10
    FLOATING_POINT = 11
    DATA_CACHE = 12


CAUSE_HELP = glossary.CAUSES
CAUSES = tuple(CAUSE_HELP)  # the name of each Cause


class Wait(IntEnum):
    """Why one instruction was renamed or issued late, whether or not that cost the run a cycle."""

    NOTHING = 0
    RENAME_WIDTH = 1
    REORDER_BUFFER = 2
    PHYSICAL_REGISTER = 3
    ISSUE_QUEUE = 4
    LOAD_QUEUE = 5
    STORE_QUEUE = 6
    BRANCH_QUEUE = 7
    OPERAND = 8
    PORT = 9
    UNIT = 10
    PROGRAM_ORDER = 11
    OLDER_COMMITS = 12
    BASE_COMMIT = 13
    STORE_DATA = 14
    STORE_WRITE = 15
    STORE_ADDRESS = 16


WAITS = (
    "nothing",
    "the instructions ahead of it",
    "room in the reorder buffer",
    "a free physical register",
    "room in the issue queue",
    "room in the load queue",
    "room in the store queue",
    "room in the branch queue",
    "an operand",
    "a free port",
    "a unit that is not pipelined",
    "the instruction before it to issue",
    "all older instructions to commit",
    "its base register's producer to commit",
    "the data of an earlier store",
    "an earlier store, which it only partly overlaps, to reach the cache",
    "the address of an earlier store",
)

# What a cycle that is lost while an instruction waits to issue is charged to.
CAUSE_OF_WAIT = (
    *[Cause.DEPENDENCE] * Wait.PORT,
    *[Cause.BUSY_PORT] * (Wait.PROGRAM_ORDER - Wait.PORT),
    Cause.DEPENDENCE,
    *[Cause.SERIALISATION] * (Wait.STORE_DATA - Wait.OLDER_COMMITS),
    *[Cause.EARLIER_STORE] * (len(Wait) - Wait.STORE_DATA),
)

ISSUE_QUEUES = ("integer", "float", "memory")
