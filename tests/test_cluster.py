import json
import socket
import subprocess
import sys

import helpers
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tlbook.messages import TlbookError


@pytest.fixture
def cluster(tf):
    from tlbook.lessons import cluster

    return cluster


def test_a_setting_as_people_type_it(cluster):
    for typed in ["ps=a:1 worker=b:2,c:3", "PS = a:1; Worker = b:2, c:3", "worker=b:2 worker=c:3\nps=a:1"]:
        assert cluster.parse(typed) == {"ps": ["a:1"], "worker": ["b:2", "c:3"]}
    for typed in ["a:1", "ps=a:1", "ps=a worker=b:2", "ps=a:1 worker=a:1", "ps=a:1 worker=b:99999"]:
        with pytest.raises(TlbookError, match="HOST:PORT"):
            cluster.parse(typed)

    @given(st.lists(st.sampled_from(["ps", "worker", "=", " ", ",", ":", "a", "1", "²"])).map("".join))
    def any_text_is_read_or_refused(typed):
        try:
            assert all(cluster.parse(typed)[job] for job in cluster.JOBS)
        except TlbookError as error:
            assert error.key == "cluster.bad_setting"

    any_text_is_read_or_refused()


@pytest.mark.skipif(sys.platform != "linux", reason="reads a Linux socket option")
def test_a_local_cluster_listens_on_loopback_alone(tf, cluster):
    [[address]] = cluster.local_addresses(1)
    server = tf.train.Server({"ps": [address]})
    [found] = [one for one in psutil.Process().net_connections() if f":{one.laddr.port}" in address and not one.raddr]
    with socket.fromfd(found.fd, found.family, found.type) as listener:
        assert listener.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16).rstrip(b"\0") == b"lo"
    assert tf.Session(server.target).run(tf.constant(3)) == 3


def test_tasks_started_by_hand_train_together_and_resume(cluster, tmp_path):
    [server], [chief, other] = cluster.local_addresses(1, 2)
    command = ["run", "ch09/parameter_server", "--quick", f"--set=cluster=ps={server} worker={chief},{other}"]
    tasks = [
        subprocess.Popen(
            [sys.executable, "-m", "tlbook", *command, f"--set=task={task}", "--max-steps=50", f"--out={task[:-2]}"],
            env=helpers.ENVIRONMENT,
        )
        for task in ("ps:0", "worker:1")
    ]
    try:
        helpers.succeeded(helpers.tlbook(*command, "--max-steps=50", "--out=chief", cwd=tmp_path))
        assert tasks[1].wait(120) == 0
    finally:
        for task in tasks:
            task.kill()
    assert json.loads((tmp_path / "worker/result.json").read_text())["steps"] == 50
    options = ["--set=n_workers=1", "--max-steps=1", "--out=chief"]
    assert "Resum" in helpers.succeeded(helpers.tlbook(*command[:3], *options, cwd=tmp_path))
    assert helpers.result_in(tmp_path / "chief")["metrics"]["test_accuracy"] > 0.6
