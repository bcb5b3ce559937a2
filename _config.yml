title: Weakly Supervised Grounded Image Captioning
author: The wsgic maintainers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build, "**.ipynb_checkpoints"]

execute:
  execute_notebooks: force  # the cache would not notice an edit to wsgic_lib
  timeout: 1200

repository:
  url: https://github.com/YOUR_ACCOUNT/wsgic  # a placeholder: set it here, then run `make address`
  branch: main
launch_buttons:
  colab_url: https://colab.research.google.com

parse:
  myst_enable_extensions: [dollarmath]

sphinx:
  recursive_update: true
  config:
    nb_execution_raise_on_error: true
    nb_merge_streams: true
    nb_ipywidgets_js: {}  # widgets need a kernel, so the site shows none
    nb_render_markdown_format: myst
    myst_heading_anchors: 2
    mathjax_path: equations.js  # in _static/, with KaTeX
    html_context: {default_mode: auto}  # or the theme logs an error on every page
    html_title: Grounded captioning
    # Jupyter Book's own list, less sphinx_thebe, which we do not use and whose script fails on every page.
    extensions: [sphinx_togglebutton, sphinx_copybutton, myst_nb, jupyter_book, sphinx_comments, sphinx_external_toc,
                 sphinx_design, sphinx_book_theme]
