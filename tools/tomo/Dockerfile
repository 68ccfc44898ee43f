FROM agent-lab-base
ARG VERSION
RUN CGO_ENABLED=0 GOBIN=/usr/local/bin GOPATH=/tmp/go GOCACHE=/tmp/go-build \
      go install "github.com/tamnd/tomo/cmd/tomo@$VERSION" \
 && rm -rf /tmp/*
RUN HOME=/tmp tomo --help >/dev/null && find /tmp -mindepth 1 -delete
