# For conda users: `conda env create` in this folder. The Python packages are listed once, in pyproject.toml.
name: wsgic
channels:
  - conda-forge
dependencies:
  - python=3.15
  - openjdk=17  # for METEOR
  - pip
  - pip:
      - --editable .[book,course,dev]
