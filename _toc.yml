format: jb-book
root: book/index
parts:
  - caption: Start
    chapters:
      - file: book/01-tour
      - file: book/02-data
      - file: book/03-scoring
  - caption: The top-down model
    chapters:
      - file: book/04-relation-labels
      - file: book/05-encoder
      - file: book/06-decoder-and-rgm
      - file: book/07-map-to-box
      - file: book/08-training-and-search
      - file: book/09-self-critical
      - file: book/10-ablations
  - caption: PAGNet
    chapters:
      - file: book/11-corrected-attention
      - file: book/12-box-search
      - file: book/13-mil-and-alternation
  - caption: Beyond the papers
    chapters:
      - file: book/14-aligned
      - file: book/15-comparison
      - file: book/16-your-data
  - caption: Reference
    chapters:
      - file: book/reference/notation
      - file: book/reference/glossary
      - file: book/reference/api
      - file: book/reference/cli
      - file: book/reference/data
      - file: book/reference/training
      - file: book/reference/metrics
      - file: book/reference/departures
      - file: book/reference/results
      - file: book/reference/speed
      - file: book/reference/instructors
      - file: book/reference/architecture
      - file: book/reference/bibliography
