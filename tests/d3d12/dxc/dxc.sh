#!/bin/sh
# Runs the dxc.exe that lies beside this. install_dxc in scripts/setup.sh puts them there.
here=$(dirname "$0")
export WINEPREFIX="$here/wine" WINEDEBUG=-all
# Wine's services would hold the build's pipes open for as long as they run, so messages go through a file.
log=$(mktemp)
wine "$here/dxc.exe" "$@" </dev/null >"$log" 2>&1
status=$?
cat "$log" >&2
rm "$log"
exit $status
