#!/bin/sh
# Succeeds when the package in a folder starts: by its own check, or else when a program of its answers a common flag.
folder=$1 check=$2
if [ -n "$check" ]; then
  (eval "$check") && exit
  echo "The package is installed, but does not start: \"$check\" ended with status $?."
  exit 1
fi

for flag in --version --help; do
  for program in "$folder"/bin/*; do
    [ "${program##*/}" != node ] || continue
    answer=$("$program" $flag 2>&1) && exit
    printf '%s\n' "$answer"
    # A program that refuses the flag has started too.
    printf '%s' "$answer" | grep -qi -e "$flag" -e '^ *usage' && exit
  done
done
echo 'The package is installed, but no program of it answers --version or --help.'
echo 'If it starts some other way, give that command as "check" in the "package" of its tool.json.'
exit 1
