import json
import subprocess
import sys
import threading

import helpers
import nbformat
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tlbook import current
from tlbook.book import catalog
from tlbook.messages import TlbookError


@pytest.fixture
def cluster(tf):
    from tlbook.lessons.cluster import addresses

    return addresses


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


def listening(port):
    own = psutil.Process().net_connections()
    return [one.laddr.ip for one in own if one.status == psutil.CONN_LISTEN and one.laddr.port == port]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems cannot move an open port")
def test_every_server_listens_on_its_own_address_alone(tf, cluster):
    from tensorflow.python.training.server_lib import Server

    for own, server in [
        ("127.0.0.1", tf.train.Server.create_local_server()),
        ("127.0.0.1", tf.distribute.Server({"ps": [":0"]})),
        ("127.0.0.1", Server({"ps": ["LOCALHOST:0"]})),
        ("127.0.0.2", tf.train.Server({"ps": ["127.0.0.2:0"]})),
    ]:
        port = int(server.target.rpartition(":")[2])
        assert listening(port) == [own]
        assert not cluster.answers(f"127.0.0.3:{port}")
        assert tf.Session(f"grpc://{own}:{port}").run(tf.constant(3)) == 3


def test_other_tasks_get_every_setting(monkeypatch):
    from tlbook.cli import main
    from tlbook.runner import script

    chosen, given = current.Settings("sample", "cpu", 3, 4, 0.5, trace=True, speed_ups=False, is_recording=True), []
    monkeypatch.setattr(script, "run", lambda code, listing, settings, *rest: given.append(settings))
    main(chosen.child_command("ch09/parameter_server")[3:], standalone_mode=False)
    assert given == [chosen]
    assert all(value != getattr(current.Settings(), name) for name, value in vars(chosen).items())  # none is untried


@pytest.fixture
def workers(tf, cluster):
    """The sessions of a chief and of another worker, with their parameter server in this process."""
    from tlbook.lessons import cluster as tasks

    hosts = dict(zip(tasks.JOBS, cluster.local_addresses(1, 2), strict=True))
    servers = [tf.train.Server(hosts, job, index) for job, index in [("worker", 0), ("worker", 1), ("ps", 0)]]
    with tf.device("/job:ps/task:0"):
        weight = tf.get_variable("weight", initializer=0)
        epochs = tasks.WorkerEpochs(1, 2, n_epoch=1)
    sessions = [tasks.open_session(server, hosts) for server in servers[:2]]
    for index, sess in enumerate(sessions):
        tasks.prepare_variables(sess, is_chief=index == 0)
    return *sessions, weight, epochs


@pytest.mark.parametrize("kind", ["AbortedError", "UnavailableError"])
def test_a_failed_request_is_tried_again_but_not_for_ever(tf, workers, monkeypatch, capsys, kind):
    from tlbook.lessons.cluster import session

    def fail(*args):
        raise getattr(tf.errors, kind)(None, None, "The same RunGraph (Worker) request was received twice.")

    chief, _, weight, _ = workers
    step = weight.assign_add(1)
    assert chief.run(step) == 1
    chief.link.run = fail
    assert chief.run(step) == 2
    assert kind in capsys.readouterr().out
    with pytest.raises(tf.errors.InvalidArgumentError):  # the script's own errors are not retried
        chief.run(tf.placeholder(tf.int32) + 1)

    monkeypatch.setattr(session, "PATIENCE_SECONDS", 1)
    never = threading.Event()
    for broken in (fail, lambda *args: never.wait()):
        monkeypatch.setattr(tf.Session, "run", broken)
        with pytest.raises(TlbookError, match="same --out"):
            chief.run(step)
    never.set()


def test_no_worker_changes_the_weights_after_the_chiefs_wait(workers):
    from tlbook.lessons.checkpoints import Checkpoint

    chief, other, weight, epochs = workers
    step = weight.assign_add(1)
    next(epochs.remaining(other))
    other.run(step)
    current.run.observed.limit_reached = True
    epochs.wait_for_all(chief, weight, Checkpoint(chief))
    with pytest.raises(SystemExit):
        other.run(step)
    assert chief.run([weight, weight * 5]) == [1, 5]


def test_training_outlives_its_parameter_server(tmp_path):
    code = catalog.find("ch09/parameter_server").path.read_text(encoding="utf-8")
    crash = """    losses.append(loss)
    if is_chief and len(losses) == 150:
        sess.take_copy()
        tasks.processes.children[0].process.kill()
"""
    script = helpers.write(tmp_path / "crash.py", code.replace("    losses.append(loss)\n", crash))
    checks = "if is_chief: assert sess.rollbacks == 1 and step >= n_steps and np.mean(losses[150:155]) < 1.2\n"
    script.write_text(script.read_text(encoding="utf-8") + checks, encoding="utf-8")
    options = ["--data=sample", "--set=n_units=50", "--set=learning_rate=0.003", "--set=n_steps=800"]
    assert "chief's copy" in helpers.succeeded(helpers.tlbook("run", script, *options, cwd=tmp_path))


@pytest.mark.notebook
@pytest.mark.parametrize("listing", ["ch09/parameter_server", "appendix/click_model_distributed"])
def test_a_notebook_joins_and_builds_twice_and_all_workers_train_the_new_network(listing, tmp_path):
    notebook = nbformat.read(catalog.find(listing).notebook, as_version=4)
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    cells = [cell.replace("tlbook.setup(", "tlbook.setup(max_steps=60, ") for cell in cells]
    at = next(index for index, cell in enumerate(cells) if "= tf.train.Server(" in cell)
    join, network, session = cells[at : at + 3]
    edited = network.replace("tf.nn.relu", "tf.nn.tanh")
    is_shared = """
        import time
        while sess.run(global_step) < 5:
            time.sleep(0.1)
        assert sess.run(net.all_params[-1]).any()  # a bias, which began at zero
        """
    again = [join, join, network, session, edited, session, is_shared]
    helpers.execute(helpers.notebook_of(*cells[:at], *again, *cells[at + 3 :]), tmp_path)
    [log] = tmp_path.glob("runs/*/tasks/worker-1/log.txt")
    assert "tanh" in log.read_text(encoding="utf-8")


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
