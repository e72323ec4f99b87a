# shellcheck shell=sh
# Ends the processes of one check. It runs beside Banister, so it still acts if Banister is killed.
#
# $1 names a variable that the check's processes inherit. Standard input gives their process group,
# then `ended` if the command ended by itself. Any other end of the input means that it must be stopped.
trap '' INT TERM HUP
read -r group || exit 0
read -r how

session_of() {
  read -r stat <"/proc/$1/stat" || return
  # shellcheck disable=SC2086
  set -- ${stat##*) }
  session=$4
}

# Those that left the group, as under coreutils' `timeout`.
strays() {
  if [ -r "/proc/$$/environ" ]; then
    session_of $$
    ours=$session
    # shellcheck disable=SC2013 # These paths hold no space.
    for file in $(grep -ls "$1=" /proc/[0-9]*/environ); do
      id=${file#/proc/}
      id=${id%/environ}
      # A build daemon starts a session of its own, and is worth keeping after a run that ended.
      if [ "$how" != ended ] || { session_of "$id" && [ "$session" = "$ours" ]; }; then echo "$id"; fi
    done
  elif [ "$how" != ended ]; then
    ps -A -E -ww -o pid= -o command= | awk -v mark="$1" 'index($0, mark "=") { print $1 }'
  fi
}

# shellcheck disable=SC2086 # One word for each process.
signal() {
  found=$(strays "$2")
  kill -s "$1" -- "-$group" || [ -n "$found" ] || return
  [ -z "$found" ] || kill -s "$1" $found
  return 0
}

# `kill` also counts a process that has ended, until its new parent gets round to it.
is_any_left() {
  if [ -r "/proc/$$/stat" ]; then
    grep -qs ") [^Z] [0-9]* $group " /proc/[0-9]*/stat || [ -n "$(strays "$1")" ]
  else
    signal 0 "$1"
  fi
}

signal TERM "$1" || exit 0
for pause in 0.01 0.04 0.1 0.15 0.2; do
  is_any_left "$1" || break
  sleep "$pause"
done
signal KILL "$1"
