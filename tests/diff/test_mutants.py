"""A seeded share of the mutants. `python -m diff.trial` runs them all."""

import random

import pytest

from diff import trial


def test_slips_are_named_at_their_line():
    """Two of each kind, so that no kind goes untried."""
    cases = [case for target in trial.TARGETS for case in trial.slip_cases(target)]
    random.Random(0).shuffle(cases)
    kinds = {case.kind for case in cases}
    share = [case for kind in sorted(kinds) for case in [case for case in cases if case.kind == kind][:2]]
    wrong = [trial.summary(*pair) for pair in trial.reports(share) if not trial.is_right(*pair)]
    assert len(kinds) == 10
    assert len(wrong) <= 0.05 * len(share), wrong


@pytest.mark.parametrize("target", trial.TARGETS, ids=lambda target: target.replace("\\", "/").rpartition("/")[2])
def test_a_harmless_rewrite_raises_nothing(target):
    """It also shows that the listing's stored blueprint is what the recorder would make today."""
    case = random.Random(target.rpartition("scripts")[2]).choice(trial.harmless_cases(target))
    [(_, result)] = trial.reports([case])
    assert (result["verdict"], result["differences"]) == ("same", []), trial.summary(case, result)
