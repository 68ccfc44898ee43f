# Sourced before an agent starts, so that the commands it runs get the image's PATH.
IFS=: read -ra folders <<<"$PATH"
PATH=
for folder in "${folders[@]}"; do [[ $folder == /opt/agent/* ]] || PATH+=${PATH:+:}$folder; done

# Agents run their commands in bash, and some give up without one.
if ! type -P bash >/dev/null; then export PATH=$PATH:/opt/agent/kit/shell SHELL=/opt/agent/kit/shell/bash; fi
