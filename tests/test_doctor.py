import os
import sys

import helpers
import pytest


def problems(process):
    return [line for line in process.stdout.splitlines() if line.startswith("[PROBLEM]")]


def test_a_sound_install_has_no_problem(tmp_path):
    process = helpers.tlbook("doctor", cwd=tmp_path)
    assert "tensorlayer 1.8.3" in helpers.succeeded(process) and "TensorFlow starts" in process.stdout


def test_another_tensorlayer_is_named_by_doctor_and_by_run(tmp_path):
    helpers.write(tmp_path / "site/tensorlayer-2.2.5.dist-info/METADATA", "Name: tensorlayer\nVersion: 2.2.5\n")
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": str(tmp_path / "site")}}
    doctor, run = helpers.tlbook("doctor", **options), helpers.tlbook("run", "ch01/placeholders", **options)
    assert (doctor.returncode, run.returncode) == (1, 2)
    for said in (problems(doctor)[0], run.stderr):
        assert "2.2.5" in said and 'pip install "tensorlayer==1.8.3"' in said


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for the driver is a shell script")
@pytest.mark.parametrize(("visible", "advice"), [("99", "tensorflow[and-cuda]"), ("-1", "Unset")])
def test_a_card_that_tensorflow_does_not_see_and_damaged_data(visible, advice, tmp_path):
    helpers.write(tmp_path / "bin/nvidia-smi", "#!/bin/sh\necho GeForce 1080\n").chmod(0o755)
    helpers.write(tmp_path / "downloads/mnist/t10k-labels-idx1-ubyte.gz", "<html>")
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": visible}
    process = helpers.tlbook("doctor", cwd=tmp_path, env=env)
    card, data = problems(process)
    assert process.returncode == 1
    assert "GeForce 1080" in card and advice in card
    assert "t10k-labels" in data and "tlbook data fetch mnist" in data
