# What every tool's image starts from, and where checkers run commands. A change here rebuilds every tool.
FROM golang:1.26-bookworm AS go

FROM node:24-bookworm-slim

RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      ca-certificates curl git jq make procps python-is-python3 python3 python3-pip python3-venv ripgrep time \
 && rm -rf /var/lib/apt/lists/*

COPY --from=go /usr/local/go/ /usr/local/go/
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/go/bin GOTOOLCHAIN=local

# Go ships no compiled standard library. Without this cache, every sandbox would compile it again.
RUN mkdir /tmp/warm && cd /tmp/warm && export GOCACHE=/var/cache/go-build && go mod init warm \
 && printf 'package warm\nimport (_ "encoding/csv"; _ "encoding/json"; _ "log"; _ "regexp"; "testing")\nfunc TestWarm(*testing.T) {}\n' > warm_test.go \
 && go test . && go vet . \
 && chown -R 1000:1000 "$GOCACHE" && chmod -R a+rwX "$GOCACHE" && rm -rf /tmp/warm

RUN usermod --login agent --home /home/agent node && groupmod --new-name agent node \
 && install -d -o agent -g agent /home/agent \
 && git config --system user.name agent && git config --system user.email agent@localhost \
 && git config --system init.defaultBranch main
