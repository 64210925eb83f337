# From this folder: micromamba create -f environment.yml, activate isalab, and run `isalab lab`.
name: isalab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9
  - bokeh>=3.8,<4
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - numba>=0.61
  - numpy>=2
  - pandas>=2.2
  - sympy>=1.13
  - pip
  # pip brings the rest of pyproject.toml's list, such as a newer pycparser than conda-forge has.
  - pip:
      - --editable .
