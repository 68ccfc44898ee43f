#!/bin/bash
# Replaces each of the package's programs with a script that restores the image's PATH and starts it on its own runtime.
set -euo pipefail
shopt -s nullglob
kit=/opt/agent/kit
package=/opt/agent/package
mkdir -p $package/{bin,libexec}

for program in $package/bin/*; do
  target=$(realpath "$program")
  if [ -L "$program" ]; then rm "$program"; else mv "$program" $package/libexec/ && target=$package/libexec/${program##*/}; fi
  LC_ALL=C read -r -n 200 first <"$target" || true
  case $first in
  '#!'*node*) runtime="$kit/bin/node${first##*node}" ;;
  # -I: the image's PYTHONPATH and PYTHONHOME are meant for the task's Python.
  '#!'*python*) if [ -d $package/venv ]; then runtime="$package/venv/bin/python -I"; else runtime="$kit/python/bin/python3 -I"; fi ;;
  '#!'*sh*) runtime=$kit/bin/bash ;;
  *) runtime= ;;
  esac
  printf '#!%s\n. %s\nexec %s %q "$@"\n' $kit/bin/bash $kit/leave.sh "${runtime%$'\r'}" "$target" >"$program"
  chmod +x "$program"
done

# For the adapter, whatever Node the image has.
[ -e $package/bin/node ] || ln -s $kit/bin/node $package/bin/
