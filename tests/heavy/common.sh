# shellcheck shell=bash
# What the heavy checks share: a scratch folder, fixture repositories and assertions.

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
if [[ -n ${SCRATCH:-} ]]; then
  scratch=$(realpath "$SCRATCH")
else
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
fi
log=$scratch/log
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_NAME=Test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.com

# copy_project FOLDER: the work tree without what git ignores.
copy_project() {
  mkdir -p "$1"
  git -C "$project" ls-files -z --cached --others --exclude-standard | tar -C "$project" --null -T - -c | tar -C "$1" -x
}

# new_repository FOLDER: `main`, then `clean` on top of it, then `leaky`, which adds a token.
new_repository() {
  rm -rf "$1"
  git init --quiet --initial-branch=main "$1"
  commit "$1" main README.md 'A project.'
  commit "$1" clean notes.txt 'Nothing to see.'
  commit "$1" leaky settings.txt "token = glpat-$(head -c 60 /dev/urandom | base64 -w0 | tr -d '+/' | cut -c1-20)"
}

commit() {
  git -C "$1" checkout --quiet -B "$2"
  echo "$4" >"$1/$3"
  git -C "$1" add "$3"
  git -C "$1" commit --quiet --message "chore: add $3"
}

# push_event REPOSITORY BRANCH: the payload for moving `main` to BRANCH.
push_event() {
  printf '{"ref": "refs/heads/main", "before": "%s", "after": "%s", "repository": {"default_branch": "main"}}\n' \
    "$(git -C "$1" rev-parse main)" "$(git -C "$1" rev-parse "$2")"
}

# expect NAME STATUS COMMAND...: runs COMMAND and keeps its output for `shows` and `lacks`.
expect() {
  local name=$1 wanted=$2 status=0
  shift 2
  echo "- $name"
  "$@" >"$log" 2>&1 || status=$?
  [[ $status == "$wanted" ]] || fail "exit code $status, expected $wanted"
}

shows() { grep -qF -- "$1" "$log" || fail "the output lacks: $1"; }
lacks() { ! grep -qF -- "$1" "$log" || fail "the output holds: $1"; }

fail() {
  cat "$log" >&2
  echo "FAILED: $1" >&2
  exit 1
}
