"""Tuning for the Loongson 3A: each technique alone and all together, on the old core and the new.

builds     the techniques and their programs
runs       measuring them
tables     gains, and their causes
evidence   our figure for each claim
findings   the sentences
"""

from isalab.studies.bench import Bench
from isalab.studies.papers.loongson_tuning import builds, evidence, findings, runs, tables
from isalab.studies.report.claims import load_paper
from isalab.studies.report.parts import Results


def run(bench: Bench) -> Results:
    claimed = {test.technique for test in evidence.TESTS.values()}
    pairs = tables.with_gains(runs.measure(bench, builds.trials(bench), varied=claimed))
    behind = dict(evidence.behind_claims(pairs, are_own=bool(bench.own)))
    figures, claims = evidence.evidence(behind), load_paper("loongson-tuning").claims
    sentences = [
        *findings.on_gains(pairs),
        *findings.on_library(pairs),
        *findings.on_outputs(pairs),
    ]
    for key, rows in behind.items():
        values = runs.nominal(figures[figures["claim"] == key])["value"]
        if why := findings.on_difference(key, claims[key], rows, values):
            sentences.append(why)
    return Results(figures, sentences, tables.parts(pairs))
