#!/bin/sh
# Installs a package into a folder, with its programs in that folder's bin. Both runtimes use it.
set -eu
registry=$1 folder=$2 name=$3 version=$4

case $registry in
npm)
  # npm 12 skips install scripts and refuses git and URL dependencies, which leaves some agents half installed.
  # These are variables because an older npm passes over those that it does not know.
  export npm_config_dangerously_allow_all_scripts=true npm_config_allow_git=all npm_config_allow_remote=all
  npm install --global --prefix "$folder" --ignore-scripts=false --no-audit --no-fund --no-update-notifier \
    -- "$name@$version"
  ;;
pypi)
  # A venv links to the Python that made it, and the `python3` on the PATH may go with the sandbox.
  "$(python3 -Ic 'import os, sys; print(os.path.realpath(sys.executable))')" -m venv "$folder/venv"
  "$folder/venv/bin/python" -m pip install --disable-pip-version-check --no-input -- "$name==$version"
  # The venv's own python and pip stay off the PATH: the agent's commands are to get the machine's.
  mkdir "$folder/bin"
  for program in "$folder"/venv/bin/*; do
    case ${program##*/} in python* | pip | pip3* | [Aa]ctivate*) ;; *) ln -s "$program" "$folder/bin/" ;; esac
  done
  ;;
go)
  GOBIN="$folder/bin" GOTOOLCHAIN=auto go install -- "$name@$version"
  ;;
esac
