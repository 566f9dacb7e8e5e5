"""Runs each cell once, and writes the table of results to reports/matrix.md."""

import functools

import helpers
import pytest

from matrix.cells import Cell

rows = {}


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """train(cell, device) gives the run's folder and what it printed."""

    @functools.cache
    def run(cell, device):
        folder = tmp_path_factory.mktemp("cell")
        options = [*cell.options(), *needed(cell.listing, device), f"--device={device}", f"--out={folder}"]
        return folder, helpers.succeeded(helpers.tlbook("run", cell.listing_id, *options, cwd=folder))

    def needed(listing, device):
        if not listing.needs:
            return []
        return [f"--set={listing.needs['parameter']}={run(Cell(listing.needs['listing']), device)[0]}"]

    run.needed = needed
    return run


def pytest_runtest_logreport(report):
    if "test_it_learns" in report.nodeid and (report.when == "call" or not report.passed):
        result = dict(report.user_properties).get("result")
        metrics = ", ".join(f"{name} {value:.4g}" for name, value in result["metrics"].items()) if result else ""
        figures = [result["steps"], f"{result['seconds']:.1f}"] if result else ["", ""]
        cell, _, device = report.nodeid.partition("[")[2].removesuffix("]").rpartition("-")
        rows[report.nodeid] = [cell, device, report.outcome, *figures, metrics]


def pytest_terminal_summary(terminalreporter, config):
    if rows:
        shard = config.getoption("--shard").replace("/", "-of-")
        path = config.rootpath / "reports" / ("matrix.md" if shard == "1-of-1" else f"matrix-{shard}.md")
        table = [["listing", "device", "outcome", "steps", "training seconds", "metrics"], ["---"] * 6]
        table += sorted(rows.values())
        helpers.write(path, "".join(f"| {' | '.join(map(str, row))} |\n" for row in table))
        terminalreporter.write_line(f"The matrix's results are in {path}")
