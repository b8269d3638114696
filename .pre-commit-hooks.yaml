- id: kg-check
  name: knowledge-graph
  description: Check the staged change for broken rules, undone fixes and forgotten files.
  entry: kg check --staged
  language: python
  # The names tell `--all-files` from a commit.
  require_serial: true
  always_run: true
  # Advice does not fail the commit, and pre-commit hides the output of a hook that passes.
  verbose: true
  stages: [pre-commit]
- id: kg-lint
  name: knowledge-graph lint
  description: Check nodes and notes for dead links, stale rules, secrets and costly imports.
  entry: kg lint
  language: python
  pass_filenames: false
  # A change to any code can make a rule stale.
  always_run: true
  stages: [pre-commit]
