#!/bin/bash
# Fills /opt/agent/kit from the image that it runs in.
set -euo pipefail
kit=/opt/agent/kit
mkdir -p $kit/{bin,lib,shell,adapter,python/bin,python/lib}

stdlib=$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
cp -aL "$stdlib" $kit/python/lib/
rm -rf $kit/python/lib/*/{config-*,test,EXTERNALLY-MANAGED,sitecustomize.py}
cp -L /usr/bin/python3 $kit/python/bin/

programs=$(type -P node bash setpriv time rg)
cp -L $programs $kit/bin/
cp -L "$(patchelf --print-interpreter /bin/bash)" $kit/lib/ld.so
# Of the originals, since a program may find its libraries by its own place.
ldd $(realpath $programs) | awk '$2 == "=>" && $1 !~ /\// { print $3 }' | sort -u | xargs cp -Ln -t $kit/lib
# What prebuilt add-ons and wheels count on, and may load only as they run.
ldconfig -p | awk '$1 ~ /^lib(anl|dl|gcc_s|m|pthread|resolv|rt|stdc\+\+|util|z)\.so\./ { print $NF }' | xargs cp -Ln -t $kit/lib
/usr/local/libexec/relocate.sh $kit

cp /bin/busybox $kit/bin/
for applet in $(busybox --list); do [ -e "$kit/bin/$applet" ] || ln -s busybox "$kit/bin/$applet"; done
ln -s ../bin/bash $kit/shell/
printf '#!%s\n. %s\nexec %s "$@"\n' $kit/bin/bash $kit/leave.sh $kit/bin/node >$kit/adapter/node
chmod +x $kit/adapter/node

$kit/bin/node --version
$kit/python/bin/python3 -Ic 'import ctypes, sqlite3, ssl, sys; assert sys.prefix.startswith("/opt/agent/")'
