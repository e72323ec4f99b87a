# shellcheck shell=sh disable=SC2154
# Stands in front of `go`. Banister defines `report`, and `flags` and `packages`, which print one word a line.
if [ "${1-}" = test ]; then
  set -f
  IFS='
'
  chosen=$(packages | while read -r package; do
    case $package/ in "$PWD"/*) printf '%s\n' "$package" ;; esac
  done)
  pending=$(flags)
  for argument; do
    shift
    # shellcheck disable=SC2086 # The words are split at line breaks on purpose.
    case $argument in
      ./...) set -- "$@" ${chosen:-./...} ;;
      # What follows is the test binary's.
      -args | --args) set -- "$@" $pending "$argument" && pending= ;;
      *) set -- "$@" "$argument" ;;
    esac
  done
  # shellcheck disable=SC2086
  { go "$@" $pending; echo $? >"$report.$$"; } | tee "$report-$$"
  read -r status <"$report.$$"
  exit "${status:-1}"
fi
