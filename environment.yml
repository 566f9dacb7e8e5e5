# From this folder: conda env create -f environment.yml && conda activate tlbook && jupyter lab chapters
name: tlbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - -c constraints.txt
      - -e .[jupyter]
