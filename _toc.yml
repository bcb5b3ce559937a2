format: jb-book
root: book/index
parts:
  - caption: Start
    chapters:
      - file: book/01-tour
  - caption: The top-down model
    chapters:
      - file: book/06-decoder-and-rgm
  - caption: PAGNet
    chapters:
      - file: book/11-corrected-attention
      - file: book/12-box-search
      - file: book/13-mil-and-alternation
  - caption: Beyond the papers
    chapters:
      - file: book/14-aligned
  - caption: Reference
    chapters:
      - file: book/reference/api
      - file: book/reference/cli
      - file: book/reference/training
      - file: book/reference/metrics
      - file: book/reference/departures
      - file: book/reference/results
