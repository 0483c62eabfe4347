- id: dryfit
  name: dryfit
  description: Fails on the errors that the last commit did not have, dependents included. Needs dryfit on PATH.
  entry: dryfit check --since HEAD --time-limit 600
  language: system
  pass_filenames: false
  # A commit that only deletes files can break others too.
  always_run: true
  stages: [pre-commit]
