# Each needs `banister` on PATH. `verbose` shows warnings, which pre-commit hides when a hook passes.
- id: banister-pre-commit
  name: banister (staged changes)
  entry: banister git-hook pre-commit
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: banister-commit-msg
  name: banister (commit message)
  entry: banister git-hook commit-msg
  language: system
  stages: [commit-msg]
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: banister-pre-push
  name: banister (push)
  entry: banister git-hook pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0
