#!/bin/sh
# Ends a command whose worker has been killed. The worker writes the command's id, and keeps
# the pipe open for as long as it lives. It kills this script once it has cleaned up by itself.
folder=$1
read -r leader || exit
read -r _

# Each process is stopped as it is found, so that none forks or loses its parent meanwhile.
found=' '
more=yes
while [ -n "$more" ]; do
  more=
  for stat in /proc/[0-9]*/stat; do
    read -r line <"$stat" || continue
    id=${line%% *}
    # After the name in brackets: state, parent, group, session.
    # shellcheck disable=SC2086
    set -- ${line##*) }
    case $found in
      *" $id "*) continue ;;
      *" $2 "*) ;;
      *) [ "$id" = "$leader" ] || [ "$4" = "$leader" ] || continue ;;
    esac
    kill -s STOP "$id"
    found="$found$id "
    more=yes
  done
done
# shellcheck disable=SC2086
kill -s KILL "$leader" $found
rm -rf -- "$folder"
