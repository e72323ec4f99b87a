# shellcheck shell=sh
# The earlier hook may go by its own name and look beside itself, so it runs in a likeness of this folder.
[ -x "$0.before-banister" ] || exit 0
hooks=$(CDPATH='' cd "$(dirname "$0")" && pwd -P) && likeness=$(mktemp -d "$hooks.XXXXXX") || exit
trap 'rm -rf "$likeness"' EXIT
trap 'exit 1' HUP INT TERM
echo '*' >"$likeness/.gitignore"
for file in "$hooks"/* "$hooks"/.[!.]*; do
  name=${file##*/}
  if [ -x "$file.before-banister" ]; then
    cp -Pp "$file.before-banister" "$likeness/$name"
  elif [ -e "$file" ] && [ "$name" != .gitignore ]; then
    ln -s "$file" "$likeness/$name"
  fi
done
"$likeness/${0##*/}" "$@"
