# shellcheck shell=sh disable=SC2086 # Words are split at line breaks on purpose.
# Stands in front of `cargo`. Banister defines `is_test`, and `options` and `filters`, which print one word a line.
case ${1-} in +*) subcommand=${2-} ;; *) subcommand=${1-} ;; esac
if is_test "$subcommand"; then
  set -f
  IFS='
'
  pending=$(options)
  filters=$(filters)
  separator=${filters:+--}
  for argument; do
    shift
    case $argument in
      # These would hide the tests' names.
      -q | --quiet) ;;
      # Cargo refuses an option that is given twice.
      --no-fail-fast | --fail-fast) case $pending in *fail-fast*) ;; *) set -- "$@" "$argument" ;; esac ;;
      --) set -- "$@" $pending -- && pending='' separator='' ;;
      *) set -- "$@" "$argument" ;;
    esac
  done
  set -- "$@" $pending $separator $filters
fi
