# Without Banister, each says so and passes. `verbose` shows warnings, which pre-commit hides when a hook passes.
- id: banister-pre-commit
  name: banister (staged changes)
  entry: |-
    sh -c 'for bin in ~/.local/bin/banister; do if [ -x "$bin" ]; then banister() { "$bin" "$@"; }; break; fi; done; if command -v banister >/dev/null 2>&1; then banister git-hook pre-commit "$@"; else echo "Banister guards this project, but the banister command is not on the PATH, so this was not checked. Install it with cargo install --locked --path . in a clone of Banister, or from its releases." >&2; fi' --
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: banister-commit-msg
  name: banister (commit message)
  entry: |-
    sh -c 'for bin in ~/.local/bin/banister; do if [ -x "$bin" ]; then banister() { "$bin" "$@"; }; break; fi; done; if command -v banister >/dev/null 2>&1; then banister git-hook commit-msg "$@"; else echo "Banister guards this project, but the banister command is not on the PATH, so this was not checked. Install it with cargo install --locked --path . in a clone of Banister, or from its releases." >&2; fi' --
  language: system
  stages: [commit-msg]
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: banister-pre-push
  name: banister (push)
  entry: |-
    sh -c 'for bin in ~/.local/bin/banister; do if [ -x "$bin" ]; then banister() { "$bin" "$@"; }; break; fi; done; if command -v banister >/dev/null 2>&1; then banister git-hook pre-push "$@"; else echo "Banister guards this project, but the banister command is not on the PATH, so this was not checked. Install it with cargo install --locked --path . in a clone of Banister, or from its releases." >&2; fi' --
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0
