"""A seeded share of the mutants. `python -m diff.trial` runs them all."""

import random

import pytest

from diff import trial

KNOWN_MISSES = {
    "text_preparation: three slips at [[48], [62], [27]]": "a recording's vocabulary is fixed, whatever min_word_count",
}


@pytest.mark.parametrize("group", ["one slip", *trial.SEVERAL.values(), "evaluation", trial.TRUNCATED])
def test_slips_are_named_at_their_line_and_what_is_not_reached_is_none(group):
    judged = trial.reports([case for case in trial.share_of(trial.all_cases(), 4) if case.group == group])
    wrong = {case.name: trial.summary(case, result) for case, result in judged if not trial.is_right(case, result)}
    assert [summary for name, summary in wrong.items() if name not in KNOWN_MISSES] == []


@pytest.mark.parametrize("target", trial.TARGETS, ids=lambda target: target.replace("\\", "/").rpartition("/")[2])
def test_a_harmless_rewrite_raises_nothing(target):
    """It also shows that the listing's stored blueprint is what the recorder would make today."""
    case = random.Random(target.rpartition("scripts")[2]).choice(trial.harmless_cases(target))
    [(_, result)] = trial.reports([case])
    assert (result["verdict"], result["differences"]) == ("same", []), trial.summary(case, result)
