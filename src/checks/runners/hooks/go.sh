# shellcheck shell=sh disable=SC2154
# Stands in front of `go`. Banister defines `report`, `binary`, `packages` and the function `flags`. Lists have one word a line.
if [ "${1-}" = test ]; then
  set -f
  IFS='
'
  # The command may test several modules, and a package of another one would be an error.
  chosen=
  case " $* " in *'./...'*) chosen=${packages:+$(go list -e -find ./... 2>/dev/null | grep -Fx -e "$packages")} ;; esac
  pending=$(flags)
  # Go takes `-o` with one package only.
  patterns=$(printf '%s\n' "$@" | grep -e '/' -e '^\.$' -e '^-o$' -e '^-o=' -e '^-c$')
  case $binary:$patterns:$chosen in
    ?*:: | ?*:.: | ?*:./...:?*) pending="$pending$IFS-o=$binary" ;;
  esac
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
