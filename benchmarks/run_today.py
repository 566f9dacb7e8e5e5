"""`tlbook run`, with the files in ./data/mnist taken for MNIST, as the 2018 stack takes them."""

import sys
from pathlib import Path

from tlbook import datasets
from tlbook.cli import main
from tlbook.datasets import manifest

stand_ins = [Path("data/mnist", file.name).absolute() for file in manifest.find("mnist").files]
files = datasets.files
vars(datasets).update(files=lambda name, *places: stand_ins if name == "mnist" else files(name, *places))
main(["run", *sys.argv[1:]])
