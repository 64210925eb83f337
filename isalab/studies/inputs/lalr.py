"""Dialects of three languages, each with random sentences, some of which have a mistake.

A dialect keeps every plain alternative of its language, and some of those marked `?`.
"""

from isalab.studies.inputs.dice import Dice

Grammar = dict[str, list[list[str]]]

# The first alternative of each rule leads to the end of a sentence soonest.
_CURLY = """
unit: definition | unit definition
definition: declaration | type NAME '(' parameters ')' block | ? STRUCT NAME '{' fields '}' ';'
fields: declaration | fields declaration
parameters: | parameter_list
parameter_list: type NAME | parameter_list ',' type NAME
type: INT | CHAR | ? DOUBLE | type '*' | ? STRUCT NAME
declaration: type NAME ';' | type NAME '=' value ';' | ? type NAME '[' NUMBER ']' ';'
block: '{' statements '}'
statements: | statements statement | statements declaration
statement: e ';' | block | IF '(' e ')' statement | IF '(' e ')' statement ELSE statement
  | WHILE '(' e ')' statement | RETURN maybe ';' | ? DO statement WHILE '(' e ')' ';'
  | ? FOR '(' maybe ';' maybe ';' maybe ')' statement | ? BREAK ';' | ? GOTO NAME ';'
maybe: | e
value: e | ? '{' list '}'
list: e | list ',' e
e: primary | e '=' e | e '<' e | e '==' e | e '+' e | e '-' e | e '*' e | ? e '/' e | ? e '&&' e
  | ? e '||' e | '-' e %prec '!' | ? '*' e %prec '!' | ? '!' e | ? '(' type ')' e %prec '!'
primary: NAME | NUMBER | '(' e ')' | primary '(' ')' | primary '(' list ')' | ? STRING
  | ? primary '[' e ']' | ? primary '->' NAME | ? primary '++'
"""
_WORDY = """
program: PROGRAM NAME ';' block '.'
block: declarations compound
declarations: | declarations VAR variables | declarations routine
  | ? declarations CONST NAME '=' NUMBER ';' | ? declarations TYPE NAME '=' type ';'
variables: names ':' type ';' | variables names ':' type ';'
names: NAME | names ',' NAME
type: NAME | ARRAY '[' NUMBER '..' NUMBER ']' OF type | ? RECORD variables END | ? '^' NAME
routine: PROCEDURE NAME formals ';' block ';' | ? FUNCTION NAME formals ':' NAME ';' block ';'
formals: | '(' names ':' NAME ')' | ? '(' VAR names ':' NAME ')'
compound: BEGIN statements END
statements: statement | statements ';' statement
statement: variable ':=' e | compound | NAME '(' list ')' | IF e THEN statement
  | IF e THEN statement ELSE statement | WHILE e DO statement | ? REPEAT statements UNTIL e
  | ? FOR NAME ':=' e TO e DO statement | ? CASE e OF cases END | ?
cases: NUMBER ':' statement | cases ';' NUMBER ':' statement
list: e | list ',' e
e: sum | sum '=' sum | sum '<' sum | ? sum '<>' sum | ? sum IN '[' list ']'
sum: term | sum '+' term | sum '-' term | ? '-' term | ? sum OR term
term: factor | term '*' factor | term DIV factor | ? term MOD factor | ? term AND factor
factor: NUMBER | variable | '(' e ')' | NAME '(' list ')' | ? NOT factor | ? STRING | ? NIL
variable: NAME | variable '[' list ']' | ? variable '.' NAME | ? variable '^'
"""
_QUERIES = """
script: command ';' | script command ';'
command: query | UPDATE NAME SET changes where | INSERT INTO NAME VALUES '(' list ')'
  | CREATE TABLE NAME '(' columns ')' | ? DELETE FROM NAME where | ? DROP TABLE NAME
columns: NAME type constraints | columns ',' NAME type constraints
type: INTEGER | TEXT | ? CHAR '(' NUMBER ')'
constraints: | constraints NOT NULL | ? constraints PRIMARY KEY | ? constraints DEFAULT NUMBER
changes: NAME '=' e | changes ',' NAME '=' e
query: select order | ? select UNION query
select: SELECT distinct results FROM tables where group
distinct: | ? DISTINCT
results: result | results ',' result
result: e | '*' | ? e AS NAME
tables: table | tables ',' table | ? tables JOIN table ON test
table: NAME | NAME AS NAME | ? '(' query ')' AS NAME
where: | WHERE test
group: | GROUP BY list | ? GROUP BY list HAVING test
order: | ORDER BY list | ? ORDER BY list DESC | ? ORDER BY list LIMIT NUMBER
test: e '=' e | e '<' e | test AND test | test OR test | NOT test | '(' test ')' | ? e IS NULL
  | ? e LIKE STRING | ? e IN '(' query ')' | ? EXISTS '(' query ')' | ? e BETWEEN e AND e
list: e | list ',' e
e: NAME | NUMBER | STRING | NAME '.' NAME | e '+' e | e '*' e | '(' e ')' | NAME '(' list ')'
  | ? e '-' e | ? e '||' e | ? CASE WHEN test THEN e ELSE e END
"""
_LANGUAGES = [
    (
        _CURLY,
        "right '='; left '||'; left '&&'; left '==' '<'; left '+' '-'; left '*' '/'; right '!'",
    ),
    (_WORDY, "right THEN ELSE"),
    (_QUERIES, "left OR; left AND; right NOT; left '||'; left '+' '-'; left '*'"),
]


def generate(dice: Dice, scale: int) -> str:
    languages = dice.shuffled(_LANGUAGES)
    return "".join(_job(dice, *languages[i % len(languages)]) for i in range(scale))


def _job(dice: Dice, language: str, precedence: str) -> str:
    grammar = _dialect(dice, language)
    used = (word for options in grammar.values() for option in options for word in option)
    terminals = [word for word in dict.fromkeys(used) if word not in grammar and word != "%prec"]
    lines = ["%token " + " ".join(terminals), *(f"%{level}" for level in precedence.split("; "))]
    lines.append("%%")
    for name, options in grammar.items():
        lines.append(f"{name} : " + "\n    | ".join(map(" ".join, options)) + " ;")
    lines.append("%%")
    words_left, count = 1000, 0
    while words_left > 0:
        words = _derive(dice, grammar, next(iter(grammar)), dice.between(4, 7))
        if (count := count + 1) % 8 == 0:
            words[dice.between(0, len(words) - 1)] = dice.pick(terminals)
        lines.append(" ".join(words) + " .")
        words_left -= len(words)
    return "\n".join([*lines, "%%\n"])


def _dialect(dice: Dice, language: str) -> Grammar:
    grammar: Grammar = {}
    for rule in language.replace("\n  |", " |").strip().splitlines():
        name, _, right = rule.partition(":")
        grammar[name] = [
            option.replace("?", "").split()
            for option in right.split(" |")
            if "?" not in option or dice.chance(0.6)
        ]
    reached = [next(iter(grammar))]
    for name in reached:
        used = dict.fromkeys(word for option in grammar[name] for word in option)
        reached += [word for word in used if word in grammar and word not in reached]
    return {name: options for name, options in grammar.items() if name in reached}


def _derive(dice: Dice, grammar: Grammar, symbol: str, depth: int) -> list[str]:
    if symbol not in grammar:
        return [symbol]
    options = grammar[symbol]
    option = dice.pick(options) if depth > 0 and dice.chance(0.8) else options[0]
    parts = option[:-2] if "%prec" in option else option
    return [word for part in parts for word in _derive(dice, grammar, part, depth - 1)]
