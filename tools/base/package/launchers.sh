#!/bin/bash
# Replaces each of the package's programs with a script that restores the image's PATH and starts it on its own runtime.
set -euo pipefail
shopt -s nullglob
kit=/opt/agent/kit
package=/opt/agent/package
python=$package/venv/bin/python
[ -e $python ] || python=$kit/python/bin/python3
mkdir -p $package/{bin,libexec}

for program in $package/bin/*; do
  target=$(realpath "$program")
  # pip leaves a __pycache__ beside scripts that end in .py.
  [ -f "$target" ] || continue
  LC_ALL=C read -r -n 200 first <"$target" || true
  case $first in
  '#!'*node*) runtime="$kit/bin/node $(sed -E 's/.*node(js)?|\r//g' <<<"$first")" ;;
  # -I: the image's PYTHONPATH and PYTHONHOME are meant for the task's Python.
  '#!'*python*) runtime="$python -I" ;;
  '#!'*sh*) runtime=$kit/bin/bash ;;
  *) runtime= ;;
  esac
  # Some agents put their own folder on their commands' PATH, and a venv's would bring its Python along.
  if [[ $target == "$program" || ($target == $package/venv/bin/* && -n $runtime) ]]; then
    ln "$target" $package/libexec/
    target=$package/libexec/${target##*/}
  fi
  rm "$program"
  printf '#!%s\n. %s\nexec %s %q "$@"\n' $kit/bin/bash $kit/leave.sh "$runtime" "$target" >"$program"
  chmod +x "$program"
done

# For the adapter, whatever Node the image has.
[ -e $package/bin/node ] || ln -s $kit/bin/node $package/bin/
